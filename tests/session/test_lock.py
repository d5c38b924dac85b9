"""The state of the lock: failures, late unlocks, and what counts as the password."""

from dataclasses import replace

import pytest

from bananalock.auth.counters import Counters
from bananalock.auth.people import Role
from bananalock.desktop.protocols import LockerReport, SessionEvent
from bananalock.perception.measurements import MatchLevel
from bananalock.reasons import Reason
from bananalock.session.events import Act, Ask, Failure, Request
from bananalock.session.status import State
from tests.session.bench import ANN, OWNER, PHOTO, STRANGER, Bench, face


@pytest.mark.parametrize(
    ("event", "reason"), [(SessionEvent.SLEEPING, Reason.SLEEP), (SessionEvent.INACTIVE, Reason.SWITCHED)]
)
@pytest.mark.parametrize("paused", [False, True])
def test_sleep_and_switching_lock_and_let_go_of_the_camera(event, reason, paused):
    bench = Bench().show(1, OWNER)
    if paused:
        bench.ask(Ask.PAUSE).show(1, OWNER)
    assert bench.tell(event).reasons(Act.LOCK) == [reason]
    assert not bench.watching
    bench.skip(600).tell(SessionEvent.AWAKE).tell(SessionEvent.ACTIVE)
    assert bool(bench.perform().times(Act.UNLOCK)) is not paused


def test_a_crash_locks_unless_nobody_is_enrolled():
    assert Bench().show(1, OWNER).tell(Failure.CRASH).reasons(Act.LOCK) == [Reason.CRASH]
    assert not Bench(people=()).tell(Failure.CRASH).times(Act.LOCK)


@pytest.mark.parametrize(
    ("sighting", "state"),
    [
        (OWNER, State.GUARDING),
        (PHOTO, State.LOCK_FAILED),
        (face(MatchLevel.WEAK_MATCH, blinked=True), State.LOCK_FAILED),
        (face(person="Guest", blinked=True), State.LOCK_FAILED),
    ],
)
def test_a_failed_lock_is_retried_until_a_live_strongly_matched_owner_is_back(sighting, state):
    people = ANN, replace(ANN, name="Guest", role=Role.PRESENCE)
    bench = Bench(obeys=False, people=people).show(1, OWNER).show(9).tell(Failure.LOCK)
    assert len(bench.show(4).times(Act.LOCK)) == 2
    assert bench.tell(Failure.LOCK).show(30, sighting).guard.status.state is state
    assert len(bench.times(Act.LOCK)) == (2 if state is State.GUARDING else 3)


def test_a_locker_that_dies_is_no_password_and_is_not_given_up():
    bench = Bench(locked=True, obeys=False).tell(LockerReport.LOST).tell(LockerReport.UNLOCKED)
    assert bench.reasons(Act.LOCK) == [Reason.LOCKER_LOST]
    assert not bench.times(Act.PASSWORD)
    assert bench.tell(Failure.LOCK).show(10, OWNER).guard.status.state is State.LOCK_FAILED


def late_unlock():
    bench = Bench(locked=True, obeys=False, counters=Counters(-1000.0))
    return bench.perform(level=MatchLevel.WEAK_MATCH).perform().show(5).tell(Failure.UNLOCK)


@pytest.mark.parametrize("after_s", [2, 20, 3000])
def test_a_face_unlock_that_lands_late_is_never_the_password(after_s):
    bench = late_unlock().skip(after_s).tell(LockerReport.UNLOCKED)
    assert bench.reasons(Act.OPENED) == [Reason.UNKNOWN_CAUSE]
    assert not bench.times(Act.PASSWORD) + bench.times(Act.LEARN)
    assert bench.guard.authenticator.counters.password_at == -1000
    assert bench.show(3, STRANGER).reasons(Act.LOCK) == [Reason.STRANGER]


def test_a_lock_that_input_ended_resets_nothing():
    counters = Counters(0.0, failures=4, password_asked=True)
    bench = Bench(counters=counters).tell(LockerReport.LOCKED).tell(LockerReport.DISMISSED)
    assert bench.guard.authenticator.counters == counters
    assert bench.show(3, STRANGER).reasons(Act.LOCK) == [Reason.STRANGER]


@pytest.mark.parametrize("order", [(Request(Ask.LOCK), Failure.UNLOCK), (Failure.UNLOCK, Request(Ask.LOCK))])
def test_a_request_to_lock_outlasts_an_unlock_that_is_timing_out(order):
    bench = Bench(locked=True, obeys=False).perform()
    for event in order:
        bench.tell(event).skip(20)
    assert bench.tell(LockerReport.UNLOCKED).guard.status.state is State.LOCKING
    assert bench.times(Act.LOCK)[-1] == bench.t
