"""What a locked desk says to the person at it, and to the owner afterwards."""

from dataclasses import replace

import pytest

from bananalock.auth.counters import MAX_FAILURES, Counters
from bananalock.auth.people import Role
from bananalock.desktop.protocols import LockerReport, Sound
from bananalock.perception.measurements import MatchLevel, Place
from bananalock.perception.steps import DEFAULT_GESTURE, Step
from bananalock.reasons import Reason
from bananalock.session.events import Act, Ask, AwayReport, CameraEvent, WrongPassword
from bananalock.settings.schema import UnlockMode
from tests.session.bench import ANN, OWNER, STRANGER, Bench, face

WRONG = DEFAULT_GESTURE[::-1]
PRIVATE = (Step.TURN_LEFT, Step.EYES_SHUT, Step.TURN_RIGHT)
SOMEONE_ELSE = {"level": MatchLevel.STRANGER, "track": 2}


def sounds(bench):
    return [decision.sound for _, decision in bench.log if decision.act is Act.CUE and decision.sound]


def reports(bench):
    return [decision.report for _, decision in bench.log if decision.act is Act.REPORT]


def test_the_owner_is_greeted_and_each_step_sounds_while_it_is_still_held():
    bench = Bench(locked=True).perform()
    assert sounds(bench) == [Sound.SEEN, Sound.STEP, Sound.STEP]
    assert bench.times(Act.CUE)[-1] < bench.times(Act.UNLOCK)[0]


def test_the_owner_is_greeted_once_for_each_arrival():
    bench = Bench(locked=True).show(60, OWNER).show(3).show(5, OWNER).show(30).show(5, OWNER)
    assert sounds(bench) == [Sound.SEEN] * 2


def test_someone_who_locks_the_desk_is_not_greeted_until_they_come_back():
    bench = Bench().show(2, OWNER).ask(Ask.LOCK).show(20, OWNER)
    assert sounds(bench) == []
    assert sounds(bench.show(30).show(1, OWNER)) == [Sound.SEEN]


@pytest.mark.parametrize(
    "other",
    [
        STRANGER,
        face(MatchLevel.WEAK_MATCH),
        face(place=Place.SCENERY, animate=False),
        face(animate=False),
        replace(OWNER, live=False),
        face(person="Guest"),
    ],
)
def test_nobody_who_could_not_unlock_is_greeted(other):
    people = ANN, replace(ANN, name="Guest", role=Role.PRESENCE)
    assert sounds(Bench(locked=True, people=people).show(5, other)) == []


def test_a_wrong_gesture_and_a_stranger_are_refused_aloud():
    assert sounds(Bench(locked=True).perform(WRONG))[-1] is Sound.REFUSED
    assert sounds(Bench(locked=True).perform(**SOMEONE_ELSE)) == [Sound.REFUSED]


def test_a_private_gestures_right_and_wrong_steps_sound_alike():
    def heard(steps):
        bench = Bench(locked=True, people=[replace(ANN, gesture=PRIVATE)]).perform(steps)
        return [(t, decision) for t, decision in bench.log if decision.act is Act.CUE][: 1 + len(steps)]

    assert heard(PRIVATE) == heard((Step.MOUTH_OPEN, Step.TURN_RIGHT, Step.EYES_SHUT))


def test_the_last_attempt_asks_for_the_password():
    bench = Bench(locked=True)
    for _ in range(MAX_FAILURES):
        bench.perform(**SOMEONE_ELSE)
    assert sounds(bench) == [Sound.REFUSED] * (MAX_FAILURES - 1) + [Sound.PASSWORD]


def test_a_password_that_falls_due_in_an_empty_room_sounds_at_the_first_key():
    bench = Bench(locked=True).skip(5 * 3600)
    assert bench.reasons(Act.CUE) == [Reason.LOCKED_TOO_LONG] and sounds(bench) == []
    assert sounds(bench.show(20, typing=True)) == [Sound.PASSWORD]


def test_with_face_unlock_off_the_lock_screen_is_silent_and_nothing_is_explained():
    bench = Bench(locked=True, unlock_mode=UnlockMode.OFF).show(30).show(2, OWNER, typing=True).password()
    assert bench.reasons(Act.CUE) == bench.reasons(Act.WHY_PASSWORD) == []


@pytest.mark.parametrize(
    ("before", "why"),
    [
        (lambda bench: bench.perform(WRONG).show(3), Reason.WRONG_GESTURE),
        (lambda bench: bench.perform(WRONG).show(60), Reason.NO_FACE),
        (lambda bench: bench.show(3, OWNER).show(3), Reason.NO_GESTURE),
        (lambda bench: bench.show(3, face(MatchLevel.WEAK_MATCH)), Reason.UNCERTAIN),
        (lambda bench: bench.show(3, replace(OWNER, live=False)), Reason.FAKE),
        (lambda bench: bench.show(3, dark=True), Reason.TOO_DARK),
        (lambda bench: bench.show(3, pictures=False), Reason.NO_PICTURE),
        (lambda bench: bench.tell(CameraEvent.BUSY), Reason.CAMERA_BUSY),
        (lambda bench: bench.skip(5 * 3600), Reason.LOCKED_TOO_LONG),
    ],
)
def test_after_the_password_it_says_why_the_face_did_not_unlock(before, why):
    assert before(Bench(locked=True)).password().reasons(Act.WHY_PASSWORD) == [why]


def test_a_password_that_was_asked_for_needs_no_explanation():
    assert Bench().ask(Ask.LOCK_UNTIL_PASSWORD).show(5).password().reasons(Act.WHY_PASSWORD) == []


def test_a_stranger_who_sat_down_is_logged_once_and_reported_on_return():
    bench = Bench(locked=True).show(40, STRANGER).perform(**SOMEONE_ELSE).tell(WrongPassword())
    assert bench.reasons(Act.VISITOR) == [Reason.STRANGER] and len(bench.times(Act.WRONG_PASSWORD)) == 1
    assert reports(bench.show(100).password()) == [AwayReport(1, 1, 1)]


def test_a_stranger_who_left_just_before_the_owner_came_is_reported():
    assert reports(Bench(locked=True).show(5, STRANGER).show(4).perform()) == [AwayReport(visitors=1)]


def test_the_stranger_who_caused_the_lock_is_reported():
    bench = Bench().show(12, OWNER).show(2.5, STRANGER).show(100).perform()
    assert reports(bench) == [AwayReport(visitors=1)]


def test_wrong_passwords_are_reported_with_the_camera_off():
    bench = Bench(locked=True, counters=Counters()).tell(WrongPassword()).skip(5).tell(WrongPassword())
    assert reports(bench.skip(600).password()) == [AwayReport(wrong_passwords=2)]


def test_a_visit_that_ends_in_an_unexplained_unlock_is_reported():
    assert reports(Bench(locked=True).show(5, STRANGER).tell(LockerReport.DISMISSED)) == [AwayReport(1)]


@pytest.mark.parametrize(
    "before",
    [
        lambda bench: bench.perform(WRONG).show(300),
        lambda bench: bench.perform(level=MatchLevel.WEAK_MATCH).show(300),
        lambda bench: bench.show(2, OWNER).show(4).tell(WrongPassword()).show(300),
        lambda bench: bench.tell(WrongPassword()).show(40).tell(WrongPassword()).show(40),
        lambda bench: bench.show(90, STRANGER).perform(**SOMEONE_ELSE).show(8),
        lambda bench: bench.show(5, STRANGER).show(1, OWNER).show(300),
        lambda bench: (
            bench.show(4, face(MatchLevel.STRANGER)).show(4, face(MatchLevel.UNCERTAIN)).show(1, OWNER)
        ),
        lambda bench: bench.show(1, STRANGER).show(300),
        lambda bench: bench.show(30, face(MatchLevel.STRANGER, place=Place.BACKGROUND)).show(300),
    ],
    ids=["gesture", "weak", "typo", "typos", "bad light", "scarf", "mask", "passer-by", "next desk"],
)
def test_the_owners_own_failures_and_passers_by_are_not_reported(before):
    assert reports(before(Bench(locked=True)).password()) == []
