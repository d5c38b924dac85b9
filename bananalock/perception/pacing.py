"""How often a face is analysed and its identity checked: as rarely as the attention allows."""

import math
from collections.abc import Sequence

from bananalock.perception.matcher import TrackIdentity
from bananalock.perception.measurements import CHECKS_TO_JUDGE, Attention, MatchLevel
from bananalock.perception.steps import BETWEEN_STEPS_S, Signs, Step
from bananalock.settings.schema import UnlockMode

# Seconds between frames. Each is a little under a multiple of 1/30, so that none is missed by jitter.
EVERY_FRAME_S = 0.025
LIFE_FRAME_S = 0.06
LINGERING_FRAME_S = 0.09
SEARCH_FRAME_S = 0.12
SEATED_FRAME_S = 0.22
USER_FRAME_S = 0.48

# Seconds between embeddings of one track.
UNLOCK_CHECK_S = 0.25
UNLOCK_SURE_CHECK_S = 0.4
DOUBT_CHECK_S = 0.45
SURE_CHECK_S = 2.0

SYLLABLE_S = 0.2
LINGERING_S = 15.0
"""Someone who has sat before a locked screen this long is in no hurry."""


class Pace:
    """One track's. Each keeps its own, so that one face's gesture does not multiply the others' cost."""

    def __init__(self, t: float) -> None:
        self.checks = 0
        self.check_at = -math.inf
        self.analyse_at = -math.inf
        """When it is next analysed, under `Attention.UNLOCK`."""
        self._began = t
        self._mouth_shut_at = math.inf
        self._gesturing_until = -math.inf

    @property
    def judged(self) -> bool:
        return self.checks >= CHECKS_TO_JUDGE

    def checked(
        self, t: float, attention: Attention, identity: TrackIdentity, signs: Signs, at_desk: bool
    ) -> None:
        self.checks += 1
        level = identity.match.level
        if not self.judged:
            wait_s = 0.0
        elif attention is Attention.UNLOCK and (at_desk or level.enrolled):
            sure = level in (MatchLevel.STRONG_MATCH, MatchLevel.STRANGER) and not signs.holding
            wait_s = UNLOCK_SURE_CHECK_S if sure else UNLOCK_CHECK_S
        else:
            settled = (level.known and identity.promising) or not at_desk
            wait_s = SURE_CHECK_S if settled else DOUBT_CHECK_S
        self.check_at = t + wait_s

    def analysed(
        self, t: float, mode: UnlockMode, gesture: Sequence[Step], signs: Signs, at_desk: bool
    ) -> None:
        if Step.MOUTH_OPEN not in signs.holding:
            self._mouth_shut_at = t
        if signs.step in gesture[:-1]:
            self._gesturing_until = t + BETWEEN_STEPS_S
        elif t - self._mouth_shut_at > SYLLABLE_S:
            self._gesturing_until = max(self._gesturing_until, t + SYLLABLE_S)
        # A held pose shows at half the frame rate. A blink or a moving mouth needs every frame.
        if t < self._gesturing_until or mode is UnlockMode.HANDS_FREE or (at_desk and not self.judged):
            self.analyse_at = t + EVERY_FRAME_S
        elif mode is UnlockMode.GESTURE and t - self._began > LINGERING_S and not signs.holding:
            self.analyse_at = t + LINGERING_FRAME_S
        else:
            self.analyse_at = t + LIFE_FRAME_S


def desk_frame_s(attention: Attention, *, user: bool, arriving: bool, seated: bool) -> float:
    """Seconds between frames at an open desk. `arriving` is a new face that so far matches.

    Any other is judged slowly: hair can pass for a stranger's face for several frames in a row.
    """
    if arriving:
        return EVERY_FRAME_S
    if user:
        return LIFE_FRAME_S if attention is Attention.LIFE else USER_FRAME_S
    return SEATED_FRAME_S if seated else SEARCH_FRAME_S
