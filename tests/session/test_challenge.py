"""The random prompts, as the guard applies them."""

from dataclasses import replace
from itertools import pairwise
from random import Random

import pytest

from bananalock.auth.challenge import DUE_WITHIN_S, STEPS, Challenge
from bananalock.auth.counters import MAX_FAILURES
from bananalock.auth.people import Role
from bananalock.perception.measurements import MatchLevel
from bananalock.perception.steps import Step
from bananalock.reasons import Reason
from bananalock.session.events import Act, CameraEvent
from bananalock.session.guard_state import LockerAbilities
from bananalock.session.status import State
from bananalock.settings.schema import DEFAULTS, UnlockMode
from tests.session.bench import ANN, STRANGER, Bench, face
from tests.session.performer import Follower, Looped, remembering_vision, try_once


def challenged(seed=0, **options):
    return Bench(locked=True, seed=seed, unlock_mode=UnlockMode.CHALLENGE, **options)


def steps_for(seed):
    return Challenge(0.0, Random(seed)).steps


def next_prompt(bench, *beside, **who):
    for _ in range(20):
        if prompt := bench.show(0, *beside, face(**who)).guard.progress.prompt:
            return prompt
    raise AssertionError("no prompt came")


def make(bench, step, *beside, hold_s=0.5, **who):
    bench.show(hold_s, *beside, face(holding=frozenset({step}), **who))
    return bench.show(0, *beside, face(step=step, **who))


def follow(bench, *beside, steps=STEPS, **who):
    for _ in range(steps):
        prompt = next_prompt(bench, *beside, **who)
        make(bench.show(0.3, *beside, face(**who)), prompt, *beside, **who)
    return bench


def test_every_sequence_without_a_repeat_is_drawn():
    drawn = {steps_for(seed) for seed in range(2000)}
    assert len(drawn) == 4 * 3 ** (STEPS - 1)
    assert all(first is not second for steps in drawn for first, second in pairwise(steps))


def test_following_the_prompts_unlocks_even_beside_a_stranger():
    assert follow(challenged(), STRANGER).reasons(Act.UNLOCK) == [Reason.CHALLENGE]


@pytest.mark.parametrize("landed", range(STEPS))
@pytest.mark.parametrize("hold_s", [0.3, 1.5], ids=["before its prompt", "into its prompt"])
def test_the_right_step_made_early_is_a_failure(landed, hold_s):
    bench = make(follow(challenged(), steps=landed), steps_for(0)[landed], hold_s=hold_s)
    assert bench.reasons(Act.REFUSE) == [Reason.MISTIMED]
    assert bench.guard.authenticator.counters.failures == 1


def test_a_late_step_and_a_wrong_one_are_failures():
    bench = follow(challenged(), steps=1)
    next_prompt(bench)
    follow(bench.show(DUE_WITHIN_S + 0.2, face()), steps=1)
    prompt = next_prompt(bench)
    make(bench, next(step for step in Step if step is not prompt))
    assert bench.reasons(Act.REFUSE) == [Reason.MISTIMED, Reason.WRONG_GESTURE]


def test_only_sitting_there_is_no_attempt():
    assert not challenged().show(60, face(blinked=True)).reasons(Act.REFUSE)


def test_hiding_from_a_prompt_or_cutting_the_camera_is_counted():
    assert follow(challenged(), steps=1).show(0.2).guard.authenticator.counters.doubts == 1
    assert (
        follow(challenged(), steps=1)
        .tell(CameraEvent.BROKEN)
        .show(5, face())
        .guard.authenticator.counters.doubts
        == 1
    )


@pytest.mark.parametrize(
    ("level", "reason"), [(MatchLevel.STRANGER, Reason.STRANGER), (MatchLevel.WEAK_MATCH, Reason.UNCERTAIN)]
)
def test_anyone_is_prompted_and_only_a_strong_match_is_let_in(level, reason):
    bench = follow(challenged(), level=level)
    assert bench.reasons(Act.REFUSE) == [reason] and not bench.times(Act.UNLOCK)


def test_a_moment_of_doubt_between_steps_spoils_it():
    bench = follow(follow(challenged(), steps=2).show(0, face(MatchLevel.UNCERTAIN)), steps=STEPS - 2)
    assert bench.reasons(Act.REFUSE) == [Reason.UNCERTAIN]


def test_the_role_still_counts():
    bench = follow(challenged(people=[replace(ANN, role=Role.PRESENCE)]))
    assert bench.reasons(Act.REFUSE) == [Reason.NOT_ALLOWED]


def test_failures_lead_to_the_password():
    bench = challenged()
    for _ in range(MAX_FAILURES):
        follow(bench, level=MatchLevel.STRANGER)
    assert bench.guard.status.reason is Reason.TOO_MANY_ATTEMPTS and bench.guard.progress is None


def test_a_locker_that_cannot_prompt_leaves_the_password():
    bench = challenged()
    bench.guard.locker = LockerAbilities(can_prompt=False)
    status = bench.perform().guard.status
    assert (status.state, status.reason) == (State.PASSWORD_NEEDED, Reason.CANNOT_PROMPT)
    assert not bench.times(Act.UNLOCK)


@pytest.mark.slow
def test_on_real_frames_a_follower_passes_and_a_recording_does_not():
    assert try_once(Looped, 0, DEFAULTS) == Reason.GESTURE
    with remembering_vision():
        assert [try_once(Follower, seed) for seed in range(10)].count(Reason.CHALLENGE) >= 9
        assert Reason.CHALLENGE not in [try_once(Looped, seed) for seed in range(5)]
