"""How often a face's identity is checked: as rarely as the attention allows."""

import math

from bananalock.models.landmarks import Shape
from bananalock.perception.gesture_watch import BLINK_OR_SYLLABLE_S, GestureWatch
from bananalock.perception.measurements import CHECKS_TO_JUDGE, Attention, MatchLevel
from bananalock.perception.steps import DEFAULT_GESTURE, PROVEN_WITHIN_S, Signs, Step
from bananalock.perception.tracking import likeness
from bananalock.settings.schema import UnlockMode

# Seconds between embeddings of one track.
UNLOCK_CHECK_S = 0.25
UNLOCK_SURE_CHECK_S = 0.4
WAITING_CHECK_S = 3.0
STRANGER_CHECK_S = 1.5
DOUBT_CHECK_S = 0.45
SURE_CHECK_S = 2.0
UNCHANGED_CHECK_S = 4.0
UNCHANGED_LIKENESS = 0.8
"""To the face as it was last checked. Another person scores about 0.6."""

# Seconds between checks by every model.
THOROUGH_EVERY_S = 15.0
THOROUGH_AT_SIGN_S = 4.0


class CheckPace:
    """One track's."""

    def __init__(self, watch: GestureWatch) -> None:
        self.checks = 0
        self.check_at = self.thorough_at = -math.inf
        self._watch = watch
        self._waiting = False
        """The latest check left no doubt, and no step of the gesture was under way."""
        self._checked_poses: frozenset[Step] = frozenset()
        self._settled: tuple[float, Shape] | None = None
        """The latest check at an open desk, if it left no doubt."""

    @property
    def judged(self) -> bool:
        return self.checks >= CHECKS_TO_JUDGE

    def check_due(self, t: float, attention: Attention, shape: Shape, signs: Signs) -> bool:
        """Identity is also checked at a sign of life, and during and after each pose that may unlock."""
        watch = self._watch
        self._checked_poses &= signs.holding
        if attention is not Attention.UNLOCK:
            self._note_change(shape)
            return t >= self.check_at or signs.alive
        poses = signs.holding - self._checked_poses
        if watch.mode is not UnlockMode.GESTURE:
            return bool(t >= self.check_at or signs.step or poses or signs.alive)
        if not watch.mid_gesture:
            poses -= {pose for pose in DEFAULT_GESTURE if watch.held_s(t, pose) <= BLINK_OR_SYLLABLE_S}
        # A pose changes the embedding, which would bring in the costly models.
        patience_s = WAITING_CHECK_S if signs.holding and self._waiting else 0.0
        first_life = signs.alive and not watch.shown_life and not watch.waiting(t)
        return t >= self.check_at + patience_s or first_life or watch.may_unlock(signs.step, *poses)

    def wants_thorough_check(self, t: float, attention: Attention, signs: Signs) -> bool:
        """The costly models run at the start, now and then, and on the pictures that may unlock."""
        if attention is not Attention.UNLOCK:
            return t - self.thorough_at >= THOROUGH_EVERY_S
        if not self.judged or self._watch.may_unlock(signs.step):
            return True
        return t - self.thorough_at >= (THOROUGH_AT_SIGN_S if signs.alive else THOROUGH_EVERY_S)

    def checked_for_unlock(self, t: float, level: MatchLevel, signs: Signs, at_desk: bool) -> None:
        watch = self._watch
        self._checked_poses = signs.holding
        watch.note_check(self.checks + 1, alive_and_strong=signs.alive and level is MatchLevel.STRONG_MATCH)
        sure = level in (MatchLevel.STRONG_MATCH, MatchLevel.STRANGER)
        poses = [pose for pose in signs.holding if watch.may_unlock(pose)]
        self._waiting = sure and watch.waiting(t) and not (poses or watch.mid_gesture)
        if not (at_desk or level.enrolled):
            self._wait(t, SURE_CHECK_S)
        elif not sure or any(watch.held_s(t, pose) <= PROVEN_WITHIN_S for pose in poses):
            self._wait(t, UNLOCK_CHECK_S)
        elif self._waiting and level is MatchLevel.STRONG_MATCH:
            self._wait(t, WAITING_CHECK_S)
        else:
            self._wait(t, STRANGER_CHECK_S if self._waiting else UNLOCK_SURE_CHECK_S)

    def take_over(self, earlier: "CheckPace") -> None:
        """For a track that has turned out to be the face of an earlier one."""
        self.checks += earlier.checks

    def checked_at_open_desk(self, t: float, shape: Shape, *, settled: bool) -> None:
        self._wait(t, UNCHANGED_CHECK_S if settled else DOUBT_CHECK_S)
        self._settled = (t, shape) if settled and self.judged else None

    def _wait(self, t: float, wait_s: float) -> None:
        self.checks += 1
        self.check_at = t + wait_s if self.judged else t

    def _note_change(self, shape: Shape) -> None:
        if self._settled and likeness(self._settled[1], shape) < UNCHANGED_LIKENESS:
            self.check_at, self._settled = min(self.check_at, self._settled[0] + SURE_CHECK_S), None
