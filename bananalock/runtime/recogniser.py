"""Perception, connected to the faces that `auth` knows."""

from collections.abc import Sequence

from bananalock.auth.evidence import Evidence
from bananalock.auth.matching import Gallery
from bananalock.auth.people import Person
from bananalock.perception.analyser import FrameAnalyser
from bananalock.session.login_face import LoginFace
from bananalock.settings.schema import Settings


class Recogniser(FrameAnalyser):
    def __init__(self, people: Sequence[Person], settings: Settings) -> None:
        self._gallery = Gallery(people, settings.match_threshold)
        super().__init__(lambda: Evidence(self._gallery), settings)

    def set_login_face(self, face: LoginFace | None) -> None:
        self._gallery.login_face = face.embedding if face else None
        self._gallery.login_face_called_fake = bool(face and face.called_fake)
