"""Finding faces: dlib's HOG detector first, and for what HOG misses YuNet, or without it dlib's MMOD."""

import tempfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from bananalock.camera.frames import Pixels
from bananalock.models.active import extra
from bananalock.models.box import Box
from bananalock.models.cache import cached
from bananalock.models.checked_dlib import dlib
from bananalock.models.loading import Network, converted, network

SAME_FACE_WIDTHS = 0.5
HOG_SMALLEST_PX = 73
HOG_NEAR_FACE_PX = 84
HOG_NEAR_SIDE_PX = 120
HOG_NEAR_SCORE = -0.3
"""Below dlib's 0: where a face just was, weaker evidence is enough."""

MMOD_FACE_PX = 76
"""The network answers to faces of about 61 to 96 px, so scales a factor of 1.4 apart leave no gap."""
MMOD_SCALE_STEP = 1.4
MMOD_NEAR_SIDE_PX = 160
MMOD_STRIDE_PX = 8
MMOD_FIRST_CELL_PX = 14
MMOD_SCORE = 0.3
MMOD_NEAR_SCORE = -0.2
MMOD_ABOVE_HOG_WIDTHS = 0.1
"""MMOD's boxes take in the forehead."""

YUNET_SIDE_PX = 240
YUNET_SMALLER = 0.45
YUNET_SCORE = 0.75
YUNET_NEAR_FACE_PX = 52
YUNET_NEAR_SIDE_PX = 128
YUNET_NEAR_SCORE = 0.55


@dataclass(frozen=True)
class Detection:
    box: Box
    frontal: bool
    """HOG found it. The other detectors' faces are often profiles, on which landmarks are guesses."""
    yaw: float | None = None
    """On the scale of `Shape.yaw`, from a detector that can tell. It holds through full profile."""
    score: float = 0.0
    """From `scan_frontal`, where it is above 0."""


@cache
def hog() -> Any:
    """dlib takes 0.4 s to unpack its built-in detector, and a millisecond to read it from a file."""
    built_in = cache(dlib.get_frontal_face_detector)

    def saved() -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "hog")
            built_in().save(str(path))
            return path.read_bytes()

    with suppress(OSError, RuntimeError):  # no room for even a temporary file
        if isinstance(path := cached("hog", dlib.__version__, saved), Path):
            return dlib.fhog_object_detector(str(path))
    return built_in()


@cache
def mmod() -> Network:
    return network(converted("mmod"))


def _scaled(picture: Pixels, scale: float) -> Pixels:
    method = cv2.INTER_AREA if scale <= 0.5 else cv2.INTER_LINEAR
    size = (max(1, round(picture.shape[1] * scale)), max(1, round(picture.shape[0] * scale)))
    return np.asarray(cv2.resize(picture, size, interpolation=method), np.uint8)


def _hog(grey: Pixels, lowest_score: float) -> list[tuple[float, Box]]:
    """Best first."""
    rectangles, scores, _ = hog().run(grey, 0, lowest_score)
    boxes = (Box(complex(r.dcenter().x, r.dcenter().y), r.width()) for r in rectangles)
    return list(zip(scores, boxes, strict=True))


def _mmod(bgr: Pixels, lowest_score: float) -> list[tuple[float, Box]]:
    scores = mmod()(np.asarray(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), np.uint8)[None])[0][0, 0]
    origin = complex(MMOD_FIRST_CELL_PX, MMOD_FIRST_CELL_PX + MMOD_ABOVE_HOG_WIDTHS * MMOD_FACE_PX)
    return [
        (float(scores[y, x]), Box(origin + MMOD_STRIDE_PX * complex(x, y), MMOD_FACE_PX))
        for y, x in np.argwhere(scores > lowest_score)
    ]


def distinct(detections: Iterable[Detection]) -> list[Detection]:
    """The first detection of each face."""
    kept: list[Detection] = []
    for detection in detections:
        if all(detection.box.apart(other.box) > SAME_FACE_WIDTHS for other in kept):
            kept.append(detection)
    return kept


def scan_frontal(grey: Pixels, smallest_px: float) -> list[Detection]:
    """Every frontal face, best first. The cost grows with the picture's area in smallest faces."""
    scale = HOG_SMALLEST_PX / smallest_px
    hits = _hog(_scaled(grey, scale), 0.0)
    return [Detection(Box(box.centre / scale, box.size / scale), True, score=score) for score, box in hits]


def scan_any_pose(bgr: Pixels, smallest_px: float) -> list[Detection]:
    """Every face, turned or badly lit too. YuNet also finds faces well under `smallest_px`."""
    if models := extra():
        scale = min(1.0, YUNET_SIDE_PX / min(bgr.shape[:2]))
        faces = (face for face in models.detect(_scaled(bgr, scale), YUNET_SCORE))
        boxes = (
            (Box(face.box.centre / scale, face.box.size / scale, face.box.roll), face.yaw) for face in faces
        )
        return [Detection(box, False, yaw) for box, yaw in boxes if box.size >= YUNET_SMALLER * smallest_px]
    found: list[tuple[float, Box]] = []
    scale = MMOD_FACE_PX / (smallest_px * MMOD_SCALE_STEP**0.5)
    while min(bgr.shape[:2]) * scale >= MMOD_FACE_PX:
        hits = _mmod(_scaled(bgr, scale), MMOD_SCORE)
        found += [(score, Box(box.centre / scale, box.size / scale)) for score, box in hits]
        scale /= MMOD_SCALE_STEP
    return distinct(Detection(box, False) for _, box in sorted(found, key=lambda hit: -hit[0]))


def any_pose_is_cheap() -> bool:
    """YuNet costs less than HOG, and MMOD three times more."""
    return extra() is not None


def frontal_near(grey: Pixels, near: Box) -> Box | None:
    if not (hits := _hog(near.cut(grey, HOG_NEAR_FACE_PX, HOG_NEAR_SIDE_PX), HOG_NEAR_SCORE)):
        return None
    _, best = hits[0]
    centre = near.uncut(np.array(best.centre), HOG_NEAR_FACE_PX, HOG_NEAR_SIDE_PX)
    return Box(complex(centre), near.size * best.size / HOG_NEAR_FACE_PX, near.roll)


def pose_near(bgr: Pixels, near: Box) -> Detection | None:
    """The face there with its yaw, in 0.5 ms. None too if no detector in use can tell a yaw."""
    if (models := extra()) is None:
        return None
    level, middle = Box(near.centre, near.size), YUNET_NEAR_SIDE_PX / 2 * (1 + 1j)
    faces = models.detect(level.cut(bgr, YUNET_NEAR_FACE_PX, YUNET_NEAR_SIDE_PX), YUNET_NEAR_SCORE)
    if (face := min(faces, key=lambda face: abs(face.box.centre - middle), default=None)) is None:
        return None
    centre = level.uncut(np.array(face.box.centre), YUNET_NEAR_FACE_PX, YUNET_NEAR_SIDE_PX)
    return Detection(Box(complex(centre), near.size * face.box.size / YUNET_NEAR_FACE_PX), False, face.yaw)


def any_pose_near(bgr: Pixels, near: Box) -> Detection | None:
    if extra():
        return pose_near(bgr, near)
    level = Box(near.centre, near.size)
    if hits := _mmod(level.cut(bgr, MMOD_FACE_PX, MMOD_NEAR_SIDE_PX), MMOD_NEAR_SCORE):
        _, best = max(hits, key=lambda hit: hit[0])
        centre = level.uncut(np.array(best.centre), MMOD_FACE_PX, MMOD_NEAR_SIDE_PX)
        return Detection(Box(complex(centre), near.size), False)
    return None
