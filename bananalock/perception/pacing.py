"""How often a face is analysed and its identity checked: as rarely as the attention allows."""

import math
from collections.abc import Sequence

from bananalock.models.landmarks import Shape
from bananalock.perception.measurements import CHECKS_TO_JUDGE, Attention, MatchLevel
from bananalock.perception.steps import BETWEEN_STEPS_S, DEFAULT_GESTURE, PROVEN_WITHIN_S, Signs, Step
from bananalock.perception.tracking import likeness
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
LINGERING_CHECK_S = 3.0
STRANGER_CHECK_S = 1.5
DOUBT_CHECK_S = 0.45
SURE_CHECK_S = 2.0
UNCHANGED_CHECK_S = 4.0
UNCHANGED_LIKENESS = 0.8
"""To the face as it was last checked. Another person scores about 0.6."""

# Seconds between checks by every model.
THOROUGH_EVERY_S = 15.0
THOROUGH_AT_SIGN_S = 4.0

BLINK_OR_SYLLABLE_S = 0.19
LONGEST_GAP_S = 0.115
"""A longer one could hide the start of the shortest step. It comes from skipping a slow camera's frames."""
SLOW_CAMERA_FOR_S = 5.0
SWING_YAW = 0.15
"""A head that turns this far between two pictures would lose its track at a slow pace."""
SWING_S = 0.2
LIFE_REST_S = 3.0
"""A gesture needs no blink, so after one sign of life the next is not sought for this long."""
LINGERING_S = 15.0
"""After this long, or once a strong match has shown life, only the gesture's first step is awaited."""
CHECKS_TO_LINGER = 6
"""One for each of the embedder's views."""


class Pace:
    """One track's. Each keeps its own, so that one face's gesture does not multiply the others' cost."""

    def __init__(self, t: float, mode: UnlockMode) -> None:
        self.checks = 0
        self.check_at = -math.inf
        self.analyse_at = -math.inf
        """When it is next analysed, under `Attention.UNLOCK`."""
        self.thorough_at = -math.inf
        self._mode = mode
        self._began = self._analysed_at = t
        self._posed_at: dict[Step, float] = {}
        self._alive_at = -math.inf
        self._gesture: Sequence[Step] = DEFAULT_GESTURE
        self._every_frame_until = self._next_step_by = self._slow_camera_until = -math.inf
        self._mid_gesture = self._shown_life = False
        self._at_ease = False
        """The latest check left no doubt, and no step of the gesture was under way."""
        self._checked_poses: frozenset[Step] = frozenset()
        self._settled: tuple[float, Shape] | None = None
        """The latest check at an open desk, if it left no doubt."""

    @property
    def judged(self) -> bool:
        return self.checks >= CHECKS_TO_JUDGE

    def check_due(self, t: float, attention: Attention, shape: Shape, signs: Signs) -> bool:
        """Identity is also checked at a sign of life, and during and after each pose that may unlock."""
        self._checked_poses &= signs.holding
        if attention is not Attention.UNLOCK:
            self._note_change(shape)
            return t >= self.check_at or signs.alive
        poses = signs.holding - self._checked_poses
        if self._mode is not UnlockMode.GESTURE:
            return bool(t >= self.check_at or signs.step or poses or signs.alive)
        if not self._mid_gesture:
            poses -= {pose for pose in DEFAULT_GESTURE if self._held_s(t, pose) <= BLINK_OR_SYLLABLE_S}
        # A pose changes the embedding, which would bring in the costly models.
        patience_s = LINGERING_CHECK_S if signs.holding and self._at_ease else 0.0
        first_life = signs.alive and not self._shown_life and not self._lingering(t)
        return t >= self.check_at + patience_s or first_life or self._may_unlock(signs.step, *poses)

    def wants_life(self, t: float) -> bool:
        return self._mode is not UnlockMode.GESTURE or t - self._alive_at >= LIFE_REST_S

    def wants_thorough_check(self, t: float, attention: Attention, signs: Signs) -> bool:
        """The costly models run at the start, now and then, and on the pictures that may unlock."""
        if attention is not Attention.UNLOCK:
            return t - self.thorough_at >= THOROUGH_EVERY_S
        if not self.judged or self._may_unlock(signs.step):
            return True
        return t - self.thorough_at >= (THOROUGH_AT_SIGN_S if signs.alive else THOROUGH_EVERY_S)

    def checked_for_unlock(self, t: float, level: MatchLevel, signs: Signs, at_desk: bool) -> None:
        self._checked_poses = signs.holding
        self._shown_life |= signs.alive and level is MatchLevel.STRONG_MATCH
        sure = level in (MatchLevel.STRONG_MATCH, MatchLevel.STRANGER)
        poses = [pose for pose in signs.holding if self._may_unlock(pose)]
        self._at_ease = sure and self._lingering(t) and not (poses or self._mid_gesture)
        if not (at_desk or level.enrolled):
            self._wait(t, SURE_CHECK_S)
        elif not sure or any(self._held_s(t, pose) <= PROVEN_WITHIN_S for pose in poses):
            self._wait(t, UNLOCK_CHECK_S)
        elif self._at_ease and level is MatchLevel.STRONG_MATCH:
            self._wait(t, LINGERING_CHECK_S)
        else:
            self._wait(t, STRANGER_CHECK_S if self._at_ease else UNLOCK_SURE_CHECK_S)

    def take_over(self, earlier: "Pace") -> None:
        """For a track that has turned out to be the face of an earlier one."""
        self.checks += earlier.checks

    def checked_at_open_desk(self, t: float, shape: Shape, *, settled: bool) -> None:
        self._wait(t, UNCHANGED_CHECK_S if settled else DOUBT_CHECK_S)
        self._settled = (t, shape) if settled and self.judged else None

    def note_turn(self, t: float, by_yaw: float) -> None:
        if abs(by_yaw) >= SWING_YAW:
            self._every_frame_until = max(self._every_frame_until, t + SWING_S)

    def analysed(self, t: float, gesture: Sequence[Step], signs: Signs, at_desk: bool) -> None:
        if t - self._analysed_at > LONGEST_GAP_S:
            self._slow_camera_until = t + SLOW_CAMERA_FOR_S
        self._gesture, self._analysed_at = gesture, t
        self._posed_at = {pose: self._posed_at.get(pose, t) for pose in signs.holding}
        if signs.alive and self._shown_life:
            self._alive_at = t
        if signs.step in gesture[:-1]:
            self._every_frame_until = self._next_step_by = t + BETWEEN_STEPS_S
        elif self._held_s(t, Step.MOUTH_OPEN) > BLINK_OR_SYLLABLE_S and self._may_unlock(Step.MOUTH_OPEN):
            self._every_frame_until = max(self._every_frame_until, t + BLINK_OR_SYLLABLE_S)
        posing = bool(signs.holding or signs.pending)
        self._mid_gesture = t <= self._next_step_by or (self._mid_gesture and posing)
        # A held pose shows at half the frame rate. A blink or a moving mouth needs every frame.
        if (
            t < self._every_frame_until
            or self._mode is UnlockMode.HANDS_FREE
            or (at_desk and not self.judged)
        ):
            self.analyse_at = t + EVERY_FRAME_S
        elif self._lingering(t) and not signs.holding and t >= self._slow_camera_until:
            self.analyse_at = t + LINGERING_FRAME_S
        else:
            self.analyse_at = t + LIFE_FRAME_S

    def _wait(self, t: float, wait_s: float) -> None:
        self.checks += 1
        self.check_at = t + wait_s if self.judged else t

    def _held_s(self, t: float, pose: Step) -> float:
        return t - self._posed_at.get(pose, t)

    def _lingering(self, t: float) -> bool:
        known = self._shown_life and self.checks >= CHECKS_TO_LINGER
        early = known and self._gesture[0] is Step.EYES_SHUT  # the other steps begin too quickly
        return self._mode is UnlockMode.GESTURE and (early or t - self._began > LINGERING_S)

    def _may_unlock(self, *poses: Step | None) -> bool:
        """Whether any of them can be part of an attempt that succeeds."""
        any_counts = self._mode is not UnlockMode.GESTURE or self._mid_gesture
        return any(pose and (any_counts or pose is self._gesture[0]) for pose in poses)

    def _note_change(self, shape: Shape) -> None:
        if self._settled and likeness(self._settled[1], shape) < UNCHANGED_LIKENESS:
            self.check_at, self._settled = min(self.check_at, self._settled[0] + SURE_CHECK_S), None


def desk_frame_s(attention: Attention, *, user: bool, arriving: bool, seated: bool) -> float:
    """Seconds between frames at an open desk. `arriving` is a new face that so far matches.

    Any other is judged slowly: hair can pass for a stranger's face for several frames in a row.
    """
    if arriving:
        return EVERY_FRAME_S
    if user:
        return LIFE_FRAME_S if attention is Attention.LIFE else USER_FRAME_S
    return SEATED_FRAME_S if seated else SEARCH_FRAME_S
