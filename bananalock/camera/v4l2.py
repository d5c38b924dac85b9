"""The V4L2 queries that OpenCV does not offer. Layouts follow linux/videodev2.h."""

import errno
import itertools
import os
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bananalock.camera.contention import own_opens

QUERYCAP = 0x80685600
ENUM_FMT = 0xC0405602
REQBUFS = 0xC0145608
CAPABILITY = struct.Struct("=84xII12x")
FORMAT_DESCRIPTION = struct.Struct("=II36x4s16x")
BUFFER_REQUEST = struct.Struct("=III8x")

TYPE_CAPTURE = 1
MEMORY_MMAP = 1
CAP_VIDEO_CAPTURE = 0x1
CAP_IO_MC = 0x20000000
"""A raw stage of an image processor, which gives no picture until something like libcamera sets it up."""
CAP_DEVICE_CAPS = 0x80000000


def capture_formats(node: Path) -> list[str]:
    """The node's pixel formats; none unless it is a camera. Does not disturb a stream. Raises OSError."""
    with _opened(node) as descriptor:
        whole_device, this_node = CAPABILITY.unpack(_ioctl(descriptor, QUERYCAP, bytes(CAPABILITY.size)))
        abilities = this_node if whole_device & CAP_DEVICE_CAPS else whole_device
        if not abilities & CAP_VIDEO_CAPTURE or abilities & CAP_IO_MC:
            return []
        return list(_formats(descriptor))


def check_free(node: Path) -> None:
    """Raise the OSError that a program would get if it tried to stream, such as EBUSY."""
    with _opened(node) as descriptor:
        # Requesting zero buffers claims nothing, but still fails while another handle owns the stream.
        _ioctl(descriptor, REQBUFS, BUFFER_REQUEST.pack(0, TYPE_CAPTURE, MEMORY_MMAP))


def _formats(descriptor: int) -> Iterator[str]:
    for index in itertools.count():
        try:
            answer = _ioctl(descriptor, ENUM_FMT, FORMAT_DESCRIPTION.pack(index, TYPE_CAPTURE, b""))
        except OSError as error:
            if error.errno == errno.EINVAL:  # the end of the list
                return
            raise
        yield FORMAT_DESCRIPTION.unpack(answer)[2].decode("latin-1")


@contextmanager
def _opened(node: Path) -> Iterator[int]:
    with own_opens():
        descriptor = os.open(node, os.O_RDWR | getattr(os, "O_NONBLOCK", 0))
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _ioctl(descriptor: int, request: int, argument: bytes) -> bytes:
    if sys.platform != "linux":
        raise OSError(errno.ENOTTY, os.strerror(errno.ENOTTY))
    import fcntl

    return fcntl.ioctl(descriptor, request, argument)
