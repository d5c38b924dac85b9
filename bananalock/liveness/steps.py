"""The steps that a gesture is made of."""

from dataclasses import dataclass
from enum import StrEnum


class Step(StrEnum):
    EYES_SHUT = "eyes-shut"
    MOUTH_OPEN = "mouth-open"
    TURN_LEFT = "turn-left"
    TURN_RIGHT = "turn-right"


DEFAULT_GESTURE = (Step.EYES_SHUT, Step.MOUTH_OPEN)
MIN_STEPS = 2
MAX_STEPS = 4


@dataclass(frozen=True)
class Calibration:
    """How far one person went when they rehearsed, on the scales of `Meters`."""

    eyes_shut: float
    mouth_open: float
