"""Live views for the wizard, the settings dialog and enrolment. Runs in the camera process."""

import itertools
import math

import cv2

from bananalock.auth.media import foreground, samples_of
from bananalock.desktop.builtin.protocol import Thumbnail
from bananalock.perception.measurements import Observation
from bananalock.perception.picture import Picture
from bananalock.perception.quality import quality_of
from bananalock.perception.tracking import Face
from bananalock.runtime.messages import Advice, Subject, View

SAMPLE_EVERY_S = 0.12
DARK_FACE_LEVEL = 35
BACKLIT_FACE_LEVEL = 75
BACKLIT_RATIO = 2.0
GOOD_ENOUGH = 0.5
THUMBNAIL_EVERY_S = 0.06
THUMBNAIL_SIDE_PX = 240


def advice_for(picture: Picture, faces: list[Face]) -> Advice | None:
    if not faces:
        return Advice.TOO_DARK if picture.level < DARK_FACE_LEVEL else Advice.NO_FACE
    if len(foreground(faces)) > 1:
        return Advice.TWO_FACES
    light, quality = faces[0].shape.light, quality_of(faces[0])
    if light < BACKLIT_FACE_LEVEL and picture.level > BACKLIT_RATIO * light:
        return Advice.BACKLIT
    if light < DARK_FACE_LEVEL:
        return Advice.TOO_DARK
    worst, advice = min(
        (quality.size, Advice.TOO_FAR),
        (quality.sharpness, Advice.HOLD_STILL),
        (quality.pose, Advice.FACE_THE_CAMERA),
    )
    return advice if worst < GOOD_ENOUGH else None


class Previewer:
    def __init__(self) -> None:
        self._sample_at = self._thumbnail_at = -math.inf
        self._views = itertools.count()

    def thumbnail(self, picture: Picture, faces: list[Face]) -> Thumbnail | None:
        """The middle of the picture, unless one has only just been given."""
        if 0 <= picture.t - self._thumbnail_at < THUMBNAIL_EVERY_S:
            return None
        self._thumbnail_at, side = picture.t, picture.side_px
        top, left = ((length - side) // 2 for length in picture.grey.shape)
        square = picture.bgr[top : top + side, left : left + side]
        small = cv2.resize(square, (THUMBNAIL_SIDE_PX, THUMBNAIL_SIDE_PX), interpolation=cv2.INTER_AREA)
        light = faces[0].shape.light if faces else picture.level
        return Thumbnail(cv2.imencode(".jpg", small)[1].tobytes(), bool(light < DARK_FACE_LEVEL))

    def view(self, picture: Picture, faces: list[Face], seen: Observation, camera_id: str | None) -> View:
        advice, subject, sample = advice_for(picture, faces), None, None
        if faces:
            shape, width = faces[0].shape, picture.grey.shape[1]
            centre = shape.box.centre / width
            subject = Subject(
                centre.real, centre.imag, shape.box.size / width, shape.yaw, shape.pitch, seen.faces[0]
            )
        if advice is None and picture.t - self._sample_at >= SAMPLE_EVERY_S:
            self._sample_at = picture.t
            sample = next(iter(samples_of(picture, faces, "camera", next(self._views))), None)
        return View(picture.t, picture.bgr, camera_id, subject, advice, sample)
