"""The V4L2 calls that OpenCV does not offer. Layouts follow linux/videodev2.h."""

import errno
import itertools
import os
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from bananalock.camera.open_watcher_protocol import own_open

QUERYCAP = 0x80685600
ENUM_FMT = 0xC0405602
REQBUFS = 0xC0145608
STREAMOFF = 0x40045613
CAPABILITY = struct.Struct("=84xII12x")
FORMAT_DESCRIPTION = struct.Struct("=II36x4s16x")
BUFFER_REQUEST = struct.Struct("=III8x")
BUFFER_TYPE = struct.Struct("=I")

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
        _request_no_buffers(descriptor)


def free_stream(descriptor: int) -> None:
    """Let other programs stream, while the handle stays open. It also ends any wait for a frame on it.

    Stopping is not enough: a handle owns the camera for as long as it has buffers. Since Linux 5.0 they can
    be given up while they are still mapped, and their memory stays valid.
    """
    with suppress(OSError):  # it has been freed already, or unplugged
        _ioctl(descriptor, STREAMOFF, BUFFER_TYPE.pack(TYPE_CAPTURE))
    with suppress(OSError):
        _request_no_buffers(descriptor)


def descriptor_of(node: Path) -> int | None:
    """The one by which this process has the node open. OpenCV does not tell its own."""
    target = node.resolve()
    for link in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            if link.readlink() == target:
                return int(link.name)
    return None


def _request_no_buffers(descriptor: int) -> None:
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
    with own_open(node):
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
