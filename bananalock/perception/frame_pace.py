"""How often a frame is analysed: as rarely as the attention allows."""

import math

from bananalock.perception.gesture_watch import BLINK_OR_SYLLABLE_S, GestureWatch
from bananalock.perception.measurements import Attention
from bananalock.perception.steps import Signs, Step
from bananalock.settings.schema import UnlockMode

# Seconds between frames. Each is a little under a multiple of 1/30, so that none is missed by jitter.
EVERY_FRAME_S = 0.025
LIFE_FRAME_S = 0.06
WAITING_FRAME_S = 0.09
SEARCH_FRAME_S = 0.12
SEATED_FRAME_S = 0.22
USER_FRAME_S = 0.48

LONGEST_GAP_S = 0.115
"""A longer one could hide the start of the shortest step. It comes from skipping a slow camera's frames."""
SLOW_CAMERA_FOR_S = 5.0
SWING_YAW = 0.15
"""A head that turns this far between two pictures would lose its track at a slow pace."""
SWING_S = 0.2


class FramePace:
    """One track's, under `Attention.UNLOCK`. One face's gesture must not multiply the others' cost."""

    def __init__(self, t: float, watch: GestureWatch) -> None:
        self.analyse_at = -math.inf
        self._watch = watch
        self._analysed_at = t
        self._every_frame_until = self._slow_camera_until = -math.inf

    def analysed(self, t: float, signs: Signs, turned_by_yaw: float, *, unjudged: bool) -> None:
        watch = self._watch
        if t - self._analysed_at > LONGEST_GAP_S:
            self._slow_camera_until = t + SLOW_CAMERA_FOR_S
        self._analysed_at = t
        mouth_open = watch.held_s(t, Step.MOUTH_OPEN) > BLINK_OR_SYLLABLE_S
        if abs(turned_by_yaw) >= SWING_YAW:
            self._every_frame_until = t + SWING_S
        elif mouth_open and watch.may_unlock(Step.MOUTH_OPEN):
            self._every_frame_until = t + BLINK_OR_SYLLABLE_S
        # A held pose shows at half the frame rate. A blink or a moving mouth needs every frame.
        hurried = t < max(self._every_frame_until, watch.next_step_by)
        if hurried or unjudged or watch.mode is UnlockMode.HANDS_FREE:
            self.analyse_at = t + EVERY_FRAME_S
        elif watch.waiting(t) and not signs.holding and t >= self._slow_camera_until:
            self.analyse_at = t + WAITING_FRAME_S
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
