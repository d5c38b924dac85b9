"""Finds which way up a camera is mounted, from the faces that it sees."""

from collections import defaultdict
from dataclasses import replace

import cv2
import numpy as np

from bananalock.camera.frames import Frame, Pixels
from bananalock.models.detection import SAME_FACE_WIDTHS, any_pose_is_cheap, scan_any_pose, scan_frontal
from bananalock.perception.finder import DISTANT_SHARE, Scan, smallest_face_px
from bananalock.perception.picture import Picture

ROTATE_CODES = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}
ROTATIONS = (0, *ROTATE_CODES)
PROBE_EVERY_S = 0.5
CERTAIN_SCORE = 1.0
"""The detector scores most upright faces above this, and no face or room that was turned."""
SWITCH_SCORE = 0.4


def _turned(pixels: Pixels, rotation: int) -> Pixels:
    return np.asarray(cv2.rotate(pixels, ROTATE_CODES[rotation]), np.uint8) if rotation else pixels


def turned(frame: Frame, rotation: int) -> Frame:
    return replace(frame, pixels=_turned(frame.bgr, rotation), rotation=rotation) if rotation else frame


class RotationSearch:
    def __init__(self, rotation: int = 0) -> None:
        self.rotation = rotation
        """The best guess so far."""
        self._leads: defaultdict[int, float] = defaultdict(float)
        """By how much each rotation has outscored the others, summed over the pictures."""
        self._scan = Scan()

    def confirm(self) -> None:
        self._leads[self.rotation] = CERTAIN_SCORE

    def doubt(self) -> None:
        """Search again, starting from the present guess."""
        self._leads.clear()

    def upright(self, frame: Frame) -> Frame:
        if self._leads[self.rotation] < CERTAIN_SCORE and frame.t - self._scan.at >= PROBE_EVERY_S:
            picture = Picture(frame)
            if not picture.black and self._scan.take(picture, PROBE_EVERY_S):
                self._probe(picture)
        return turned(frame, self.rotation)

    def _probe(self, picture: Picture) -> None:
        smallest = smallest_face_px(picture, DISTANT_SHARE)
        rotations = sorted(ROTATIONS, key=lambda rotation: rotation != self.rotation)
        views = (_turned(picture.bgr, rotation) for rotation in rotations)
        if any_pose_is_cheap() and not any(scan_any_pose(view, smallest) for view in views):
            return
        hits = {}
        for rotation in rotations:
            if found := scan_frontal(_turned(picture.grey, rotation), smallest):
                hits[rotation] = found[0]
                if rotation == self.rotation and found[0].score >= CERTAIN_SCORE:
                    break
        if not hits:
            return
        best = max(hits, key=lambda rotation: hits[rotation].score)
        face = hits.pop(best)
        if best != self.rotation:  # a second detector must agree, since some furniture passes the first
            others = scan_any_pose(_turned(picture.bgr, best), smallest)
            if all(face.box.apart(other.box) > SAME_FACE_WIDTHS for other in others):
                return
        self._leads[best] += face.score - max((other.score for other in hits.values()), default=0.0)
        if self._leads[best] >= self._leads[self.rotation] + SWITCH_SCORE:
            self.rotation = best
