"""Perception, connected to the faces that `auth` knows and to the way up that they were enrolled."""

from collections.abc import Sequence

from bananalock.auth.evidence import Evidence
from bananalock.auth.matching import Gallery
from bananalock.auth.people import Person, rotations_on
from bananalock.camera.device import Device
from bananalock.camera.frames import Frame
from bananalock.perception.analyser import FrameAnalyser
from bananalock.perception.measurements import Attention, Observation
from bananalock.perception.orientation import RotationSearch, turned
from bananalock.session.login_face import LoginFace
from bananalock.settings.schema import Settings


class Recogniser(FrameAnalyser):
    """For one camera or recording."""

    def __init__(self, people: Sequence[Person], settings: Settings) -> None:
        self._people = people
        self._gallery = Gallery(people, settings.match_threshold)
        self._search: RotationSearch | None = None
        super().__init__(lambda: Evidence(self._gallery), settings)

    def set_login_face(self, face: LoginFace | None) -> None:
        self._gallery.login_face = face.embedding if face else None
        self._gallery.login_face_called_fake = bool(face and face.called_fake)

    def observe(
        self, frame: Frame, attention: Attention, camera: Device | None = None, *, every_face: bool = False
    ) -> Observation | None:
        """A camera keeps its enrolled rotation, except in a preview. A recording starts from it."""
        enrolled = rotations_on(self._people, camera)
        if camera and len(enrolled) == 1 and not every_face:
            return super().observe(turned(frame, *enrolled), attention, camera)
        self._search = self._search or RotationSearch(min(enrolled, default=0))
        seen = super().observe(self._search.upright(frame), attention, camera, every_face=every_face)
        if seen and not every_face and any(face.match.level.enrolled for face in seen.faces):
            self._search.confirm()
        elif seen and (camera or every_face) and not any(face.at_desk for face in seen.faces):
            self._search.doubt()
        return seen
