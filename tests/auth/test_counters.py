import time

import pytest

from bananalock import clock
from bananalock.auth import counters
from bananalock.auth.counters import Counters
from bananalock.reasons import Reason

DAY_S = 24 * 3600


def test_they_outlast_a_restart(home):
    counters.save(home, Counters(clock.now() - DAY_S, failures=3, doubts=2, password_asked=True))
    loaded = counters.load(home)
    assert (loaded.failures, loaded.doubts, loaded.password_asked) == (3, 2, True)
    assert clock.now() - loaded.password_at == pytest.approx(DAY_S, abs=60)


@pytest.mark.parametrize(("wall_s", "clock_s"), [(-10 * DAY_S, 3 * DAY_S), (3 * DAY_S, -1000)])
def test_neither_a_clock_set_back_nor_a_reboot_puts_off_the_password(home, monkeypatch, wall_s, clock_s):
    counters.note_enrolment(home, first=True)
    wall, now = time.time() + wall_s, clock.now() + clock_s
    monkeypatch.setattr(time, "time", lambda: wall)
    monkeypatch.setattr(clock, "now", lambda: now)
    assert counters.load(home).password_needed(now) is Reason.PASSWORD_DUE


@pytest.mark.parametrize("content", [None, b"", b"[]", b'{"format": 2}', b"\xff"])
def test_a_missing_or_damaged_file_asks_for_the_password(home, content):
    if content is not None:
        home.data.mkdir()
        home.counters.write_bytes(content)
    assert counters.load(home).password_needed(clock.now()) is Reason.PASSWORD_DUE


def test_enrolling_another_look_forgives_no_failures(home):
    counters.save(home, Counters(failures=4))
    counters.note_enrolment(home, first=False)
    assert counters.load(home).failures == 4
