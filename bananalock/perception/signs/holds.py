"""Finds gesture steps: a pose taken up from rest, held, and let go."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from statistics import median

from bananalock.perception.signs import pixel_checks
from bananalock.perception.signs.signals import Sample
from bananalock.perception.steps import Calibration, Step

SIGNAL: dict[Step, Callable[[Sample], float]] = {
    Step.EYES_SHUT: attrgetter("eyes"),
    Step.MOUTH_OPEN: attrgetter("mouth"),
    Step.TURN_LEFT: attrgetter("yaw"),
    Step.TURN_RIGHT: attrgetter("yaw"),
}
ENOUGH = {Step.EYES_SHUT: 0.33, Step.MOUTH_OPEN: 0.05, Step.TURN_LEFT: 0.33, Step.TURN_RIGHT: 0.33}
"""The share of the eye's opening lost; face widths between the lips; change in `Shape.yaw`."""
CALIBRATED_SHARE = 0.55
CALIBRATED_RANGE = (0.75, 1.3)
LET_GO_SHARE = 0.65
LET_GO_PEAK_SHARE = 0.45

SHORTEST_HOLD_S = 0.37
"""Blinks and syllables are shorter."""
LONGEST_HOLD_S = {Step.EYES_SHUT: 2.0, Step.MOUTH_OPEN: 3.0, Step.TURN_LEFT: 3.0, Step.TURN_RIGHT: 3.0}
FEWEST_FPS = 5.5
"""Between the two rates that cameras fall back to in dim light, 5 and 6."""
REST_S = 3.0
SHORTEST_REST_S = 0.2
AT_REST_WITHIN_S = 0.5
AT_REST_SHARE = 0.15
EDGE_S = 0.45
PROOF_WAIT_S = 0.2
SILENT_S = 0.3
SILENT_WIDTHS = 0.03
"""Lips that move more than this as the eyes shut are speaking."""


def reach(step: Step, sample: Sample, rest: float) -> float:
    match step:
        case Step.EYES_SHUT:
            return 1 - sample.eyes / max(rest, 0.01)
        case Step.TURN_RIGHT:  # the camera sees a turn to one's right as one to the picture's left
            return rest - sample.yaw
        case _:
            return SIGNAL[step](sample) - rest


def enough(step: Step, sensitivity: float, calibration: Calibration | None) -> float:
    """The reach at which a step counts."""
    needed = ENOUGH[step]
    if calibration and step in (Step.EYES_SHUT, Step.MOUTH_OPEN):
        rehearsed = calibration.eyes_shut if step is Step.EYES_SHUT else calibration.mouth_open
        low, high = (share * needed for share in CALIBRATED_RANGE)
        needed = min(max(CALIBRATED_SHARE * rehearsed, low), high)
    return needed / sensitivity


@dataclass
class _Hold:
    rest: float
    samples: list[Sample] = field(default_factory=list)
    peak: float = 0.0
    let_go_at: float | None = None


@dataclass(frozen=True)
class Held:
    step: Step
    start: float
    end: float
    reach: float
    too_few_frames: bool


class HoldFinder:
    """One step on one track."""

    def __init__(self, step: Step) -> None:
        self.step = step
        self.reach = 0.0
        self._resting: deque[Sample] = deque()
        self._hold: _Hold | None = None

    @property
    def since(self) -> float | None:
        """When the pose now held was taken up."""
        return self._hold.samples[0].t if self._hold and self._hold.let_go_at is None else None

    def feed(self, history: Sequence[Sample], needed: float) -> Held | None:
        """`history` ends with the new sample."""
        sample = history[-1]
        if self._hold is None:
            self._rest(sample, needed)
            return None
        hold = self._hold
        self.reach = reach(self.step, sample, hold.rest)
        if hold.let_go_at is None:
            if self.reach >= max(LET_GO_SHARE * needed, LET_GO_PEAK_SHARE * hold.peak):
                hold.samples.append(sample)
                hold.peak = max(hold.peak, self.reach)
                if sample.t - hold.samples[0].t > LONGEST_HOLD_S[self.step]:  # it is the new rest
                    self._hold = None
                    self._resting = deque(hold.samples)
                return None
            hold.let_go_at = sample.t
        typical = sorted(hold.samples, key=lambda s: reach(self.step, s, hold.rest))[len(hold.samples) // 2]
        start, end = hold.samples[0].t, hold.let_go_at
        too_few_frames = len(hold.samples) < FEWEST_FPS * (end - start)
        held = Held(self.step, start, end, reach(self.step, typical, hold.rest), too_few_frames)
        counts = held.end - held.start >= SHORTEST_HOLD_S and held.reach >= needed
        proven = counts and self._proven(history, hold, held, typical)
        # A closing mouth may yet show the shape that its opening did not.
        waiting = counts and self.step is Step.MOUTH_OPEN and sample.t - held.end < PROOF_WAIT_S
        if proven or not waiting:
            self._hold = None
        return held if proven else None

    def _rest(self, sample: Sample, needed: float) -> None:
        if self._resting and self._resting[-1].t - self._resting[0].t >= SHORTEST_REST_S:
            rest = median(map(SIGNAL[self.step], self._resting))
            self.reach = reach(self.step, sample, rest)
            if self.reach >= needed:
                self._hold = _Hold(rest, [sample], self.reach)
                return
        self._resting.append(sample)
        while len(self._resting) > 1 and self._resting[1].t < sample.t - REST_S:
            self._resting.popleft()

    def _proven(self, history: Sequence[Sample], hold: _Hold, held: Held, typical: Sample) -> bool:
        before = [s for s in history if held.start - AT_REST_WITHIN_S <= s.t < held.start]
        if not before:
            return False
        # The latest one, since the head drifts.
        resting = [s for s in before if reach(self.step, s, hold.rest) < AT_REST_SHARE * held.reach]
        at_rest = (resting or before)[-1]
        match self.step:
            case Step.EYES_SHUT:
                gaps = [s.mouth for s in hold.samples if s.t <= held.start + SILENT_S]
                return max(gaps) - min(gaps) < SILENT_WIDTHS and pixel_checks.eyes_shut(typical, [at_rest])
            case Step.MOUTH_OPEN:
                edges = [s for s in history if min(abs(s.t - held.start), abs(s.t - held.end)) <= EDGE_S]
                # With too few frames it is reported, so that the user is told, and counts for nothing.
                passed = held.too_few_frames or pixel_checks.mouth_passed_between(
                    edges, hold.rest, typical.mouth
                )
                return passed and pixel_checks.mouth_opened(at_rest, typical)
            case _:
                return pixel_checks.head_turned(at_rest, typical)
