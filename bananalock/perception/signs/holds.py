"""Finds gesture steps: a pose taken up from rest, held, and let go."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from statistics import median

from bananalock.perception.signs import pixel_checks
from bananalock.perception.signs.signals import Sample
from bananalock.perception.steps import PROVEN_WITHIN_S, Calibration, Miss, Step

SIGNAL: dict[Step, Callable[[Sample], float]] = {
    Step.EYES_SHUT: attrgetter("eyes"),
    Step.MOUTH_OPEN: attrgetter("mouth"),
    Step.TURN_LEFT: attrgetter("yaw"),
    Step.TURN_RIGHT: attrgetter("yaw"),
}
ENOUGH = {Step.EYES_SHUT: 0.33, Step.MOUTH_OPEN: 0.05, Step.TURN_LEFT: 0.33, Step.TURN_RIGHT: 0.33}
"""The share of the eye's opening lost; face widths between the lips; change in `Shape.yaw`."""
WIDEST_REST = 0.33
"""Eyes more open than this are staring, and going back to normal is not shutting them."""
CALIBRATED_SHARE = 0.55
CALIBRATED_RANGE = (0.75, 1.3)
LET_GO_SHARE = 0.65
LET_GO_PEAK_SHARE = {Step.EYES_SHUT: 0.45, Step.MOUTH_OPEN: 0.45, Step.TURN_LEFT: 0.3, Step.TURN_RIGHT: 0.3}

SHORTEST_HOLD_S = 0.37
"""Blinks and syllables are shorter."""
LONGEST_HOLD_S = {Step.EYES_SHUT: 5.3, Step.MOUTH_OPEN: 3.0, Step.TURN_LEFT: 5.0, Step.TURN_RIGHT: 5.0}
"""Nobody can time half a second with their eyes shut. A pose held longer is the new rest."""
REPORTED_HOLD_S = 0.25
"""A shorter pose is not worth reporting as a miss."""
FEWEST_FPS = 5.5
"""Between the two rates that cameras fall back to in dim light, 5 and 6."""
REST_S = 3.0
LONGEST_REST_STEP_S = 0.2
SHORTEST_REST_S = 0.2
AT_REST_WITHIN_S = 0.5
AT_REST_SHARE = 0.15
NOISE_PICTURES = 4
EDGE_S = 0.45
PROOF_WAIT_S = 0.2
SILENT_S = 0.3
SILENT_WIDTHS = 0.03
"""Lips that move more than this as the eyes shut are speaking."""


def reach(step: Step, sample: Sample, rest: float) -> float:
    match step:
        case Step.EYES_SHUT:
            return 1 - sample.eyes / min(max(rest, 0.01), WIDEST_REST)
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


class _Rest:
    """The latest few seconds spent at rest, however long ago a pose interrupted them."""

    def __init__(self) -> None:
        self._values: deque[tuple[float, float]] = deque()
        self._clock_s, self._t = 0.0, 0.0

    @property
    def value(self) -> float | None:
        known = self._values and self._clock_s - self._values[0][0] >= SHORTEST_REST_S
        return median(value for _, value in self._values) if known else None

    def add(self, t: float, value: float) -> None:
        self._clock_s, self._t = self._clock_s + min(t - self._t, LONGEST_REST_STEP_S), t
        self._values.append((self._clock_s, value))
        while self._values[0][0] < self._clock_s - REST_S:
            self._values.popleft()


class HoldFinder:
    """One step on one track."""

    def __init__(self, step: Step) -> None:
        self.step = step
        self.reach = 0.0
        self._rest = _Rest()
        self._hold: _Hold | None = None

    @property
    def since(self) -> float | None:
        """When the pose now held was taken up."""
        return self._hold.samples[0].t if self._hold and self._hold.let_go_at is None else None

    @property
    def pending(self) -> bool:
        return self._hold is not None and self._hold.let_go_at is not None

    def suspend(self) -> Miss | None:
        """For a picture in which this step cannot be measured, because the head is turned."""
        hold, self._hold, self.reach = self._hold, None, 0.0
        return (
            Miss.WITH_ANOTHER if hold and hold.samples[-1].t - hold.samples[0].t >= REPORTED_HOLD_S else None
        )

    def feed(self, history: Sequence[Sample], needed: float) -> Held | Miss | None:
        """`history` ends with the new sample."""
        sample = history[-1]
        if (hold := self._hold) is None:
            self._at_rest(sample, needed)
            return None
        self.reach = reach(self.step, sample, hold.rest)
        if hold.let_go_at is None:
            if self.reach >= max(LET_GO_SHARE * needed, LET_GO_PEAK_SHARE[self.step] * hold.peak):
                return self._keep_holding(hold, sample)
            hold.let_go_at = sample.t
        outcome = self._judge(history, hold, hold.let_go_at, needed)
        # A closing mouth may yet show the shape that its opening did not.
        if (
            outcome is Miss.NOT_IN_PIXELS
            and self.step is Step.MOUTH_OPEN
            and sample.t - hold.let_go_at < PROOF_WAIT_S
        ):
            return None
        self._hold = None
        return outcome

    def _at_rest(self, sample: Sample, needed: float) -> None:
        if (rest := self._rest.value) is not None:
            self.reach = reach(self.step, sample, rest)
            if self.reach >= needed:
                self._hold = _Hold(rest, [sample], self.reach)
                return
        self._rest.add(sample.t, SIGNAL[self.step](sample))

    def _keep_holding(self, hold: _Hold, sample: Sample) -> Miss | None:
        hold.samples.append(sample)
        hold.peak = max(hold.peak, self.reach)
        if sample.t - hold.samples[0].t <= LONGEST_HOLD_S[self.step]:
            return None
        self._hold = None
        for held in hold.samples:
            self._rest.add(held.t, SIGNAL[self.step](held))
        return Miss.TOO_LONG

    def _judge(self, history: Sequence[Sample], hold: _Hold, end: float, needed: float) -> Held | Miss | None:
        def typical(samples: list[Sample]) -> Sample:
            return sorted(samples, key=lambda sample: reach(self.step, sample, hold.rest))[len(samples) // 2]

        start = hold.samples[0].t
        if end - start < SHORTEST_HOLD_S:
            return Miss.TOO_SHORT if end - start >= REPORTED_HOLD_S else None
        too_few_frames = len(hold.samples) < FEWEST_FPS * (end - start)
        held = Held(self.step, start, end, reach(self.step, typical(hold.samples), hold.rest), too_few_frames)
        if held.reach < needed:
            return Miss.TOO_SLIGHT
        early = typical([sample for sample in hold.samples if sample.t <= start + PROVEN_WITHIN_S])
        return held if self._proven(history, hold, held, early) else Miss.NOT_IN_PIXELS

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
                return max(gaps) - min(gaps) < SILENT_WIDTHS and pixel_checks.eyes_shut(
                    typical, [at_rest], before[-NOISE_PICTURES:]
                )
            case Step.MOUTH_OPEN:
                edges = [s for s in history if min(abs(s.t - held.start), abs(s.t - held.end)) <= EDGE_S]
                # With too few frames it is reported, so that the user is told, and counts for nothing.
                passed = held.too_few_frames or pixel_checks.mouth_passed_between(
                    edges, hold.rest, typical.mouth
                )
                return passed and pixel_checks.mouth_opened(at_rest, typical)
            case _:
                return pixel_checks.head_turned(at_rest, typical)
