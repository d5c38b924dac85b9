from dataclasses import replace

import pytest

from bananalock.auth.people import Role
from bananalock.camera.devices import Device
from bananalock.desktop.protocols import LockerReport, SessionEvent
from bananalock.perception.measurements import MatchLevel, Observation, Place, SeatState
from bananalock.perception.steps import Step
from bananalock.reasons import Reason
from bananalock.session.events import Act, Ask, Request
from bananalock.session.status import State
from bananalock.settings.schema import UnlockMode
from tests.session.bench import ANN, OWNER, PHOTO, STRANGER, Bench, face

EYES, MOUTH, LEFT, RIGHT = Step
TALKING = face(blinked=True, lips_moved=True)
HOUR_S = 3600


def unlocks(bench):
    return len(bench.times(Act.UNLOCK))


def test_the_gesture_unlocks():
    assert unlocks(Bench(locked=True).perform()) == 1


@pytest.mark.parametrize("level", [level for level in MatchLevel if level is not MatchLevel.STRONG_MATCH])
def test_only_a_strong_match_unlocks(level):
    assert not unlocks(Bench(locked=True).perform(level=level))


def test_an_accomplice_cannot_perform_for_a_photo():
    bench = Bench(locked=True).perform((EYES, MOUTH), PHOTO, level=MatchLevel.STRANGER, track=2)
    assert (unlocks(bench), bench.reasons(Act.REFUSE)) == (0, [Reason.STRANGER])


def test_steps_far_apart_or_on_two_tracks_are_no_gesture():
    assert not unlocks(Bench(locked=True).perform([EYES]).show(2, PHOTO).perform([MOUTH]))
    assert not unlocks(Bench(locked=True).perform([EYES]).perform([MOUTH], track=2))


def test_a_step_during_which_nobody_checked_the_face_does_not_count():
    assert not unlocks(Bench(locked=True).perform(checked=False))


def test_a_stale_picture_completes_nothing():
    bench = Bench(locked=True).perform([EYES]).show(0.5, face(holding=frozenset({MOUTH})))
    bench.t += 0.6
    assert not unlocks(bench.tell(Observation(bench.t - 0.6, (face(step=MOUTH),))))


def test_a_private_gesture_replaces_the_default():
    private = [replace(ANN, gesture=(LEFT, EYES, RIGHT))]
    assert not unlocks(Bench(locked=True, people=private).perform())
    assert unlocks(Bench(locked=True, people=private).perform((LEFT, EYES, RIGHT)))


def test_a_private_gesture_inside_a_longer_sequence_does_not_count():
    bench = Bench(locked=True, people=[replace(ANN, gesture=(LEFT, RIGHT))]).perform(
        (EYES, LEFT, RIGHT, MOUTH)
    )
    assert (unlocks(bench), len(bench.times(Act.REFUSE))) == (0, 2)


def test_a_smile_just_before_the_default_gesture_does_not_spoil_it():
    assert unlocks(Bench(locked=True).perform((MOUTH, EYES, MOUTH)))


def test_talking_and_looking_round_are_not_attempts():
    bench = Bench(locked=True).perform([MOUTH] * 8).show(3).perform([LEFT, RIGHT] * 4).show(30, TALKING)
    assert not bench.times(Act.REFUSE)


@pytest.mark.parametrize(
    ("attempt", "allowed"),
    [
        ({"steps": (MOUTH, EYES)}, 5),
        ({"level": MatchLevel.STRANGER}, 5),
        ({"level": MatchLevel.UNCERTAIN}, 15),
    ],
)
def test_failed_attempts_end_in_the_password(attempt, allowed):
    def after(failures):
        bench = Bench(locked=True)
        for _ in range(failures):
            bench.perform(**attempt).show(2)
        return bench.perform()

    assert unlocks(after(allowed - 1))
    bench = after(allowed)
    assert (unlocks(bench), bench.guard.status.reason) == (0, Reason.TOO_MANY_ATTEMPTS)
    assert unlocks(bench.password().tell(Request(Ask.LOCK)).perform())


def test_the_password_is_needed_after_four_hours_locked():
    assert not unlocks(Bench(locked=True).skip(4 * HOUR_S).perform())


def test_face_unlocks_do_not_put_off_the_password_every_two_days():
    bench = Bench().tell(Request(Ask.PAUSE, 47 * HOUR_S)).show(1, OWNER).skip(47 * HOUR_S)
    assert unlocks(bench.tell(Request(Ask.LOCK)).perform()) == 1
    assert unlocks(bench.tell(Request(Ask.LOCK)).skip(HOUR_S).show(1, typing=True).perform()) == 1
    assert bench.guard.status.reason is Reason.PASSWORD_DUE


def test_lock_until_password_and_starting_locked_and_lock_only():
    assert not unlocks(Bench().tell(Request(Ask.LOCK_UNTIL_PASSWORD)).perform())
    bench = Bench()
    bench.guard.start_locked(Reason.STARTED_LOCKED)
    assert not unlocks(bench.perform())
    bench = Bench(locked=True, unlock_mode=UnlockMode.OFF).perform()
    assert (unlocks(bench), bench.watching, bench.guard.status.state) == (0, False, State.PASSWORD_NEEDED)


def test_hands_free_needs_both_a_blink_and_lips():
    def after(sighting):
        return unlocks(Bench(locked=True, unlock_mode=UnlockMode.HANDS_FREE).show(3, sighting))

    assert (after(TALKING), after(face(blinked=True)), after(face(lips_moved=True))) == (1, 0, 0)


def test_hands_free_waits_for_the_owner_to_leave_after_a_manual_lock():
    bench = Bench(unlock_mode=UnlockMode.HANDS_FREE).show(1, OWNER).tell(LockerReport.LOCKED)
    assert not unlocks(bench.show(20, TALKING).show(20, seat=SeatState.OCCUPIED).show(5, TALKING))
    assert unlocks(bench.show(3).show(1, TALKING))


def test_someone_who_only_keeps_the_desk_open_cannot_unlock():
    bench = Bench(people=[replace(ANN, role=Role.PRESENCE)]).show(60, OWNER)
    assert not bench.times(Act.LOCK)
    assert not unlocks(bench.show(10).perform())


def test_someone_enrolled_from_files_is_tied_to_the_first_camera_that_knows_them_unlocked():
    ours, theirs = (Device(name, name, "", infrared=False) for name in ("usb:1:1", "usb:2:2"))
    bench = Bench(locked=True)
    bench.camera = ours
    assert not unlocks(bench.perform())
    assert bench.password().show(1, OWNER).times(Act.TIE_CAMERA)
    bench.show(10).camera = theirs
    assert not unlocks(bench.perform())
    bench.camera = ours
    assert unlocks(bench.show(2).perform())


def test_sleep_drops_a_gesture_under_way():
    bench = Bench(locked=True).perform([EYES]).tell(SessionEvent.SLEEPING).tell(SessionEvent.AWAKE)
    assert not unlocks(bench.perform([MOUTH]))


@pytest.mark.parametrize("event", [SessionEvent.SLEEPING, Request(Ask.LOCK)])
def test_an_unlock_overtaken_by_a_reason_to_lock_is_undone(event):
    bench = Bench(locked=True, obeys=False).perform().tell(event).tell(LockerReport.UNLOCKED)
    assert bench.times(Act.LOCK)


def test_the_camera_rests_while_nobody_comes_and_wakes_on_input():
    bench = Bench(locked=True).show(700)
    assert bench.times(Act.CAMERA_OFF) == [600]
    assert unlocks(bench.show(0, typing=True).perform())


def test_a_near_miss_is_learned_only_if_that_face_alone_then_types_the_password():
    near = face(MatchLevel.WEAK_MATCH)

    def learned(*then, seconds=3, **settings):
        bench = Bench(locked=True, **settings).perform(level=MatchLevel.WEAK_MATCH)
        return bool(bench.show(seconds, *then).password().times(Act.LEARN))

    assert learned(near)
    assert not learned(near, learn_looks=False)
    assert not learned(near, seconds=60)
    assert not learned(near, STRANGER)
    assert not learned(face(track=3))
    assert not learned(seconds=10)
    assert not Bench(locked=True).show(5, near).password().times(Act.LEARN)


@pytest.mark.parametrize(("level", "allowed"), [(MatchLevel.STRANGER, 5), (MatchLevel.WEAK_MATCH, 15)])
def test_hands_free_attempts_end_in_the_password(level, allowed):
    def after(attempts):
        bench = Bench(locked=True, unlock_mode=UnlockMode.HANDS_FREE)
        return bench.show(10 * attempts - 1, face(level, track=2, blinked=True, lips_moved=True)).show(
            1, TALKING
        )

    assert unlocks(after(allowed - 1))
    assert after(allowed).guard.status.reason is Reason.TOO_MANY_ATTEMPTS


def test_too_few_frames_is_a_refusal_with_its_reason_and_no_attempt():
    bench = Bench(locked=True).perform(too_few_frames=True)
    assert (unlocks(bench), bench.reasons(Act.REFUSE)) == (0, [Reason.TOO_FEW_FRAMES])
    assert bench.guard.authenticator.counters.failures == bench.guard.authenticator.counters.doubts == 0


def test_a_portrait_does_not_keep_the_camera_on_all_night():
    assert Bench(locked=True).show(700, face(place=Place.SCENERY, animate=False)).times(Act.CAMERA_OFF) == [
        600
    ]


def test_hands_free_works_after_a_sleep_whose_lock_was_the_desktops_own():
    bench = Bench(unlock_mode=UnlockMode.HANDS_FREE).show(1, OWNER).tell(LockerReport.LOCKED)
    assert unlocks(bench.tell(SessionEvent.SLEEPING).tell(SessionEvent.AWAKE).show(2, TALKING))
