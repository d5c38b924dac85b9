"""Decodes a JPEG that lacks its end marker, as some cameras and messengers save them.

Given the marker, libjpeg decodes any cut file too, and makes up what is missing. So the file is decoded with
two different fillers before the marker: only a complete picture does not depend on them.
"""

import re
from collections.abc import Callable
from io import BytesIO
from typing import BinaryIO

import numpy as np

from bananalock.camera.frames import Pixels

END = b"\xff\xd9"
SEGMENT = re.compile(rb"\xff([\xc0-\xcf\xda-\xfe])(..)", re.DOTALL)
"""A marker that has a length after it."""
FRAME_MARKERS = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
SCAN_MARKER = 0xDA
RESTART_MARKERS = range(0xD0, 0xD8)
COEFFICIENTS = 64
FILLERS = (b"\x12" * 64, b"\xa7" * 64)


def without_end_marker(content: bytes, decode: Callable[[BinaryIO], Pixels]) -> Pixels | None:
    """None if more than the marker is missing."""
    if not _has_every_scan(content):
        return None
    one, other = (decode(BytesIO(_ended(content, filler))) for filler in FILLERS)
    return one if np.array_equal(one, other) else None


def _ended(content: bytes, filler: bytes) -> bytes:
    """A decoder that awaits a restart marker skips whatever comes before it."""
    restarts = b"".join(bytes([0xFF, marker]) + filler for marker in RESTART_MARKERS)
    return content.removesuffix(END[:1]) + filler + restarts + END


def _has_every_scan(content: bytes) -> bool:
    """A progressive file that is cut between two scans would decode, blurred, whatever the filler."""
    missing: set[tuple[int, int]] = set()
    position = 0
    while segment := SEGMENT.search(content, position):
        position = segment.start(2) + max(2, int.from_bytes(segment[2]))
        marker, body = segment[1][0], content[segment.end() : position]
        if marker in FRAME_MARKERS:
            missing = {(component, n) for component in body[6::3] for n in range(COEFFICIENTS)}
        elif marker == SCAN_MARKER and position < len(content) and len(body) > 3:
            first, last, precision = body[-3:]
            if precision & 0x0F == 0:  # the scan gives the lowest bit
                missing -= {(component, n) for component in body[1:-3:2] for n in range(first, last + 1)}
    return not missing
