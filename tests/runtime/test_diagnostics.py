import getpass
import logging
import os
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

from bananalock.auth.people import Person, Template
from bananalock.camera.device import Device
from bananalock.errors import UserError
from bananalock.perception.measurements import Attention, Match, MatchLevel, Sighting
from bananalock.reasons import Reason
from bananalock.runtime import diagnostics, redaction
from bananalock.runtime.options import Options
from bananalock.session.events import Act, Decision, Surroundings
from bananalock.session.status import State, Status
from tests import lab

log = logging.getLogger("bananalock.example")
EMBEDDING = np.full(128, 0.123456, np.float32)
PHONE = Device("usb:05ac:12a8:SN4711:00:0@1-2", "Quentin's iPhone", "/dev/video2", False)


@pytest.fixture(autouse=True)
def login(monkeypatch):
    monkeypatch.setattr(redaction, "_hidden", frozenset())
    monkeypatch.setenv("LOGNAME", "jdoe")


@pytest.fixture
def recording(home):
    home.data.mkdir()
    return lambda verbose=False: diagnostics.recording(Options(home), verbose=verbose)


def logged(home):
    return "\n".join(diagnostics.recent(home, 10**6))


def test_only_verbose_adds_detail_and_only_warnings_reach_standard_error_without_it(home, recording, capsys):
    for verbose in (False, True):
        with recording(verbose):
            log.debug("detail %s", verbose)
            log.info("news %s", verbose)
            log.warning("trouble %s", verbose)
    log.info("afterwards")
    said = [line.rpartition(": ")[2] for line in logged(home).splitlines()]
    assert said == ["news False", "trouble False", "detail True", "news True", "trouble True"]
    assert [line.rpartition(": ")[2] for line in capsys.readouterr().err.splitlines()] == said[1:]
    assert home.diagnostics.stat().st_mode & 0o077 == 0


def test_what_explains_a_decision_is_kept(home, recording):
    with recording():
        log.info("%s", Decision(Act.REFUSE, Reason.MISTIMED, "Zoë"))
        log.info("%s %s at %.1f, %d", Attention.UNLOCK, MatchLevel.WEAK_MATCH, np.float32(7.26), np.int64(3))
        log.info("%s", UserError("You may not open /dev/video0. Join the video group."))
    for kept in (
        "act=refuse, reason=mistimed",
        "Attention.UNLOCK weak_match at 7.3, 3",
        "open /dev/video0. Join",
    ):
        assert kept in logged(home)


def test_nothing_private_is_logged_however_it_is_passed(home, recording, capsys):
    redaction.hide(["Zoë Ng", "Cafe Wifi"])
    user_folder = Path.home()
    values = [
        Decision(Act.TIE_CAMERA, Reason.FACE, "Mallory", camera=PHONE.id),
        Sighting(1, Match(MatchLevel.STRONG_MATCH, "Mallory", 0.2), embedding=EMBEDDING),
        Person("Mallory", (Template("Mallory", EMBEDDING, 0.0, camera=PHONE.id),)),
        Surroundings(networks=frozenset({"Hotel"})),
        Status(State.BLIND, problem=f"The camera {PHONE.id} is gone.", camera=PHONE),
        {"who": "ZOË NG"},
        EMBEDDING,
        EMBEDDING.tolist(),
        str(EMBEDDING),
        EMBEDDING.tobytes(),
        user_folder / "Mallory.jpg",
        f"Cannot read {user_folder}/Mallory.jpg, /mnt/Bob Mallory/a.jpg or C:\\Users\\Mallory\\b.jpg.",
        f"Cannot write {home.faces} as {getpass.getuser()} on cafe wifi.",
        UserError("trusted_networks must be a list of names, not ['Hotel', 3]."),
        KeyError("Mallory"),
        FileNotFoundError(2, "No such file", "Mallory.jpg"),
    ]
    with recording(verbose=True):
        for value in values:
            log.info("seen %s", value)
        log.info(values[0])
        log.info("%d", "Zoë Ng")
        try:
            try:
                raise KeyError("Mallory")
            except KeyError as error:
                raise UserError(f"Zoë Ng is not in {home.faces}.") from error
        except UserError:
            log.exception("failed")
    text = logged(home)
    assert text + "\n" == capsys.readouterr().err
    assert text.count("seen ") == len(values)
    assert "UserError: <name> is not in <data folder>/faces.bin" in text and "KeyError" in text
    private = ("mallory", "bob", "zoë", "quentin", "jdoe", "hotel", "wifi", "sn4711", "0.123", "/tmp", ".py")
    assert [word for word in private if word in text.lower()] == []


def test_a_line_break_in_a_value_makes_no_line_of_its_own(home, recording):
    with recording():
        log.info("%s", "one\ntwo\x1b[2J\udcff")
    assert logged(home).endswith("one two [2J ")


def test_an_uncaught_exception_is_logged_and_still_reported(home, recording, monkeypatch):
    reported = []
    monkeypatch.setattr(threading, "excepthook", reported.append)
    with pytest.raises(KeyError), recording():
        (thread := threading.Thread(target=lambda: 1 / 0)).start()
        thread.join()
        raise KeyError
    assert "ZeroDivisionError" in logged(home) and "KeyError" in logged(home)
    assert len(reported) == 1


def test_processes_that_log_at_once_rotate_it_and_lose_no_recent_line(home):
    home.data.mkdir()
    script = """if True:
        import logging, pathlib, sys
        from bananalock.home import Home
        from bananalock.runtime import diagnostics, options
        diagnostics.LAST_WRITES_WAIT_S = 60
        with diagnostics.recording(options.Options(Home.at(pathlib.Path(sys.argv[1]))), verbose=False):
            for number in range(250):
                logging.getLogger("bananalock").info("." * 1000 + " %d", number)
    """
    writers = [subprocess.Popen([sys.executable, "-c", script, home.data]) for _ in range(3)]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    numbers = sorted(int(line.split()[-1]) for line in logged(home).splitlines())
    assert numbers == sorted([*range(250)] * 3)
    assert home.diagnostics.stat().st_size < diagnostics.ROTATE_AT_BYTES


def test_its_size_is_bounded_until_it_is_cleared(home, recording, monkeypatch):
    monkeypatch.setattr(diagnostics, "ROTATE_AT_BYTES", 1000)
    with recording():
        for number in range(100):
            log.info("%d", number)
    assert sum(path.stat().st_size for path in home.data.iterdir()) < 2200
    assert logged(home).endswith(": 99")
    diagnostics.clear(home)
    assert list(home.data.glob("diagnostic*")) == []


def test_it_makes_no_folder_and_catches_up_once_there_is_one(home, capsys):
    with diagnostics.recording(Options(home), verbose=True):
        log.info("early")
        lab.wait_until(lambda: "early" in capsys.readouterr().err)
        assert not home.data.exists()
        home.data.mkdir()
    assert "early" in logged(home)


@pytest.mark.parametrize("spoil", [Path.mkdir, os.mkfifo, lambda path: path.symlink_to("/dev/full")])
def test_a_log_that_cannot_be_written_harms_nothing(home, recording, capsys, spoil):
    spoil(home.diagnostics)
    with recording(verbose=True):
        log.info("one")
        log.info("two")
    assert [line.rpartition(": ")[2] for line in capsys.readouterr().err.splitlines()] == ["one", "two"]
