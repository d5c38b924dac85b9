"""Requests that need proof of the owner."""

from dataclasses import replace

import pytest

from bananalock.auth.counters import MAX_DOUBTS, MAX_FAILURES, Counters
from bananalock.auth.people import Role
from bananalock.desktop.protocols import LockerReport, SessionEvent
from bananalock.perception.measurements import MatchLevel, Place
from bananalock.reasons import Reason
from bananalock.session.events import Act, Ask, CameraEvent, Cancel, Failure, Proof, Request
from bananalock.session.guard_state import LockerAbilities
from bananalock.session.status import State
from tests.session.bench import ANN, OWNER, PHOTO, STRANGER, Bench, face

GUEST = replace(ANN, name="Guest", role=Role.PRESENCE)
GRANTS = (Act.PAUSE, Act.QUIT, Act.VERIFIED)
every_request = pytest.mark.parametrize("ask", [Ask.PAUSE, Ask.QUIT, Ask.VERIFY, Ask.CHANGE, Ask.ENROL])


def granted(bench, ask, *faces, **options):
    request = Request(ask, **options)
    bench.tell(request).show(13, *faces)
    (answer,) = (decision for _, decision in bench.log if decision.request is request)
    return answer.act in GRANTS


def paused(**options):
    return Bench(**options).ask(Ask.PAUSE).show(1, OWNER)


@every_request
def test_the_live_owner_is_granted_it_and_nobody_else(ask):
    assert granted(Bench(), ask, OWNER)
    for other in (
        face(MatchLevel.WEAK_MATCH, blinked=True),
        face(person="Guest", blinked=True),
        face(MatchLevel.STRANGER, blinked=True),
        face(place=Place.SCENERY, animate=False),
        face(animate=False),
    ):
        assert not granted(Bench(people=(ANN, GUEST)), ask, other), other


@every_request
def test_a_match_with_no_sign_of_life_only_pauses_or_quits(ask):
    assert granted(Bench(), ask, PHOTO) is (ask in (Ask.PAUSE, Ask.QUIT))


@every_request
def test_an_earlier_password_or_proof_proves_nothing(ask):
    assert not granted(Bench(locked=True).password(), ask, STRANGER)
    assert not granted(Bench().ask(Ask.CHANGE).show(1, OWNER), ask, STRANGER)


@every_request
def test_no_state_lets_a_stranger_through(ask):
    failed = Bench(obeys=False).show(1, OWNER).show(3, STRANGER).tell(Failure.LOCK)
    no_locker = Bench(obeys=False).show(1, OWNER).show(3, STRANGER).tell(Failure.LOCK)
    no_locker.guard.locker = LockerAbilities(can_lock=False, can_unlock=False)
    for bench in (paused(), Bench(locked=True), failed, no_locker, Bench().tell(SessionEvent.INACTIVE)):
        assert not granted(bench, ask, STRANGER)


def test_a_refusal_locks_nothing_that_would_have_stayed_open():
    bench = Bench().show(1, OWNER)
    assert not granted(bench, Ask.PAUSE, face(MatchLevel.WEAK_MATCH, blinked=True))
    assert not bench.times(Act.LOCK)


def test_pause_during_a_call_is_refused_without_a_lock_and_granted_by_the_password():
    bench = Bench().show(1, OWNER).tell(CameraEvent.BUSY).ask(Ask.PAUSE).tell(CameraEvent.BUSY)
    assert (bench.reasons(Act.NOT_VERIFIED), bench.times(Act.LOCK)) == ([Reason.CAMERA_BUSY], [])
    assert not granted(bench, Ask.PAUSE, proof=Proof.WRONG_PASSWORD)
    assert granted(bench, Ask.PAUSE, proof=Proof.PASSWORD)
    assert bench.guard.status.state is State.PAUSED


@pytest.mark.parametrize("report", [LockerReport.UNLOCKED, LockerReport.DISMISSED])
def test_a_lock_that_the_user_agreed_to_proves_them_only_by_the_password(report):
    bench = Bench().ask(Ask.QUIT, proof=Proof.LOCK).perform()
    assert not bench.times(Act.UNLOCK)
    assert bool(bench.tell(report).times(Act.QUIT)) is (report is LockerReport.UNLOCKED)
    assert not Bench().ask(Ask.QUIT, proof=Proof.LOCK).show(130).password().times(Act.QUIT)


@pytest.mark.parametrize(
    ("sighting", "allowed"),
    [
        (STRANGER, MAX_FAILURES),
        (PHOTO, MAX_FAILURES),
        (face(MatchLevel.WEAK_MATCH, blinked=True), MAX_DOUBTS),
    ],
)
def test_verify_spends_the_same_attempts_as_unlocking(sighting, allowed):
    def after(failures):
        bench = paused()
        for _ in range(failures):
            assert not granted(bench, Ask.VERIFY, sighting)
        return bench

    assert granted(after(allowed - 1), Ask.VERIFY, OWNER)
    bench = after(allowed)
    assert not granted(bench, Ask.VERIFY, OWNER)
    assert not bench.ask(Ask.RESUME).ask(Ask.LOCK).perform().times(Act.UNLOCK)
    assert granted(bench.password(), Ask.VERIFY, OWNER)


def test_cancelling_spends_the_attempt_and_an_empty_desk_spends_none():
    bench = paused().tell(request := Request(Ask.CHANGE)).show(2, STRANGER).tell(Cancel(request))
    assert not granted(bench, Ask.VERIFY)
    assert bench.guard.authenticator.counters == Counters(0.0, failures=1)


def test_a_new_person_may_sit_only_until_the_enrolment_ends():
    bench = Bench().ask(Ask.ENROL).show(1, OWNER).show(60, STRANGER)
    assert not bench.times(Act.LOCK)
    assert bench.ask(Ask.END_ENROLMENT).show(3, STRANGER).reasons(Act.LOCK) == [Reason.STRANGER]
    assert Bench().ask(Ask.ENROL).show(1, OWNER).show(310, STRANGER).times(Act.LOCK)
    assert Bench().ask(Ask.ENROL).show(1, OWNER).ask(Ask.LOCK).password().guard.status.state is State.BLIND
    assert paused().ask(Ask.ENROL).show(1, OWNER).ask(Ask.END_ENROLMENT).guard.status.state is State.PAUSED
