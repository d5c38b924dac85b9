"""Gathers shots of a head as it points this way and that."""

import cmath
import math
from collections import defaultdict
from statistics import median

from bananalock.auth.enrolment import FaceSample
from bananalock.runtime.capture import ENOUGH_SAMPLES
from bananalock.runtime.messages import Subject

DIRECTIONS = 8
RESTING_SHOTS = 6
TURNED_YAW = 0.2
TURNED_PITCH_WIDTHS = 0.06
"""Each is roughly 10 degrees: plainly a turn, and well short of where a face is lost."""
SHOTS_PER_DIRECTION = 5


class Sweep:
    def __init__(self) -> None:
        self._resting: list[Subject] = []
        self._samples: defaultdict[int | None, list[FaceSample]] = defaultdict(list)

    @property
    def samples(self) -> list[FaceSample]:
        return [sample for samples in self._samples.values() for sample in samples]

    @property
    def reached(self) -> set[int]:
        """Directions as a mirror shows them: 0 is to the right, and they go clockwise."""
        return {direction for direction in self._samples if direction is not None}

    @property
    def settled(self) -> bool:
        """Whether it knows where the head rests."""
        return len(self._resting) >= RESTING_SHOTS

    @property
    def enough(self) -> bool:
        """To enrol from, for someone who cannot move their head all the way round."""
        return len(self.samples) >= ENOUGH_SAMPLES

    @property
    def full(self) -> bool:
        return self.enough and len(self.reached) == DIRECTIONS

    def add(self, subject: Subject, sample: FaceSample) -> None:
        direction = self._direction(subject) if self.settled else None
        if not self.settled:
            self._resting.append(subject)
        # Lingering in one pose must not outweigh the others.
        most = ENOUGH_SAMPLES if direction is None or not self.enough else SHOTS_PER_DIRECTION
        if len(samples := self._samples[direction]) < most:
            samples.append(sample)

    def _direction(self, subject: Subject) -> int | None:
        right = (median(rest.yaw for rest in self._resting) - subject.yaw) / TURNED_YAW
        down = (subject.pitch - median(rest.pitch for rest in self._resting)) / TURNED_PITCH_WIDTHS
        turn = complex(right, down)
        return round(cmath.phase(turn) / math.tau * DIRECTIONS) % DIRECTIONS if abs(turn) >= 1 else None
