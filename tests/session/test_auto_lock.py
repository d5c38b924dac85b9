from dataclasses import replace

import pytest
from pytest import approx

from bananalock.desktop.protocols import LockerReport
from bananalock.perception.measurements import MatchLevel, Place, SeatState
from bananalock.reasons import Reason
from bananalock.session.events import Act, Ask, CameraEvent, Proof, Request
from bananalock.session.status import State
from tests.session.bench import ANN, FRAME_S, OWNER, PHOTO, STRANGER, Bench, face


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


def test_a_rename_does_not_blind_the_guard():
    bench = Bench().show(5, OWNER).show(1, STRANGER)
    bench.guard.set_people([replace(ANN, name="Annie")])
    assert bench.show(5, STRANGER).times(Act.LOCK) == at(7)


def test_a_turned_head_holds_the_desk_for_two_minutes():
    bench = Bench().show(5, OWNER).show(130, seat=SeatState.OCCUPIED)
    assert bench.times(Act.LOCK) == at(128)
    assert bench.reasons(Act.LOCK) == [Reason.UNRECOGNISED]


def test_a_stranger_in_the_owners_place_locks_at_once():
    bench = Bench().show(5, OWNER).show(3, STRANGER)
    assert (bench.times(Act.LOCK), bench.reasons(Act.LOCK)) == (at(7), [Reason.STRANGER])


@pytest.mark.parametrize("other", [face(MatchLevel.UNCERTAIN), replace(STRANGER, place=Place.BACKGROUND)])
def test_an_uncertain_or_distant_face_is_only_absence(other):
    assert Bench().show(5, OWNER).show(10, other).reasons(Act.LOCK) == [Reason.ABSENT]


def test_a_stranger_beside_the_owners_turned_head_does_not_lock():
    assert not Bench().show(5, OWNER).show(30, STRANGER, seat=SeatState.OCCUPIED).times(Act.LOCK)


def test_an_onlooker_brings_a_rare_notice_and_a_poster_none():
    behind = replace(STRANGER, place=Place.BACKGROUND)
    bench = Bench().show(400, OWNER, replace(behind, travelled=True))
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


def test_opening_the_camera_does_not_stop_a_countdown():
    assert Bench().show(5, OWNER).show(6).tell(CameraEvent.BUSY).show(3).times(Act.LOCK) == at(13)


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


def test_locked_while_paused_it_says_that_the_password_is_needed():
    bench = Bench().tell(Request(Ask.PAUSE)).show(1, OWNER).tell(LockerReport.LOCKED)
    assert (bench.guard.status.state, bench.watching) == (State.PASSWORD_NEEDED, False)


def test_a_pause_ends_by_itself():
    bench = Bench().tell(Request(Ask.PAUSE, 60)).show(1, OWNER).show(80)
    assert bench.times(Act.RESUME) == at(60)
    assert bench.times(Act.LOCK) == at(68)


PORTRAIT = face(track=3, place=Place.SCENERY, animate=False)
HIDDEN = {"seat": SeatState.OCCUPIED}


@pytest.mark.parametrize("picture", [PORTRAIT, face(track=3, place=Place.BACKGROUND)])
def test_a_portrait_keeps_nothing_open_and_hides_no_stranger(picture):
    assert Bench().show(5, OWNER, picture).show(10, picture).times(Act.LOCK) == at(13)
    assert Bench().show(5, OWNER, picture).show(10, STRANGER, picture).times(Act.LOCK) == at(7)


@pytest.mark.parametrize("comer", [STRANGER, face(MatchLevel.UNCERTAIN)])
def test_someone_who_arrives_before_the_owner_is_locked_out_even_while_typing(comer):
    assert 15 < Bench().show(15).show(15, comer, typing=True).times(Act.LOCK)[0] < 24
    assert Bench().show(15, typing=True).show(45, comer, typing=True).times(Act.LOCK)


@pytest.mark.parametrize("level", [MatchLevel.STRANGER, MatchLevel.UNCERTAIN])
def test_an_unrecognised_face_just_after_a_login_keeps_the_desk_open_until_the_next_lock(level):
    in_bad_light = face(level, blinked=True)
    bench = Bench().show(8, typing=True).show(400, in_bad_light)
    assert (bench.guard.status.state, bench.guard.status.reason) == (State.GUARDING, Reason.LOGIN_FACE)
    assert not bench.times(Act.LOCK)
    assert bench.show(3, STRANGER).reasons(Act.LOCK) == [Reason.STRANGER]
    assert bench.guard.login_face is None
    assert len(bench.password().show(60, in_bad_light).times(Act.LOCK)) == 1


def test_nobody_is_taken_for_the_login_face_once_the_owner_was_seen_or_after_a_face_unlock():
    assert Bench().show(1, OWNER).show(3, STRANGER).reasons(Act.LOCK) == [Reason.STRANGER]
    assert Bench(locked=True).perform().show(3, STRANGER).reasons(Act.LOCK) == [Reason.STRANGER]
    visitor_first = Bench().show(1, STRANGER).show(2, STRANGER, OWNER).show(3, STRANGER)
    assert visitor_first.reasons(Act.LOCK) == [Reason.STRANGER]


def test_a_poster_is_not_the_login_face():
    bench = Bench().show(4, STRANGER).show(1, replace(STRANGER, place=Place.SCENERY))
    assert bench.guard.login_face is None
    assert bench.show(1, face(MatchLevel.UNCERTAIN, track=5)).guard.login_face.track == 5


def test_a_blind_desk_says_why_and_locks_after_two_idle_minutes():
    bench = Bench().show(121, dark=True).show(1, typing=True, dark=True)
    assert (bench.guard.status.state, bench.guard.status.reason) == (State.BLIND, Reason.TOO_DARK)
    assert bench.reasons(Act.WARN_OVER) == [Reason.INPUT]
    assert bench.show(130).times(Act.LOCK) == at(245)


def test_faces_that_cannot_be_read_leave_no_desk_open():
    bench = Bench(people=())
    bench.guard.set_people((), unreadable=True)
    assert bench.tell(None).guard.status.state is State.FAULT
    assert bench.show(130).times(Act.LOCK) == at(123)


def test_faces_that_cannot_be_read_lock_out_nobody_who_types_after_a_dismissed_lock():
    bench = Bench(people=())
    bench.guard.set_people((), unreadable=True)
    assert (
        not bench.tell(LockerReport.LOCKED)
        .tell(LockerReport.DISMISSED)
        .show(300, typing=True)
        .times(Act.WARN)
    )
    assert bench.show(130).times(Act.LOCK) == at(423)


def test_a_pause_ends_the_countdown_even_if_the_faces_cannot_be_read():
    bench = Bench(people=())
    bench.guard.set_people((), unreadable=True)
    assert bench.show(121).guard.status.state is State.COUNTDOWN
    assert bench.ask(Ask.PAUSE, proof=Proof.PASSWORD).guard.status.state is State.FAULT


def in_a_call(bench, seconds, **options):
    for _ in range(round(seconds / FRAME_S)):
        if bench.show(0, pictures=False, **options).watching:
            bench.tell(CameraEvent.BUSY)
    return bench


def test_a_call_gets_a_long_countdown_after_ten_idle_minutes_which_input_ends():
    bench = in_a_call(Bench().show(5, OWNER), 300)
    assert (bench.guard.status.state, bench.watching) == (State.CAMERA_BUSY, False)
    in_a_call(in_a_call(in_a_call(bench, 320), 1, typing=True), 640)
    assert bench.times(Act.WARN) == at(605, 1226)
    assert bench.times(Act.LOCK) == at(1256)


@pytest.mark.parametrize("call_s", [300, 595])
def test_the_end_of_a_call_that_began_before_the_login_leaves_time_to_be_recognised(call_s):
    bench = in_a_call(Bench(), call_s)
    while not bench.watching:
        bench.show(0)
    assert not bench.show(1, face(MatchLevel.UNJUDGED)).show(5, OWNER).times(Act.LOCK)


@pytest.mark.parametrize(("call_s", "warns_at", "locks_at"), [(290, 307.5, 310.5), (595, 600, 630)])
def test_the_end_of_such_a_call_at_an_empty_desk_warns_before_it_locks(call_s, warns_at, locks_at):
    bench = in_a_call(Bench(), call_s).show(60)
    assert bench.times(Act.WARN) + bench.times(Act.LOCK) == approx([warns_at, locks_at], abs=1)


def test_where_input_cannot_be_read_a_call_still_has_a_deadline_that_the_user_can_put_off():
    bench = Bench()
    bench.input_at = None
    assert in_a_call(bench.show(1, OWNER), 610).guard.status.reason is Reason.INPUT_UNREADABLE
    assert in_a_call(bench.ask(Ask.RESUME), 640).times(Act.LOCK) == at(1241)


def test_listing_cameras_costs_three_seconds_and_doing_it_in_a_loop_no_more():
    assert Bench().show(5, OWNER).tell(CameraEvent.OPENED_BY_OTHER).show(20).times(Act.LOCK) == at(16)
    bench = Bench().show(5, OWNER)
    for _ in range(40):
        bench.tell(CameraEvent.OPENED_BY_OTHER).show(0.5)
    assert bench.times(Act.LOCK) == at(16)


def test_a_typing_owner_has_the_camera_and_is_not_locked_out():
    bench = Bench().show(1, OWNER)
    for _ in range(100):
        bench.show(2, OWNER, typing=True).show(4, OWNER)
    assert not bench.times(Act.WARN)
    assert bench.camera_s < 0.05 * bench.t
    assert all(
        on - off >= 10 - FRAME_S
        for off, on in zip(bench.times(Act.CAMERA_OFF), bench.times(Act.CAMERA_ON)[1:], strict=False)
    )


@pytest.mark.parametrize("typed_s", [0.1, 3, 9, 20, 29.5])
def test_swapping_seats_during_a_pause_in_the_typing_is_caught_within_15_seconds(typed_s):
    bench = Bench().show(1, OWNER).show(typed_s, OWNER, typing=True)
    left_at = bench.t
    bench.show(3.1).show(20, STRANGER, typing=True)
    assert bench.times(Act.LOCK)[0] - left_at <= 15


@pytest.mark.parametrize("typing", [False, True])
def test_a_hidden_face_has_two_minutes_whether_or_not_it_types(typing):
    bench = Bench().show(5, OWNER).show(130, typing=typing, **HIDDEN)
    assert (bench.times(Act.WARN), bench.times(Act.LOCK)) == (at(125), at(128))


@pytest.mark.parametrize(("typing", "locks_at"), [(False, 9), (True, 39)])
def test_furniture_in_the_seat_is_plain_absence(typing, locks_at):
    bench = Bench().show(1, OWNER).show(0, OWNER, typing=typing).show(45, typing=typing, seat=SeatState.STILL)
    assert bench.times(Act.LOCK) == at(locks_at + 0.1)


@pytest.mark.parametrize("typing", [False, True])
def test_a_photo_shown_now_and_then_does_not_renew_a_hidden_faces_time(typing):
    bench = Bench().show(5, OWNER)
    for _ in range(10):
        bench.show(1, PHOTO, typing=typing).show(99, typing=typing, **HIDDEN)
    assert bench.times(Act.LOCK)[0] <= 5 + 303.2


def test_a_poster_of_desk_size_does_not_end_the_blindness():
    poster = replace(STRANGER, animate=False)
    bench = Bench().show(4, poster, typing=True).show(100, replace(poster, place=Place.SCENERY), typing=True)
    assert (bench.guard.status.state, bench.times(Act.LOCK)) == (State.BLIND, [])


def test_in_the_dark_a_lock_that_input_ends_starts_no_loop():
    assert len(Bench().show(124).tell(LockerReport.DISMISSED).show(100, typing=True).times(Act.LOCK)) == 1


def test_a_print_or_a_screen_keeps_nothing_open_unless_it_was_there_for_the_password():
    fake = replace(OWNER, live=False, embedding=STRANGER.embedding)
    bench = Bench().show(9, fake)
    assert bench.reasons(Act.LOCK) == [Reason.ABSENT]
    assert bench.password().show(1, fake).guard.login_face.called_fake
    assert len(bench.show(60, replace(fake, match=replace(fake.match, known_real=True))).times(Act.LOCK)) == 1
