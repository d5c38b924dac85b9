"""The times at which the desk is deliberately not guarded, and what the computer's surroundings say."""

import math
from collections.abc import Iterable

from bananalock.reasons import Reason
from bananalock.session.events import Ask, Request, Surroundings
from bananalock.settings.schema import Settings

ENROLMENT_S = 300.0
CALL_STARTS_WITHIN_S = 60.0
CALL_OVER_AFTER_S = 20.0
"""Long enough to skip an advert or to change cameras."""
LONGEST_CALL_S = 4 * 3600
READING_LASTS_S = 15.0


class Pauses:
    def __init__(self) -> None:
        self._reading = Surroundings()
        self._read_at = -math.inf
        self._ends: dict[Ask, float] = {}
        """Of the user's own pause, and of the one for an enrolment."""
        self._call_limit: float | None = None

    def __bool__(self) -> bool:
        """Whether one was asked for."""
        return bool(self._ends)

    @property
    def for_call(self) -> bool:
        return self._call_limit is not None

    @property
    def until(self) -> float | None:
        """None if that is not known."""
        end = max(self._ends.values(), default=math.inf)
        return None if self.for_call or end == math.inf else end

    def times(self) -> list[float]:
        return [*self._ends.values(), self._read_at + READING_LASTS_S]

    def begin(self, t: float, request: Request) -> None:
        if request.ask is Ask.ENROL:
            self._ends[Ask.ENROL] = t + ENROLMENT_S
            return
        self._call_limit = t + LONGEST_CALL_S if request.for_call else None
        self._ends[Ask.PAUSE] = t + (
            CALL_STARTS_WITHIN_S if request.for_call else request.seconds or math.inf
        )

    def end(self, kinds: Iterable[Ask]) -> None:
        for kind in kinds:
            self._ends.pop(kind, None)
        if Ask.PAUSE not in self._ends:
            self._call_limit = None

    def over(self, t: float) -> list[Ask]:
        return [kind for kind, end in self._ends.items() if t >= end]

    def surroundings(self, t: float) -> Surroundings:
        return self._reading if t < self._read_at + READING_LASTS_S else Surroundings()

    def note(self, t: float, surroundings: Surroundings) -> None:
        self._reading, self._read_at = surroundings, t
        going_on = surroundings.screen_kept_awake or surroundings.camera_in_use
        if self._call_limit is not None and going_on and t < self._ends[Ask.PAUSE]:
            self._ends[Ask.PAUSE] = min(t + CALL_OVER_AFTER_S, self._call_limit)

    def exemption(self, t: float, settings: Settings) -> Reason | None:
        """Why the settings say not to guard here and now."""
        surroundings = self.surroundings(t)
        if settings.battery_only and surroundings.on_mains:
            return Reason.ON_MAINS
        trusted = surroundings.networks.intersection(settings.trusted_networks)
        return Reason.TRUSTED_NETWORK if trusted else None
