"""Faces in a stream of frames, or in one photo, for as little searching as will do."""

import math
from collections.abc import Container, Sequence
from dataclasses import dataclass

from bananalock.camera.frames import Frame, Pixels
from bananalock.models.box import Box
from bananalock.models.detection import (
    SAME_FACE_WIDTHS,
    Detection,
    any_pose_is_cheap,
    distinct,
    scan_any_pose,
    scan_frontal,
)
from bananalock.perception.picture import Picture
from bananalock.perception.tracking import Face, Tracker

# The smallest face sought, as a share of the picture's shorter side.
SEATED_SHARE = 1 / 4.5
DISTANT_SHARE = 1 / 8
PHOTO_SHARE = 1 / 14
PHOTO_FACE_PX = 64
SMALLEST_FACE_PX = 32

ARRIVAL_S = 2.0
"""For this long after a still scene changes, scans are frequent: someone is probably arriving."""
ARRIVAL_SCAN_EVERY_S = 0.12
ARRIVAL_DEEP_SCAN_EVERY_S = 0.3
SCAN_EVERY_S = 0.5
DEEP_SCAN_EVERY_S = 1.5
SCAN_FOR_OTHERS_EVERY_S = 5.0
STILL_SCAN_EVERY_S = 30.0
CHANGE_SHARE = 0.1
"""Of the mean level, so that movement in a dim room counts too."""
CHANGE_LEVELS = 3
CHANGE_CELLS = 12

UNLIT_SHARE = 0.4
UNLIT_WITHIN_S = 0.15
MAX_GAP_S = 1.0


@dataclass
class Scan:
    """When a kind of scan last ran, and on what."""

    at: float = -math.inf
    thumbnail: Pixels | None = None

    def take(self, picture: Picture, every_s: float, known: Sequence[Box] = ()) -> bool:
        """Whether to scan now. A scene that has not changed holds no new face."""
        waited = picture.t - self.at
        if waited < every_s:
            return False
        levels = max(CHANGE_LEVELS, CHANGE_SHARE * picture.level)
        if (
            waited < STILL_SCAN_EVERY_S
            and picture.changed_cells(self.thumbnail, levels, known) < CHANGE_CELLS
        ):
            return False
        self.at, self.thumbnail = picture.t, picture.thumbnail
        return True


def smallest_face_px(picture: Picture, share: float) -> float:
    return max(SMALLEST_FACE_PX, picture.side_px * share)


class FaceFinder:
    def __init__(self) -> None:
        self._tracker = Tracker()
        self._quick, self._deep, self._distant = Scan(), Scan(), Scan()
        self._arrival_until = self._lit_at = self._asked_at = -math.inf
        self._lit_level = 0.0
        self._after_unlit = self._in_view = False

    @property
    def tracks(self) -> set[int]:
        return self._tracker.numbers

    def unlit(self, picture: Picture) -> bool:
        """Whether to pass over this picture for the next: infrared cameras light only every other one."""
        recent = picture.t - self._lit_at < UNLIT_WITHIN_S
        dark = picture.black or picture.level < UNLIT_SHARE * self._lit_level
        self._after_unlit = dark and (recent or not self._after_unlit)
        if not self._after_unlit:
            self._lit_level = picture.level
            if not dark:
                self._lit_at = picture.t
        return self._after_unlit

    def faces(
        self,
        picture: Picture,
        searching: bool,
        rough: bool = False,
        skipped: Container[int] = (),
        ignored: Container[int] = (),
    ) -> list[Face]:
        """Largest first. `searching` means that the face that matters is not among those known.

        The tracks in `ignored` are not at the desk, and slow no search. See `Tracker.update` for the rest.
        """
        if picture.t - self._asked_at > MAX_GAP_S:
            self.restart()
        self._asked_at = picture.t
        if picture.black:
            self._tracker.clear()
            return []
        scanned = self._search(picture, ignored) if searching else self._scan_for_others(picture)
        faces = self._tracker.update(picture, scanned, rough=rough, skipped=skipped)
        self._in_view = any(face.track not in ignored for face in faces)
        return sorted(faces, key=lambda face: -face.shape.box.size)

    def restart(self) -> None:
        """End every track."""
        self._tracker.clear()
        self._quick, self._deep = Scan(), Scan()

    def _search(self, picture: Picture, ignored: Container[int]) -> list[Detection]:
        if picture.t - self._quick.at > ARRIVAL_S:
            self._arrival_until = picture.t + ARRIVAL_S
        arriving = picture.t < self._arrival_until and not self._in_view
        smallest, found = smallest_face_px(picture, SEATED_SHARE), []
        if self._quick.take(picture, ARRIVAL_SCAN_EVERY_S if arriving else SCAN_EVERY_S):
            cheap = any_pose_is_cheap()
            found = scan_any_pose(picture.bgr, smallest) if cheap else scan_frontal(picture.grey, smallest)
        others = self._tracker.boxes(ignored)
        if any(all(new.box.apart(box) > SAME_FACE_WIDTHS for box in others) for new in found):
            self._deep.at = picture.t
            return found
        if not self._deep.take(picture, ARRIVAL_DEEP_SCAN_EVERY_S if arriving else DEEP_SCAN_EVERY_S):
            return []
        if any_pose_is_cheap():
            return scan_frontal(picture.grey, smallest)
        return scan_any_pose(picture.bgr, smallest) + self._scan_distant(picture, DEEP_SCAN_EVERY_S)

    def _scan_for_others(self, picture: Picture) -> list[Detection]:
        return self._scan_distant(picture, SCAN_FOR_OTHERS_EVERY_S, self._tracker.boxes(self.tracks))

    def _scan_distant(self, picture: Picture, every_s: float, known: Sequence[Box] = ()) -> list[Detection]:
        if not self._distant.take(picture, every_s, known):
            return []
        if any_pose_is_cheap():
            return scan_any_pose(picture.bgr, smallest_face_px(picture, SEATED_SHARE))
        return scan_frontal(picture.grey, smallest_face_px(picture, DISTANT_SHARE))


def faces_in_photo(bgr: Pixels) -> tuple[Picture, list[Face]]:
    """Largest first."""
    picture = Picture(Frame(0.0, bgr), min(bgr.shape[:2]))
    smallest = smallest_face_px(picture, max(PHOTO_SHARE, min(SEATED_SHARE, PHOTO_FACE_PX / picture.side_px)))
    found = distinct(scan_frontal(picture.grey, smallest) or scan_any_pose(picture.bgr, smallest))
    faces = Tracker().update(picture, found)
    return picture, sorted(faces, key=lambda face: -face.shape.box.size)
