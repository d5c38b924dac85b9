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
EYES_OVER_NOISY_NOSE = 2.0
MOUTH_CHANGE = 0.07
MOUTH_OVER_NOSE = 5.0
TURN_CHANGE = 0.08

PASSING_S = 0.12
PASSING_SHARES = (0.08, 0.92)
PASSING_CHANGE = 0.009
PASSING_OVER_NOISE = 2.5
"""Slideshows reach 1.7."""
AT_END_SHARE = 0.3
QUICK_SHARE = 0.4
QUICK_CHANGE_SHARE = 0.09
"""Landmarks jump on a quick mouth, so the pixels alone decide. Compression after a cut makes up to 0.05."""


def eyes_shut(shut: Sample, opened: Sequence[Sample], still: Sequence[Sample] = ()) -> bool:
    """Whether both eyes, and little else, differ from how they are in each of `opened`.

    Successive pictures in `still` show how much of the nose's change is only the camera's noise.
    """
    if any(travel(other, shut) > STEADY_TRAVEL for other in opened):
        return False
    changes = [min(unexplained(other, shut, eye) for other in opened) for eye in EYES]
    eyes, nose = sum(changes) / 2, min(unexplained(other, shut, NOSE) for other in opened)
    if min(changes) < EACH_EYE_CHANGE or eyes < max(EYES_CHANGE, EYES_OVER_NOISY_NOSE * nose):
        return False
    if eyes >= EYES_OVER_NOSE * nose:
        return True
    noise = min((unexplained(*pair, NOSE) for pair in pairwise(still)), default=0.0)
    return eyes - noise >= max(EYES_CHANGE, EYES_OVER_NOSE * (nose - noise))


def lips_moved(first: Sample, second: Sample) -> bool:
    if travel(first, second) > STEADY_TRAVEL:
        return False
    change = unexplained(first, second, MOUTH)
    if change < MOUTH_CHANGE or change < MOUTH_OVER_NOSE * unexplained(first, second, NOSE):
        return False
    return unexplained(second, first, MOUTH) >= MOUTH_CHANGE  # an alignment can fail in one direction


def mouth_opened(shut: Sample, wide: Sample) -> bool:
    """People tip their heads back to open wide, so the nose is no yardstick here."""
    return travel(shut, wide) <= 2 * STEADY_TRAVEL and unexplained(shut, wide, MOUTH) >= MOUTH_CHANGE


def head_turned(ahead: Sample, turned: Sample) -> bool:
    """Whether the face has depth: a tilted photo is the same picture, narrower."""
    return unexplained(ahead, turned, MID_FACE) >= TURN_CHANGE


def mouth_passed_between(samples: Sequence[Sample], shut: float, wide: float) -> bool:
    """Whether the mouth was caught on its way between two gaps. A cut between stills never shows that."""
    low, high = (shut + share * (wide - shut) for share in PASSING_SHARES)
    # The same noise changes a shut mouth more than an open one, which has more contrast.
    noises = [_noise(samples, gap, AT_END_SHARE * (wide - shut)) for gap in (shut, wide)]
    for sample in samples:
        earlier = [other for other in samples if other.t <= sample.t - PASSING_S]
        later = [other for other in samples if other.t >= sample.t + PASSING_S]
        if not (earlier and later):
            continue
        narrower, wider = sorted((earlier[-1], later[0]), key=lambda other: other.mouth)
        if max(low, narrower.mouth) < sample.mouth < min(high, wider.mouth):
            beyond_noise = 0.0
        elif wider.mouth - narrower.mouth > QUICK_SHARE * (wide - shut):
            beyond_noise = QUICK_CHANGE_SHARE * unexplained(narrower, wider, MOUTH)
        else:
            continue
        if all(
            unexplained(sample, other, MOUTH)
            >= max(PASSING_CHANGE, PASSING_OVER_NOISE * noise, noise + beyond_noise)
            for other, noise in zip((narrower, wider), noises, strict=True)
        ):
            return True
    return False


def _noise(samples: Sequence[Sample], gap: float, within: float) -> float:
    """The least change between successive pictures of the mouth at about that gap, or else at any."""
    pairs = list(pairwise(samples))
    near = [pair for pair in pairs if all(abs(sample.mouth - gap) < within for sample in pair)]
    return min((unexplained(*pair, MOUTH) for pair in near or pairs), default=0.0)
