"""Whether a face is real or on paper or a screen, from the spoof model's scores on one track.

Scores differ between cameras, so each limit is a share of the person's usual score on that camera. Whether
the check applies depends on the camera and the enrolment. If the picture decided, a grey fake would end it.
"""

from collections import deque
from itertools import islice
from statistics import fmean

from bananalock.auth.people import Person
from bananalock.camera.device import Device, same_camera

KEPT = 12
NEEDED = 3
FAKE_SHARE = 0.45
DIM_FAKE_SHARE = 0.25
"""Real faces score as little as 0.35 in dim light. Prints stay under 0.1."""
DIM_LEVEL = 55
CERTAIN_SHARE = 0.06
"""A screen may score well at some angles, but no real face scores this low several times in a row."""
CERTAIN_FOR_S = 20.0
CLEARLY_REAL_SHARE = 0.8
LOWEST_USUAL_SCORE = 0.2
"""A camera on which the owner scores less cannot tell them from a print."""
ANYONES_SCORE = 0.55
"""Stands for the usual score of someone who has none. It is low, because some cameras' are."""


def usual_score(person: Person, camera: Device | None) -> float | None:
    """The lowest of their looks on that camera. None where the check does not apply."""
    scores = [
        template.live_score
        for template in person.templates
        if template.live_score is not None and (camera is None or same_camera(template.camera or "", camera))
    ]
    return max(min(scores), LOWEST_USUAL_SCORE) if max(scores, default=0) >= LOWEST_USUAL_SCORE else None


class LiveScores:
    def __init__(self, kept: int | None = KEPT, certain_for_s: float = CERTAIN_FOR_S) -> None:
        self._certain_for_s = certain_for_s
        self._scores: deque[tuple[float, float]] = deque(maxlen=kept)
        """Each with the face's brightness."""
        self._lows: deque[tuple[float, float]] = deque()
        """For each recent run of NEEDED scores, its end and its highest score."""

    def add(self, t: float, score: float, light: float) -> None:
        self._scores.append((score, light))
        if len(self._scores) >= NEEDED:
            self._lows.append((t, max(score for score, _ in islice(reversed(self._scores), NEEDED))))
        while self._lows and self._lows[0][0] < t - self._certain_for_s:
            self._lows.popleft()

    def inherit(self, earlier: "LiveScores") -> None:
        """Takes over what counts against the earlier track, and nothing that counts for it."""
        self._lows = deque(earlier._lows)

    @property
    def mean(self) -> float | None:
        return fmean(score for score, _ in self._scores) if self._scores else None

    def settled(self, usual: float | None) -> bool:
        """Whether another score now is unlikely to change the answer."""
        if usual is None:
            return len(self._scores) >= NEEDED
        return bool(self._scores) and self._scores[-1][0] >= CLEARLY_REAL_SHARE * usual and self.live(usual)

    def certainly_fake(self, usual: float) -> bool:
        return any(highest < CERTAIN_SHARE * usual for _, highest in self._lows)

    def live(self, usual: float) -> bool:
        """False until there is a score. One low score is enough, until more have been taken."""
        if self.mean is None or self.certainly_fake(usual):
            return False
        dim = fmean(light for _, light in self._scores) < DIM_LEVEL
        return self.mean >= (DIM_FAKE_SHARE if dim else FAKE_SHARE) * usual
