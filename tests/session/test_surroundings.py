"""Films, calls, mains power and trusted networks."""

from dataclasses import replace

import pytest

from bananalock.camera.device import Device
from bananalock.reasons import Reason
from bananalock.session.events import Act, Ask, CameraEvent, CameraOpened, Proof, Surroundings
from bananalock.session.pauses import LONGEST_CALL_S, READING_LASTS_S
from bananalock.session.status import State
from tests.session.bench import OWNER, STRANGER, Bench

WEBCAM = Device("usb:1@1", "Webcam", "/dev/video0", False)
FILM = Surroundings(screen_kept_awake=True)
CALL = Surroundings(camera_in_use=True)
MAINS = Surroundings(on_mains=True)
HOME = Surroundings(networks=frozenset({"Home", "VPN"}))


def during(bench, surroundings, seconds, *faces, **options):
    for _ in range(seconds // 5):
        bench.tell(surroundings).show(5, *faces, **options)
    return bench


def seated(**settings):
    return Bench(**settings).show(15, OWNER)


@pytest.mark.parametrize("clicker", [False, True])
def test_during_a_film_absence_locks_after_two_minutes_with_a_discreet_countdown(clicker):
    bench = during(seated(always_watch=clicker), FILM, 115, typing=clicker)
    assert (bench.guard.status.state, bench.guard.status.discreet) == (State.COUNTDOWN, True)
    assert bench.times(Act.WARN) == [pytest.approx(15 + 110, abs=0.3)]
    assert during(bench, FILM, 10).times(Act.LOCK) == [pytest.approx(15 + 120, abs=0.3)]


def test_a_presence_check_that_misses_the_presenter_starts_no_countdown():
    bench = during(seated().show(2, OWNER, typing=True), FILM, 90, typing=True)
    assert bench.guard.film_matters and bench.times(Act.WARN) == []


def test_a_stranger_locks_at_once_during_a_film():
    assert during(seated(), FILM, 5, STRANGER).times(Act.LOCK) == [pytest.approx(17, abs=0.3)]


def test_the_end_of_a_film_brings_the_usual_countdown():
    bench = during(seated(), FILM, 60).tell(Surroundings()).show(10)
    assert bench.times(Act.LOCK) == [pytest.approx(bench.times(Act.WARN)[0] + 3, abs=0.2)]


def test_a_reading_that_is_not_renewed_stops_counting():
    assert seated().tell(FILM).show(30).times(Act.LOCK) == [pytest.approx(15 + READING_LASTS_S + 3, abs=0.3)]


def test_leaving_a_shared_call_locks_in_the_usual_time_though_it_keeps_the_screen_awake():
    bench = seated().tell(CameraOpened(WEBCAM, 0.1, shared=True))
    assert during(bench, FILM, 10).times(Act.LOCK) == [pytest.approx(15 + 8, abs=0.3)]


def test_so_does_leaving_a_call_that_began_after_we_had_opened_the_camera():
    bench = during(seated(), FILM, 5)
    assert bench.guard.call_matters
    assert during(bench, replace(FILM, camera_in_use=True), 5).reasons(Act.LOCK) == [Reason.ABSENT]


def test_leaving_as_a_shared_call_ends_is_noticed_once_the_device_is_free():
    bench = seated().tell(CameraOpened(WEBCAM, 0.1, shared=True)).tell(CameraEvent.BUSY).show(20)
    assert bench.times(Act.LOCK) == [pytest.approx(15 + 6 + 8, abs=0.3)]


def paused_for_call():
    return seated().ask(Ask.PAUSE, proof=Proof.PASSWORD, for_call=True)


@pytest.mark.parametrize("going_on", [FILM, CALL])
def test_a_pause_lasts_until_the_call_or_film_ends(going_on):
    bench = during(during(paused_for_call(), Surroundings(), 30), going_on, 900)
    assert (bench.guard.status.state, bench.guard.status.reason) == (State.PAUSED, Reason.CALL_OR_FILM)
    ended = bench.t
    assert ended < during(bench, Surroundings(), 40).times(Act.LOCK)[0] <= ended + 30


def test_that_pause_ends_if_nothing_starts_and_if_it_never_stops():
    assert paused_for_call().show(70).times(Act.RESUME) == [pytest.approx(15 + 60, abs=0.2)]
    bench = paused_for_call()
    while bench.t < LONGEST_CALL_S + 30:
        bench.skip(5).tell(CALL)
    assert bench.times(Act.RESUME) == [pytest.approx(15 + LONGEST_CALL_S, abs=5)]


def test_a_film_does_not_lengthen_an_ordinary_pause():
    bench = paused_for_call().ask(Ask.PAUSE, 30.0, Proof.PASSWORD)
    assert during(bench, FILM, 60, OWNER).times(Act.RESUME) == [pytest.approx(45, abs=0.2)]


@pytest.mark.parametrize("surroundings", [MAINS, HOME])
def test_by_default_it_guards_everywhere(surroundings):
    assert during(seated(), surroundings, 10).reasons(Act.LOCK) == [Reason.ABSENT]


@pytest.mark.parametrize(
    ("settings", "safe", "reason"),
    [
        ({"battery_only": True}, MAINS, Reason.ON_MAINS),
        ({"trusted_networks": ("Office", "Home")}, HOME, Reason.TRUSTED_NETWORK),
    ],
)
def test_where_the_settings_say_not_to_guard_the_camera_is_off_and_a_face_still_unlocks(
    settings, safe, reason
):
    bench = during(seated(**settings), safe, 900)
    assert (bench.guard.status.state, bench.guard.status.reason) == (State.PAUSED, reason)
    assert not bench.watching and bench.times(Act.LOCK) == []
    assert bench.ask(Ask.LOCK).perform().reasons(Act.UNLOCK) == [Reason.GESTURE]
    elsewhere = Surroundings(networks=frozenset({"Cafe"}))
    assert during(bench, elsewhere, 10).reasons(Act.LOCK) == [Reason.ASKED, Reason.ABSENT]


def test_it_guards_again_when_the_power_can_no_longer_be_read():
    assert seated(battery_only=True).tell(MAINS).show(30).reasons(Act.LOCK) == [Reason.ABSENT]
