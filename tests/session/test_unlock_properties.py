"""Whatever happens, in whatever order, an unlock has its evidence behind it."""

from dataclasses import dataclass, replace
from itertools import pairwise

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bananalock.auth.challenge import STEPS
from bananalock.auth.counters import Counters
from bananalock.auth.people import Role
from bananalock.desktop.protocols import LockerReport, SessionEvent
from bananalock.perception.measurements import MatchLevel, Observation
from bananalock.perception.steps import DEFAULT_GESTURE, Step
from bananalock.session.events import Act, Ask, CameraEvent, Failure, Request
from bananalock.session.guard_state import LockerAbilities
from bananalock.settings.schema import UnlockMode
from tests.session.bench import ANN, Bench, face

HOUR_S = 3600
PEOPLE = (ANN, replace(ANN, name="Bob"), replace(ANN, name="Guest", role=Role.PRESENCE))

seeded = settings(
    max_examples=300, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)

flaws = st.sampled_from(
    [
        *({"level": level} for level in MatchLevel),
        {"person": "Bob"},
        {"person": "Guest"},
        {"track": 2},
        {"checked": False},
        {"unbroken": False},
        {"holding": frozenset()},
        {"step": None},
        {"blinked": False},
        {"lips_moved": False},
    ]
)
interruptions = st.sampled_from(
    [*SessionEvent, *CameraEvent, *Failure, *LockerReport, *map(Request, Ask), 0.7, 2.0, 600.0, 4.0 * HOUR_S]
)


@st.composite
def visits(draw):
    """A perfect performance, spoiled in a few places: random sightings would never come near to unlocking."""
    steps = draw(st.just(DEFAULT_GESTURE) | st.lists(st.sampled_from(Step), max_size=3))
    frames = [{}, {"blinked": True}]
    for step in steps:
        frames += [{"holding": frozenset({step})}, {"step": step}, {"lips_moved": True}]
    throughout = draw(st.just({}) | flaws)
    spoiled = draw(st.dictionaries(st.integers(0, len(frames) - 1), flaws, max_size=2))
    script = [face(**frame | throughout | spoiled.get(n, {})) for n, frame in enumerate(frames)]
    for place, event in draw(st.lists(st.tuples(st.integers(0, len(script)), interruptions), max_size=2)):
        script.insert(place, event)
    return script


scripts = st.lists(visits(), max_size=8).map(lambda parts: [item for part in parts for item in part])


@dataclass
class Unlock:
    person: str
    sightings: list


PROMPTED = "whatever is prompted"


@st.composite
def prompted_visits(draw):
    """Like `visits`, by someone who follows the prompts. Their frames are made as they are played."""
    step = [{}] * 16 + [{"holding": PROMPTED}, {"step": PROMPTED}]
    throughout = draw(st.just({}) | flaws)
    script = [frame | throughout for frame in step * STEPS]
    places = st.integers(0, len(script) - 1) | st.sampled_from([16, 17, len(script) - 2, len(script) - 1])
    for place, flaw in draw(st.dictionaries(places, flaws, max_size=2)).items():
        script[place] |= flaw
    for place, event in draw(st.lists(st.tuples(places, interruptions), max_size=1)):
        script.insert(place, event)
    return script


prompted_scripts = st.lists(prompted_visits(), max_size=2).map(
    lambda parts: [i for part in parts for i in part]
)


def following(bench, script):
    for item in script:
        if isinstance(item, dict):
            prompt = bench.guard.progress and bench.guard.progress.prompt
            filled = {"holding": frozenset({prompt} - {None}), "step": prompt}
            item = face(**{key: filled[key] if value is PROMPTED else value for key, value in item.items()})
        yield item


def play(bench, script):
    """Each unlock, with the unbroken run of sightings that ended in it."""
    run, unlocks = [], []
    for item in script:
        logged = len(bench.log)
        if isinstance(item, float):
            bench.skip(item)
        elif hasattr(item, "track"):
            bench.t += 0.1
            run = [*run, item] if run and item.signs.unbroken and item.track == run[-1].track else [item]
            bench.tell(Observation(bench.t, (item,)))
        else:
            bench.tell(item)
        for _, decision in bench.log[logged:]:
            if decision.act is Act.UNLOCK:
                assert hasattr(item, "track")
                unlocks.append(Unlock(decision.person, run))
    return unlocks


def is_strong(sighting, person):
    return sighting.match.level is MatchLevel.STRONG_MATCH and sighting.match.person == person


def test_no_gesture_unlocks_without_a_strong_match_making_each_step_on_one_track():
    seen = []

    @seeded
    @given(scripts)
    def check(script):
        for unlock in play(Bench(locked=True, people=PEOPLE), script):
            seen.append(unlock)
            assert unlock.person != "Guest"
            run = unlock.sightings
            doubted = [n for n, sighting in enumerate(run) if not is_strong(sighting, unlock.person)]
            run = run[doubted[-1] + 1 :] if doubted else run
            assert run[-1].signs.step is Step.MOUTH_OPEN
            assert run[-1].checked
            for step in DEFAULT_GESTURE:
                assert any(step in sighting.signs.holding and sighting.checked for sighting in run[1:])
                assert any(sighting.signs.step is step and sighting.checked for sighting in run)

    check()
    assert len(seen) > 30


def test_no_challenge_unlocks_without_a_strong_match_making_each_step_on_one_track():
    seen = []

    @seeded
    @given(prompted_scripts, st.integers(0, 1000))
    def check(script, seed):
        bench = Bench(locked=True, people=PEOPLE, seed=seed, unlock_mode=UnlockMode.CHALLENGE)
        for unlock in play(bench, following(bench, script)):
            seen.append(unlock)
            assert unlock.person != "Guest"
            run = unlock.sightings
            doubted = [n for n, sighting in enumerate(run) if not is_strong(sighting, unlock.person)]
            run = run[doubted[-1] + 1 :] if doubted else run
            ends = [n for n, sighting in enumerate(run) if sighting.signs.step][-STEPS:]
            assert len(ends) == STEPS
            for start, end in pairwise([0, *ends]):
                assert run[end].checked
                assert any(run[end].signs.step in s.signs.holding and s.checked for s in run[start + 1 : end])

    check()
    assert len(seen) > 30


def test_hands_free_never_unlocks_without_a_blink_and_lips_on_the_matched_track():
    seen = []

    @seeded
    @given(scripts)
    def check(script):
        for unlock in play(Bench(locked=True, people=PEOPLE, unlock_mode=UnlockMode.HANDS_FREE), script):
            seen.append(unlock)
            assert unlock.person != "Guest"
            assert is_strong(unlock.sightings[-1], unlock.person)
            assert unlock.sightings[-1].checked
            theirs = [s for s in unlock.sightings if is_strong(s, unlock.person)]
            assert any(sighting.signs.blinked for sighting in theirs)
            assert any(sighting.signs.lips_moved for sighting in theirs)

    check()
    assert len(seen) > 30


RULES = ["failures", "doubts", "asked", "two days", "four hours", "started locked", "off", "cannot prompt"]


def under(rule, mode):
    """A locked desk at which that rule, if any, allows only the password."""
    counters = {
        "failures": Counters(0.0, failures=5),
        "doubts": Counters(0.0, doubts=15),
        "asked": Counters(0.0, password_asked=True),
        "two days": Counters(-48.0 * HOUR_S),
    }
    mode = UnlockMode.OFF if rule == "off" else mode
    bench = Bench(
        locked=rule != "started locked", people=PEOPLE, counters=counters.get(rule), unlock_mode=mode
    )
    bench.guard.locker = LockerAbilities(can_prompt=rule != "cannot prompt")
    if rule == "started locked":
        bench.tell(LockerReport.FOUND_LOCKED)
    if rule == "four hours":
        bench.skip(4.0 * HOUR_S)
    bench.input_at = bench.t
    return bench.tell(None)


@pytest.mark.parametrize("mode", [UnlockMode.GESTURE, UnlockMode.HANDS_FREE, UnlockMode.CHALLENGE])
def test_what_would_unlock_does_not_while_a_password_rule_holds(mode):
    prompting = mode is UnlockMode.CHALLENGE
    unlocking = []

    @settings(seeded, max_examples=100)
    @given(prompted_scripts if prompting else scripts)
    def check(script):
        script = [item for item in script if item not in (LockerReport.UNLOCKED, LockerReport.DISMISSED)]
        free = under(None, mode)
        made = []  # the prompts as they were followed, since none is shown under a rule
        if not play(free, (made.append(item) or item for item in following(free, script))):
            return
        unlocking.append(script)
        for rule in RULES if prompting else RULES[:-1]:
            assert not play(under(rule, mode), made), rule

    check()
    assert len(unlocking) >= 10
