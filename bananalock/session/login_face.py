"""Takes an unrecognised face at the desk, just after a login, for whoever logged in.

Otherwise bad light would lock the owner out again after every password.
"""

import math
from dataclasses import dataclass

from bananalock.perception.measurements import Embedding, MatchLevel, Observation, Place, Sighting

WITHIN_S = 10.0
"""From the first picture, if that comes in the time that the camera may take to open."""
STARTS_WITHIN_S = 1.0
"""The camera process."""


@dataclass(frozen=True, eq=False)
class LoginFace:
    embedding: Embedding
    track: int
    called_fake: bool = False


class Login:
    def __init__(self, t: float = -math.inf, *, by_password: bool = False) -> None:
        """`t` is the start of the app, or a password unlock. Without one, no face is ever taken."""
        self.face: LoginFace | None = None
        self._began, self._by_password = t, by_password
        self._first_picture_at = math.inf
        self._owner_seen = False

    def searching(self, t: float, opening_s: float) -> bool:
        return t < self._ends(opening_s) and self.face is None and not self._owner_seen

    def see(self, seen: Observation, opening_s: float) -> None:
        if seen.t < self._began:
            return
        self._first_picture_at = min(self._first_picture_at, seen.t)
        if seen.t >= self._ends(opening_s) or seen.frozen:
            return
        if self.face and self._was_a_mistake(self.face, seen):
            self.face = None
        judged = [face for face in seen.faces if face.at_desk and face.match.level is not MatchLevel.UNJUDGED]
        face = max(judged, key=lambda face: face.match.level.enrolled, default=None)
        if (
            face
            and face.embedding is not None
            and self.searching(seen.t, opening_s)
            and self._is_doubted(face)
        ):
            self.face = LoginFace(face.embedding, face.track, face.live is False)
        self._owner_seen |= bool(face and face.match.level.enrolled)

    def _ends(self, opening_s: float) -> float:
        return min(self._first_picture_at, self._began + opening_s + STARTS_WITHIN_S) + WITHIN_S

    def _is_doubted(self, face: Sighting) -> bool:
        """A weak match may come and go in this light. So may the spoof check, if the password says so."""
        return self._by_password if face.live is False else face.match.level is not MatchLevel.STRONG_MATCH

    @staticmethod
    def _was_a_mistake(taken: LoginFace, seen: Observation) -> bool:
        """It is a poster, or a visitor beside the owner."""
        itself = next((face for face in seen.faces if face.track == taken.track), None)
        if itself is None or itself.place is Place.SCENERY:
            return itself is not None
        others = (face for face in seen.faces if face is not itself)
        return not itself.match.level.enrolled and any(
            face.at_desk and face.match.level.enrolled for face in others
        )
