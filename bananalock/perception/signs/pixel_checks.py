"""Checks in the pixels that what the landmarks claim really happened.

Landmarks twitch on a moving photo. Blur, glare and noise change the nose as much as the eyes or the lips, so
every change is weighed against the nose's.
"""

from collections.abc import Sequence
from itertools import pairwise

from bananalock.perception.signs.signals import EYES, MID_FACE, MOUTH, NOSE, Sample, travel, unexplained

STEADY_TRAVEL = 0.22
EACH_EYE_CHANGE = 0.04
EYES_CHANGE = 0.06
EYES_OVER_NOSE = 4.0
MOUTH_CHANGE = 0.07
MOUTH_OVER_NOSE = 5.0
TURN_CHANGE = 0.08

PASSING_S = 0.12
PASSING_SHARES = (0.08, 0.92)
PASSING_CHANGE = 0.009
PASSING_OVER_NOISE = 2.5


def eyes_shut(shut: Sample, opened: Sequence[Sample]) -> bool:
    """Whether both eyes, and little else, differ from how they are in each of `opened`."""
    if any(travel(other, shut) > STEADY_TRAVEL for other in opened):
        return False
    changes = [min(unexplained(other, shut, eye) for other in opened) for eye in EYES]
    nose = min(unexplained(other, shut, NOSE) for other in opened)
    return min(changes) >= EACH_EYE_CHANGE and sum(changes) / 2 >= max(EYES_CHANGE, EYES_OVER_NOSE * nose)


def lips_moved(first: Sample, second: Sample) -> bool:
    if travel(first, second) > STEADY_TRAVEL:
        return False
    change = unexplained(first, second, MOUTH)
    return change >= MOUTH_CHANGE and change >= MOUTH_OVER_NOSE * unexplained(first, second, NOSE)


def mouth_opened(shut: Sample, wide: Sample) -> bool:
    """People tip their heads back to open wide, so the nose is no yardstick here."""
    return travel(shut, wide) <= 2 * STEADY_TRAVEL and unexplained(shut, wide, MOUTH) >= MOUTH_CHANGE


def head_turned(ahead: Sample, turned: Sample) -> bool:
    """Whether the face has depth: a tilted photo is the same picture, narrower."""
    return unexplained(ahead, turned, MID_FACE) >= TURN_CHANGE


def mouth_passed_between(samples: Sequence[Sample], shut: float, wide: float) -> bool:
    """Whether the mouth was caught on its way between two gaps. A cut between stills never shows that."""
    low, high = (shut + share * (wide - shut) for share in PASSING_SHARES)
    # The stillest of the pairs at either end, where the mouth is at rest, shows the camera's noise.
    pairs = list(pairwise(samples))
    noise = min((unexplained(*pair, MOUTH) for pair in pairs[:2] + pairs[-2:]), default=0.0)
    needed = max(PASSING_CHANGE, PASSING_OVER_NOISE * noise)
    for sample in samples:
        earlier = [other for other in samples if other.t <= sample.t - PASSING_S]
        later = [other for other in samples if other.t >= sample.t + PASSING_S]
        if not (low < sample.mouth < high and earlier and later):
            continue
        narrower, wider = sorted((earlier[-1], later[0]), key=lambda other: other.mouth)
        if narrower.mouth < sample.mouth < wider.mouth and all(
            unexplained(sample, other, MOUTH) >= needed for other in (narrower, wider)
        ):
            return True
    return False
