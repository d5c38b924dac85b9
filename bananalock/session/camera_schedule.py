"""When the camera is held. Only one program can stream from it, so it is held as little as will do."""

import math

QUIET_S = 8.0
CHECK_EVERY_S = 30.0
INPUT_PAUSE_S = 3.0
"""Swapping seats takes at least this long, so input that resumes after it brings a presence check."""
SOONEST_CHECK_S = 10.0
BLIND_CHECK_S = 3.0
YIELD_S = 3.0
"""A program that has opened the camera to stream from it starts within this."""
YIELD_UNSEEN_EVERY_S = 30.0
YIELDS_UNCHECKED = 3
"""During input, with no presence check in between. A browser lists the cameras before it opens one."""
BUSY_RETRY_S = 30.0
SHARED_RETRY_S = 6.0
"""WirePlumber holds the device for 5 s after a call has ended."""


class CameraSchedule:
    def __init__(self) -> None:
        self.on = False
        self.changed_at = -math.inf
        self.busy = False
        """From finding another program streaming until we next get a picture."""
        self.shared = False
        """The latest open joined another program's stream."""
        self.input_paused = False
        self.opening_s = 0.0
        """A camera that has given no picture after this long counts as covered."""
        self._input_at: float | None = None
        self._input_resumed_at = -math.inf
        self._yielded_at = self.retry_at = -math.inf
        self._yields = 0
        self._pictured_at = math.inf

    def note_input(self, t: float, input_at: float | None) -> None:
        """`input_at` is when a key or the mouse was last touched, or None if that cannot be read."""
        paused = input_at is not None and t >= input_at + INPUT_PAUSE_S
        if self.input_paused and not paused:
            self._input_resumed_at = t
        self._input_at, self.input_paused = input_at, paused

    def switch(self, t: float, on: bool) -> None:
        self.on, self.changed_at = on, t
        self._pictured_at = math.inf

    def got_picture(self, t: float) -> None:
        """A failure to get one counts too, as a blank picture."""
        self.busy = False
        self._pictured_at = min(self._pictured_at, t)

    def may_yield(self, t: float, *, user_there: bool) -> bool:
        """With nobody there to start a call it yields rarely, or listing cameras in a loop would blind it."""
        typing = self._input_at is not None and self.in_use(t) and self._yields < YIELDS_UNCHECKED
        return user_there or typing or t - self._yielded_at >= YIELD_UNSEEN_EVERY_S

    def opened_by_other(self, t: float) -> None:
        self._yielded_at, self.retry_at = t, t + YIELD_S
        self._yields += 1

    def found_user(self) -> None:
        self._yields = 0

    def found_busy(self, t: float) -> None:
        self.retry_at = t + (SHARED_RETRY_S if self.shared else BUSY_RETRY_S)
        self.busy, self.shared = True, False

    def retry_now(self, t: float) -> None:
        if self.busy:
            self.retry_at = t

    def yielding(self, t: float) -> bool:
        return t < self.retry_at

    def watched_s(self, start: float, end: float) -> float:
        return 0.0 if self.busy else max(0.0, end - max(start, self._watching_from))

    def in_use(self, t: float) -> bool:
        """Whether the keyboard or mouse is."""
        return self._input_at is None or t < self._input_at + QUIET_S

    def wanted_at_desk(self, t: float, *, check_passed: bool, blind: bool) -> bool:
        if not self.on:
            return t >= self._next_check()
        # A blind check may never find anyone, and must not hold the camera all day.
        gave_up = blind and t - max(self._watching_from, self._input_resumed_at) >= BLIND_CHECK_S
        return not ((check_passed or gave_up) and self.in_use(t))

    def times_at_desk(self) -> list[float]:
        """When `wanted_at_desk` may change while the camera is off, or a pause in input must be noticed."""
        return [self._next_check(), math.inf if self._input_at is None else self._input_at + INPUT_PAUSE_S]

    @property
    def _watching_from(self) -> float:
        return min(self._pictured_at, self.changed_at + self.opening_s) if self.on else math.inf

    def _next_check(self) -> float:
        if self._input_at is None:  # nothing else would start a check when the user leaves
            return self.changed_at + SOONEST_CHECK_S
        every_s = SOONEST_CHECK_S if self._input_resumed_at > self.changed_at else CHECK_EVERY_S
        return min(self.changed_at + every_s, self._input_at + QUIET_S)
