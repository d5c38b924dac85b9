from dataclasses import replace

import pytest
from pytest import approx

from bananalock.desktop.protocols import LockState, SessionEvent
from bananalock.perception.measurements import MatchLevel
from bananalock.reasons import Reason
from bananalock.session.events import Act, Ask, CameraFault, Failure, Request
from bananalock.session.status import State
from tests.session.bench import ANN, OWNER, PHOTO, STRANGER, Bench, face


def at(*times):
    return approx(list(times), abs=0.25)


def test_leaving_warns_and_then_locks():
    bench = Bench().show(5, OWNER).show(10)
    assert bench.times(Act.WARN) == at(10)
    assert bench.times(Act.LOCK) == at(13)


def test_only_being_seen_ends_the_countdown():
    assert Bench().show(5, OWNER).show(6).show(5, typing=True).times(Act.LOCK) == at(13)
    bench = Bench().show(5, OWNER).show(7).show(20, OWNER)
    assert bench.times(Act.WARN_OVER) == at(12)
    assert not bench.times(Act.LOCK)


def test_a_rename_which_needs_no_proof_does_not_blind_the_guard():
    bench = Bench().show(5, OWNER).show(1, STRANGER)
    bench.guard.set_people([replace(ANN, name="Annie")])
    assert bench.show(5, STRANGER).times(Act.LOCK) == at(7)


def test_a_turned_head_holds_the_desk_for_two_minutes():
    bench = Bench().show(5, OWNER).show(130, seated=True)
    assert bench.times(Act.LOCK) == at(128)
    assert bench.reasons(Act.LOCK) == [Reason.UNRECOGNISED]


def test_a_stranger_in_the_owners_place_locks_at_once():
    bench = Bench().show(5, OWNER).show(3, STRANGER)
    assert (bench.times(Act.LOCK), bench.reasons(Act.LOCK)) == (at(7), [Reason.STRANGER])


@pytest.mark.parametrize("other", [face(MatchLevel.UNCERTAIN), replace(STRANGER, at_desk=False)])
def test_an_uncertain_or_distant_face_is_only_absence(other):
    assert Bench().show(5, OWNER).show(10, other).reasons(Act.LOCK) == [Reason.ABSENT]


def test_a_stranger_beside_the_owners_turned_head_does_not_lock():
    assert not Bench().show(5, OWNER).show(30, STRANGER, seated=True).times(Act.LOCK)


def test_an_onlooker_brings_a_rare_notice_and_a_poster_none():
    behind = replace(STRANGER, at_desk=False)
    bench = Bench().show(400, OWNER, replace(behind, moved=True))
    assert len(bench.times(Act.ONLOOKER)) == 2
    assert not bench.times(Act.LOCK)
    assert not Bench().show(30, OWNER, behind).times(Act.ONLOOKER)


def test_a_propped_photo_holds_nothing_open():
    bench = Bench().show(5, OWNER).show(100, PHOTO)
    assert (bench.times(Act.LOCK), bench.reasons(Act.LOCK)) == (at(98), [Reason.NO_LIFE])


def test_someone_elses_blinks_do_not_bring_the_photo_to_life():
    accomplice = face(MatchLevel.STRANGER, track=2, blinked=True)
    assert Bench().show(100, PHOTO, accomplice).reasons(Act.LOCK) == [Reason.NO_LIFE]


def test_a_frozen_or_silent_camera_is_absence():
    assert Bench().show(5, OWNER).show(10, OWNER, frozen=True).times(Act.LOCK) == at(13)
    assert Bench().show(5, OWNER).show(10, pictures=False).times(Act.LOCK) == at(13)


def test_a_dark_room_causes_no_lock_loop():
    bench = Bench().show(5, OWNER).show(10).password().show(600, typing=True)
    assert len(bench.times(Act.LOCK)) == 1
    assert bench.guard.status.state is State.BLIND
    assert bench.camera_s < 0.2 * bench.t


def test_a_blind_desk_locks_when_idle_and_input_ends_that_countdown():
    bench = Bench().show(301).show(1, typing=True).show(310)
    assert bench.reasons(Act.WARN_OVER) == [Reason.INPUT]
    assert bench.times(Act.LOCK) == at(605)


def test_a_call_gets_the_camera_and_does_not_leave_the_desk_open():
    bench = Bench().show(5, OWNER)
    while not bench.times(Act.LOCK):
        bench.tell(CameraFault.BUSY)
        assert not bench.watching
        assert bench.guard.status.state in (State.CAMERA_BUSY, State.COUNTDOWN)
        bench.show(29.9, pictures=False)
        assert not bench.watching
        bench.show(0.2, pictures=False)
    assert bench.times(Act.LOCK) == at(1803)


def test_opening_the_camera_does_not_stop_a_countdown():
    assert Bench().show(5, OWNER).show(6).tell(CameraFault.BUSY).show(3).times(Act.LOCK) == at(13)


@pytest.mark.parametrize("seen", [{"faces": (OWNER,)}, {"faces": (), "seated": True}])
def test_a_typing_owner_has_the_camera_and_is_not_locked_out(seen):
    bench = Bench().show(1, OWNER).show(280, *seen["faces"], seated=seen.get("seated", False), typing=True)
    assert not bench.times(Act.WARN)
    assert bench.camera_s < 0.05 * bench.t


def test_watching_resumes_after_eight_quiet_seconds():
    bench = Bench().show(1, OWNER).show(5, OWNER, typing=True).show(10, OWNER)
    assert bench.times(Act.CAMERA_OFF) == at(1)
    assert bench.times(Act.CAMERA_ON) == at(0, 14)


@pytest.mark.parametrize("there", [(STRANGER,), (face(MatchLevel.UNCERTAIN),), ()])
def test_typing_does_not_keep_the_desk_open_for_anyone_else(there):
    bench = Bench().show(1, OWNER).show(0, OWNER, typing=True).show(40, *there, typing=True)
    assert 30 < bench.times(Act.LOCK)[0] - 1 <= 36


def test_typing_behind_a_photo_ends_too():
    bench = Bench().show(1, OWNER).show(500, PHOTO, typing=True)
    assert bench.reasons(Act.LOCK) == [Reason.NO_LIFE]


def test_always_watch_ignores_typing():
    assert not Bench(always_watch=True).show(60, OWNER, typing=True).times(Act.CAMERA_OFF)


def test_where_input_cannot_be_read_it_watches_in_bursts():
    bench = Bench()
    bench.input_at = None
    assert bench.show(100, OWNER).camera_s < 10
    assert bench.show(16).reasons(Act.LOCK) == [Reason.ABSENT]


@pytest.mark.parametrize(("ask", "act"), [(Ask.PAUSE, Act.PAUSE), (Ask.QUIT, Act.QUIT)])
def test_pause_and_quit_take_a_look_first(ask, act):
    assert Bench().show(1, OWNER).tell(Request(ask)).show(1, OWNER).times(act)
    refused = Bench().show(1, OWNER).tell(Request(ask)).show(4, face(MatchLevel.UNCERTAIN))
    assert (refused.times(act), refused.reasons(Act.LOCK)) == ([], [Reason.OWNER_NOT_SEEN])
    assert refused.password().tell(Request(ask)).times(act)


def test_asking_again_while_it_locks_is_refused_too():
    bench = Bench(obeys=False).show(1, OWNER).tell(Request(Ask.PAUSE)).show(4).tell(Request(Ask.PAUSE))
    assert (bench.times(Act.PAUSE), bench.guard.status.state) == ([], State.LOCKING)


@pytest.mark.parametrize(("ask", "act"), [(Ask.PAUSE, Act.PAUSE), (Ask.QUIT, Act.QUIT)])
def test_after_a_failed_lock_it_still_takes_the_owner_unless_there_is_no_locker(ask, act):
    """An open menu is enough to make a lock fail."""

    def granted(sighting, has_locker):
        bench = Bench(obeys=False).show(1, OWNER).show(3, STRANGER).tell(Failure.LOCK)
        bench.guard.has_locker = has_locker
        return bool(bench.tell(Request(ask)).show(1, sighting).times(act))

    assert not granted(STRANGER, has_locker=True)
    assert granted(OWNER, has_locker=True)
    assert granted(STRANGER, has_locker=False)


def test_nobody_pauses_it_from_another_session():
    bench = Bench().show(1, OWNER).tell(SessionEvent.INACTIVE).tell(Request(Ask.PAUSE))
    assert bench.times(Act.LOCK) and not bench.times(Act.PAUSE)


def test_locked_while_paused_it_says_that_the_password_is_needed():
    bench = Bench().tell(Request(Ask.PAUSE)).show(1, OWNER).tell(LockState.LOCKED)
    assert (bench.guard.status.state, bench.watching) == (State.PASSWORD_NEEDED, False)


def test_a_pause_ends_by_itself():
    bench = Bench().tell(Request(Ask.PAUSE, 60)).show(1, OWNER).show(80)
    assert bench.times(Act.RESUME) == at(60)
    assert bench.times(Act.LOCK) == at(68)


def test_sleep_locks_and_lets_go_of_the_camera():
    bench = Bench().show(1, OWNER).tell(SessionEvent.SLEEPING)
    assert bench.reasons(Act.LOCK) == [Reason.SLEEP]
    assert not bench.watching
    assert bench.skip(600).tell(SessionEvent.AWAKE).perform().times(Act.UNLOCK)


def test_a_failed_lock_is_shown_and_retried_until_the_owner_is_back():
    bench = Bench(obeys=False).show(1, OWNER).show(9).tell(Failure.LOCK)
    assert bench.guard.status.state is State.LOCK_FAILED
    assert len(bench.show(4).times(Act.LOCK)) == 2
    assert len(bench.tell(Failure.LOCK).show(30, OWNER).times(Act.LOCK)) == 2
    assert bench.guard.status.state is State.GUARDING


def test_a_locker_that_dies_is_no_password():
    bench = Bench(locked=True, obeys=False).tell(LockState.UNKNOWN).tell(LockState.UNLOCKED)
    assert bench.reasons(Act.LOCK) == [Reason.LOCKER_LOST]
    assert not bench.times(Act.PASSWORD)


def test_verify_needs_a_live_confirmed_face():
    def verified(sighting):
        return bool(Bench().tell(Request(Ask.VERIFY)).show(13, sighting).times(Act.VERIFIED))

    assert verified(OWNER)
    assert not verified(PHOTO)
    assert not verified(face(MatchLevel.WEAK_MATCH, blinked=True))
