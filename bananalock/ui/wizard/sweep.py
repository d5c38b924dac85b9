"""Gathers shots of a head as it points this way and that."""

import cmath
import math
from collections import defaultdict
from statistics import median

from bananalock.app.capture import ENOUGH_SHOTS
from bananalock.app.messages import Subject
from bananalock.identity.enrolment import Shot

DIRECTIONS = 8
RESTING_SHOTS = 6
TURNED_YAW = 0.2
TURNED_PITCH_WIDTHS = 0.06
"""Each is roughly 10 degrees: plainly a turn, and well short of where a face is lost."""
SHOTS_PER_DIRECTION = 5


class Sweep:
    def __init__(self) -> None:
        self._resting: list[Subject] = []
        self._shots: defaultdict[int | None, list[Shot]] = defaultdict(list)

    @property
    def shots(self) -> list[Shot]:
        return [shot for shots in self._shots.values() for shot in shots]

    @property
    def reached(self) -> set[int]:
        """Directions as a mirror shows them: 0 is to the right, and they go clockwise."""
        return {direction for direction in self._shots if direction is not None}

    @property
    def settled(self) -> bool:
        """Whether it knows where the head rests."""
        return len(self._resting) >= RESTING_SHOTS

    @property
    def enough(self) -> bool:
        """To enrol from, for someone who cannot move their head all the way round."""
        return len(self.shots) >= ENOUGH_SHOTS

    @property
    def full(self) -> bool:
        return self.enough and len(self.reached) == DIRECTIONS

    def add(self, subject: Subject, shot: Shot) -> None:
        direction = self._direction(subject) if self.settled else None
        if not self.settled:
            self._resting.append(subject)
        # Lingering in one pose must not outweigh the others.
        most = ENOUGH_SHOTS if direction is None or not self.enough else SHOTS_PER_DIRECTION
        if len(shots := self._shots[direction]) < most:
            shots.append(shot)

    def _direction(self, subject: Subject) -> int | None:
        right = (median(rest.yaw for rest in self._resting) - subject.yaw) / TURNED_YAW
        down = (subject.pitch - median(rest.pitch for rest in self._resting)) / TURNED_PITCH_WIDTHS
        turn = complex(right, down)
        return round(cmath.phase(turn) / math.tau * DIRECTIONS) % DIRECTIONS if abs(turn) >= 1 else None
