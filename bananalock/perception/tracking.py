"""Follows several faces from picture to picture."""

import itertools
import math
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from bananalock.camera.frames import Pixels
from bananalock.models.assignment import best_assignment
from bananalock.models.box import Box
from bananalock.models.detection import (
    SAME_FACE_WIDTHS,
    Detection,
    any_pose_near,
    distinct,
    frontal_near,
    pose_near,
)
from bananalock.models.landmarks import Shape, fit_shape, settle_shape
from bananalock.perception.picture import Picture

MAX_TRACKS = 8
LOST_AFTER_S = 0.6
DETECT_EVERY_S = 0.4
"""In between, landmarks alone follow a face for as long as it looks as it did."""
FOLLOWED_LIKENESS = 0.85
CUT_LIKENESS = 0.72
"""Below this the track ends and another begins. One person swapped for another scores about 0.6."""
MAX_JUMP_WIDTHS = 1.0
AGREED_SHIFT_WIDTHS = 0.2
AGREED_SIZE_RATIO = 1.33
REFIT_SHIFT_WIDTHS = 0.06
"""Landmarks fitted from a start this far off are fitted again."""

TURNING_YAW = 0.3
PROFILE_YAW = 0.45
TURN_LASTS_S = 0.25
AGREED_YAW = 0.35

POSITION_NOISE_WIDTHS = 0.02
ACCELERATION_WIDTHS_S2 = 4.0
SHORTEST_STEP_S = 1 / 30
"""Over less, the landmarks' jitter would pass for speed."""
MAX_COAST_S = 0.15
"""Heads change course too often for a velocity to be trusted longer."""

_track_numbers = itertools.count(1)
"""Shared, so that two cameras never show the same track."""


@dataclass(frozen=True, eq=False)
class Face:
    track: int
    shape: Shape
    frontal: bool
    """See `Detection.frontal`."""
    speed: float = 0.0
    """Face widths a second, since the previous picture."""
    detected_yaw: float | None = None
    """Set once the head is well turned. Unless it is still `frontal`, its landmarks then mean nothing."""

    @property
    def yaw(self) -> float:
        return self.shape.yaw if self.detected_yaw is None else self.detected_yaw


class _Motion:
    """A constant-velocity Kalman filter. Both axes share one covariance, as they share their noise."""

    def __init__(self, t: float, centre: complex) -> None:
        self.t = t
        self._state = np.array([centre, 0j])
        self._covariance = np.diag([POSITION_NOISE_WIDTHS**2, 1.0])

    def predict(self, t: float) -> complex:
        return complex(self._state[0] + self._state[1] * min(t - self.t, MAX_COAST_S))

    def correct(self, t: float, centre: complex) -> None:
        dt, self.t = t - self.t, t
        step = np.array([[1, dt], [0, 1]])
        push = np.array([dt * dt / 2, dt]) * ACCELERATION_WIDTHS_S2
        state = step @ self._state
        covariance = step @ self._covariance @ step.T + np.outer(push, push)
        gain = covariance[0] / (covariance[0, 0] + POSITION_NOISE_WIDTHS**2)
        self._state = state + gain * (centre - state[0])
        self._covariance = covariance - np.outer(gain, covariance[0])


@dataclass
class _Track:
    face: Face
    motion: _Motion
    detected_at: float
    turned_at: float = -math.inf

    def expected(self, t: float) -> Box:
        return replace(self.face.shape.box, centre=self.motion.predict(t))


def likeness(first: Shape, second: Shape) -> float:
    """The correlation of two faces' pixels, allowing for a little misalignment."""
    scores = cv2.matchTemplate(first.thumbnail, second.thumbnail[1:-1, 1:-1], cv2.TM_CCOEFF_NORMED)
    return float(scores.max())


def assign(expected: Sequence[Box], found: Sequence[Box]) -> dict[int, int]:
    """For each found box that continues an expected one, that one's index. The pairing is optimal."""
    side = max(len(expected), len(found))
    if not expected or not found:
        return {}
    worth = np.zeros((side, side))
    worth[: len(found), : len(expected)] = [
        [max(0.0, MAX_JUMP_WIDTHS - box.apart(other)) for other in expected] for box in found
    ]
    partners = best_assignment(worth)
    return {row: column for row, column in enumerate(partners) if worth[row, column] > 0}


class Tracker:
    def __init__(self) -> None:
        self._tracks: list[_Track] = []

    @property
    def numbers(self) -> set[int]:
        """The tracks that may yet be continued."""
        return {track.face.track for track in self._tracks}

    def boxes(self, numbers: Container[int]) -> list[Box]:
        return [track.face.shape.box for track in self._tracks if track.face.track in numbers]

    def clear(self) -> None:
        self._tracks.clear()

    def update(
        self,
        picture: Picture,
        scanned: Sequence[Detection] = (),
        *,
        rough: bool = False,
        skipped: Container[int] = (),
    ) -> list[Face]:
        """The faces in this picture: those near known ones, and those of `scanned`, a search of all of it.

        With `rough`, a face that has hardly changed is returned as it was, for a tenth of the cost.
        The tracks in `skipped` are returned as they were, without being analysed.
        """
        t, grey = picture.t, picture.grey
        faces = [track.face for track in self._tracks if track.face.track in skipped]
        missing: list[_Track] = []
        for track in (track for track in self._tracks if track.face.track not in skipped):
            known, face = track.face.shape, None
            if rough and likeness(known, replace(known, grey=grey)) >= FOLLOWED_LIKENESS:
                face = track.face
            elif abs(track.face.yaw) > TURNING_YAW and (pose := pose_near(picture.bgr, track.expected(t))):
                face = self._follow_turn(track, t, grey, pose)
            elif t - track.detected_at < DETECT_EVERY_S:
                face = self._follow(track, t, grey)
            if face and not _among(face.shape.box, faces):
                faces.append(self._continue(track, t, face))
            else:
                missing.append(track)

        expected = [track.expected(t) for track in missing]
        nearby = [found for box in expected if (found := _find_near(picture, box))]
        ranked = sorted([*nearby, *scanned], key=lambda detection: not detection.frontal)
        detections = [found for found in distinct(ranked) if not _among(found.box, faces)]
        detections.sort(key=lambda detection: -detection.box.size)
        partners = assign(expected, [detection.box for detection in detections])
        for index, detection in enumerate(detections):
            shape = _refind(grey, detection, expected[partners[index]] if index in partners else None)
            # HOG also misses a frontal face that has moved out of the window searched, or that leans.
            frontal = detection.frontal or frontal_near(grey, shape.box) is not None
            partner = missing[partners[index]] if index in partners else None
            face = Face(0, shape, frontal)
            changed = partner is not None and likeness(partner.face.shape, shape) < FOLLOWED_LIKENESS
            if changed or not frontal:  # it may have turned further than landmarks can follow
                pose = detection if detection.yaw is not None else pose_near(picture.bgr, shape.box)
                face = _with_pose(face, pose)
            if partner:
                partner.detected_at = t
                faces.append(self._continue(partner, t, self._numbered(face, partner, t)))
            elif len(self._tracks) < MAX_TRACKS:
                face = replace(face, track=next(_track_numbers))
                self._tracks.append(_Track(face, _Motion(t, face.shape.box.centre), t))
                faces.append(face)
        self._tracks = [track for track in self._tracks if t - track.motion.t <= LOST_AFTER_S]
        return faces

    def _follow_turn(self, track: _Track, t: float, grey: Pixels, pose: Detection) -> Face:
        shape = _refind(grey, pose, track.expected(t))
        track.detected_at = t
        frontal = frontal_near(grey, shape.box) is not None
        stays_turned = not (frontal or track.face.frontal)
        face = _with_pose(Face(0, shape, frontal), pose, TURNING_YAW if stays_turned else PROFILE_YAW)
        return self._numbered(face, track, t)

    def _numbered(self, face: Face, track: _Track, t: float) -> Face:
        """A cut to another picture begins a new track. A turn changes the picture too, and does not."""
        earlier = track.face
        turning = face.detected_yaw is not None or t - track.turned_at <= TURN_LASTS_S
        cut = not turning and likeness(earlier.shape, face.shape) < CUT_LIKENESS
        return replace(face, track=next(_track_numbers) if cut else earlier.track)

    @staticmethod
    def _follow(track: _Track, t: float, grey: Pixels) -> Face | None:
        shape = _fit(grey, track.expected(t))
        alike = likeness(track.face.shape, shape) >= FOLLOWED_LIKENESS
        return replace(track.face, shape=shape) if alike else None

    @staticmethod
    def _continue(track: _Track, t: float, face: Face) -> Face:
        moved = face.shape.box.apart(track.face.shape.box)
        track.face = replace(face, speed=float(moved) / max(t - track.motion.t, SHORTEST_STEP_S))
        if abs(face.yaw) >= PROFILE_YAW:
            track.turned_at = t
        track.motion.correct(t, face.shape.box.centre)
        return track.face


def _find_near(picture: Picture, near: Box) -> Detection | None:
    """The face that was at `near` a moment ago."""
    if box := frontal_near(picture.grey, near):
        return Detection(box, True)
    return any_pose_near(picture.bgr, near)


def _with_pose(face: Face, pose: Detection | None, least_yaw: float = PROFILE_YAW) -> Face:
    """On a profile the landmarks slide onto the cheek, and say that the head faces the camera."""
    if pose is None or pose.yaw is None or abs(pose.yaw) < least_yaw:
        return face
    if face.frontal and abs(pose.yaw - face.shape.yaw) < AGREED_YAW:
        return replace(face, detected_yaw=pose.yaw)
    return Face(face.track, replace(face.shape, box=pose.box), False, detected_yaw=pose.yaw)


def _among(box: Box, faces: Sequence[Face]) -> bool:
    return any(box.apart(face.shape.box) <= SAME_FACE_WIDTHS for face in faces)


def _fit(grey: Pixels, start: Box) -> Shape:
    shape = fit_shape(grey, start)
    return fit_shape(grey, shape.box) if shape.box.apart(start) > REFIT_SHIFT_WIDTHS else shape


def _refind(grey: Pixels, detection: Detection, expected: Box | None) -> Shape:
    """Detectors' boxes move in coarse steps. Starting from ours where they agree keeps landmarks steady."""
    if expected is None:
        return settle_shape(grey, detection.box)
    ratio = max(detection.box.size, expected.size) / min(detection.box.size, expected.size)
    agree = detection.box.apart(expected) < AGREED_SHIFT_WIDTHS and ratio < AGREED_SIZE_RATIO
    return _fit(grey, expected) if agree else settle_shape(grey, detection.box)
