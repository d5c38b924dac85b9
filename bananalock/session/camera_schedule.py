"""When the camera is held. Only one program can stream from it, so as little as will do."""

import math

from bananalock.session.events import CameraFault

QUIET_S = 8.0
LOOK_EVERY_S = 30.0
BURST_EVERY_S = 10.0
"""Where input cannot be read, nothing else would start a look when the owner leaves."""
BLIND_LOOK_S = 4.0
STAY_AWAY_S = 30.0
OPENING_S = 4.0
"""A camera that has given no picture by now is as good as covered."""
NOBODY_S = 600.0


class Sharing:
    def __init__(self, t: float) -> None:
        self.on = False
        self.changed_at = t
        self.busy = False
        """From another program's taking the camera until we next get a picture."""
        self._away_until = -math.inf
        self._watching_from = math.inf

    def switch(self, t: float, on: bool) -> None:
        self.on, self.changed_at = on, t
        self._watching_from = t + OPENING_S if on else math.inf

    def got_picture(self, t: float) -> None:
        self.busy = False
        self._watching_from = min(self._watching_from, t)

    def fault(self, t: float, fault: CameraFault, *, may_yield: bool) -> None:
        if fault is CameraFault.BUSY and may_yield:
            self.busy, self._away_until = True, t + STAY_AWAY_S
        elif self.on:
            self.got_picture(t)  # and it is blank

    def yielding(self, t: float) -> bool:
        return t < self._away_until

    def watched_s(self, start: float, end: float) -> float:
        return 0.0 if self.busy else max(0.0, end - max(start, self._watching_from))

    def wanted_at_desk(self, t: float, input_at: float | None, *, satisfied: bool, blind: bool) -> bool:
        if not self.on:
            return t >= self.next_look(input_at)
        # A blind look may never find anyone, and must not hold the camera all day.
        done = satisfied or (blind and t - self._watching_from >= BLIND_LOOK_S)
        return not (done and in_use(t, input_at))

    def next_look(self, input_at: float | None) -> float:
        if self.busy:
            return self._away_until
        if input_at is None:
            return self.changed_at + BURST_EVERY_S
        return min(self.changed_at + LOOK_EVERY_S, input_at + QUIET_S)


def in_use(t: float, input_at: float | None) -> bool:
    return input_at is None or t < input_at + QUIET_S
