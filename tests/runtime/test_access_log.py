import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from bananalock.home import Home
from bananalock.runtime import access_log
from bananalock.runtime.access_log import AccessLog


@pytest.fixture
def home(tmp_path):
    return Home.at(tmp_path / "home")


def test_entries_come_back_in_order_until_cleared(home):
    log, before = AccessLog(home), time.time()
    assert log.entries() == []
    log.add("lock", "two\nlines")
    log.add("unlock", "gesture", "Zoë")
    entries = AccessLog(home).entries()
    assert [(entry.event, entry.reason, entry.person) for entry in entries] == [
        ("lock", "two\nlines", None),
        ("unlock", "gesture", "Zoë"),
    ]
    assert before - 1 < entries[0].time <= entries[1].time
    assert home.log.stat().st_mode & 0o077 == 0
    log.clear()
    assert (log.entries(), home.log.exists()) == ([], False)


def test_the_oldest_entries_make_room(home, monkeypatch):
    monkeypatch.setattr(access_log, "KEPT_BYTES", 1000)
    log = AccessLog(home)
    for number in range(30):
        log.add("lock", str(number))
    kept = [int(entry.reason) for entry in log.entries()]
    assert len(kept) > 10
    assert kept == list(range(30 - len(kept), 30))
    log.add("lock", "x" * 5000)
    assert log.entries()[-1].reason.startswith("x")
    assert home.log.stat().st_size <= 1000


@pytest.mark.parametrize(
    "rubble",
    [b'{"time": 1, "ev', b"\0\xff\0", b"[]\n", b'{"time": NaN, "event": "", "reason": "", "person": null}\n'],
)
def test_a_torn_line_hides_nothing_else(home, rubble):
    log = AccessLog(home)
    log.add("lock", "before")
    home.log.write_bytes(home.log.read_bytes() + rubble)
    log.add("lock", "after")
    assert [entry.reason for entry in log.entries()] == ["before", "after"]


def test_writers_at_the_same_time_lose_nothing(home):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: AccessLog(home).add("lock", str(number)), range(40)))
    assert sorted(int(entry.reason) for entry in AccessLog(home).entries()) == list(range(40))
