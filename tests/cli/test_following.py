"""`log --since`, `log --follow` and `status --watch`."""

import json
import queue
import signal
import time
from contextlib import closing
from datetime import date, datetime, timedelta

import pytest

from bananalock.cli.running import NOT_RUNNING
from bananalock.runtime import access_log
from bananalock.runtime.access_log import AccessLog
from bananalock.runtime.control.channel import FEED, Server
from tests import lab
from tests.cli.parts import following


@pytest.fixture
def far_from_utc(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "FAR-11")
        time.tzset()
        yield
    time.tzset()


def test_since_takes_local_dates_and_times(run, home, far_from_utc):
    today = date.today()
    yesterday = today - timedelta(1)
    moments = ["2020-01-01 23:59", "2020-01-02 00:00", f"{yesterday} 00:00", f"{yesterday} 23:59", f"{today}"]
    entries = (
        {
            "time": datetime.fromisoformat(moment).timestamp(),
            "event": "lock",
            "reason": moment,
            "person": None,
        }
        for moment in moments
    )
    home.data.mkdir()
    home.log.write_text("\n".join(map(json.dumps, entries)))
    firsts = {"2020-01-02": 1, "2020-01-01T23:59": 0, "2020-01-01 13:00Z": 1, "yesterday": 2, "Today": 4}
    for since, first in firsts.items():
        assert [line["reason"] for line in run("log", "--since", since)[1]] == moments[first:], since


def test_following_gives_each_entry_once_while_old_ones_are_dropped_or_cleared(home, monkeypatch):
    monkeypatch.setattr(access_log, "KEPT_BYTES", 400)
    monkeypatch.setattr(access_log, "FOLLOW_EVERY_S", 0)
    log = AccessLog(home)
    followed = log.follow()
    for batch in ("ab", "cde", "ff", "", "g", "hijk"):
        for reason in batch:
            log.add("lock", reason)
        assert "".join(next(followed).reason for _ in batch) == batch
        if not batch:
            log.clear()


def test_log_follow_prints_at_once_and_ends_quietly_on_ctrl_c(home):
    AccessLog(home).add("lock", "absent")
    with following(home, "log", "--follow") as follow:
        assert follow.line().endswith("absent")
        AccessLog(home).add("unlock", "gesture", "Zoë")
        assert follow.line().endswith("gesture  Zoë")
        follow.process.send_signal(signal.SIGINT)
        assert (follow.process.wait(lab.PATIENCE_S), follow.process.stderr.read()) == (130, b"")


def test_status_watch_outlives_the_app_and_ends_with_its_reader(home):
    senders, stopped = queue.SimpleQueue(), []

    def feed(send):
        senders.put(send)
        return lambda: stopped.append(send)

    with following(home, "status", "--watch") as watch:
        assert watch.line() == "Not running."
        with closing(Server(home, lambda message: {FEED: feed})):
            send = senders.get(timeout=lab.PATIENCE_S)
            send(NOT_RUNNING | {"state": "guarding"})
            send(NOT_RUNNING | {"state": "guarding", "camera_on": True})
            send(NOT_RUNNING | {"state": "paused", "reason": "on-mains"})
            assert watch.line() == "Guarding."
            assert watch.line().startswith("Paused. The computer is plugged in")
        assert (watch.line(), stopped) == ("Not running.", [send])
        watch.process.stdout.close()
        assert (watch.process.wait(lab.PATIENCE_S), watch.process.stderr.read()) == (0, b"")
