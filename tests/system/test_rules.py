"""The parts that need no package. These are in the quick suite."""

import os
import socket
from random import Random

import pytest

from bananalock import clock
from bananalock.auth.authenticator import Authenticator
from bananalock.auth.counters import MAX_FAILURES, PASSWORD_EVERY_S, Counters
from bananalock.cli.main import main
from bananalock.perception.measurements import MatchLevel, Observation
from bananalock.reasons import Reason
from bananalock.system import password_notes, paths
from bananalock.system.account import Account
from bananalock.system.asker import sudo_is_attended
from bananalock.system.obstacles import Obstacle, Stopped
from bananalock.system.prompting import FACE_WITHIN_S, FIRST_STEP_WITHIN_S, Prompting
from bananalock.system.protocol import MAX_LINE_BYTES, Link
from bananalock.system.sessions import Session, Situation, obstacle
from tests.session.bench import ANN, FRAME_S, face

HERE = Session(remote=False, in_front=True, has_caller=True)
DESKTOP = Session(remote=False, in_front=True, has_caller=False)
BEHIND = Session(remote=False, in_front=False, has_caller=True)
SSH = Session(remote=True, in_front=False, has_caller=False)


@pytest.mark.parametrize(
    ("situation", "expected"),
    [
        (Situation(7, (HERE,), False), None),
        (Situation(7, (DESKTOP,), False), None),
        (Situation(7, (HERE,), True), Obstacle.LID_CLOSED),
        (Situation(7, (HERE, SSH), False), Obstacle.REMOTE),
        (Situation(7, (DESKTOP, BEHIND), False), Obstacle.INACTIVE),
        (Situation(7, (), False), Obstacle.INACTIVE),
        (Situation(None, (DESKTOP,), False), Obstacle.INACTIVE),
        (Situation(8, (DESKTOP,), False), Obstacle.OTHER_ACCOUNT),
    ],
)
def test_only_someone_at_the_machine_may_use_a_face(situation, expected):
    assert obstacle(7, situation) is expected


def test_sudos_own_options_are_told_from_the_commands():
    for line in ("id", "-i", "tail -n 1", "-u root ls -S", "-uSam id", "--preserve-env=A id", "A=1 ls -A"):
        assert sudo_is_attended(line.split()), line
    for line in ("-S id", "-kS id", "-u root -n id", "--user root --std id", "A=1 -A id", "--new id"):
        assert not sudo_is_attended(line.split()), line


def prompted(faces_at):
    """When it ended, how, and the prompt that was last shown."""
    prompting = Prompting(0.0, Authenticator([ANN], Counters(0.0)), Random(1))
    for t in (number * FRAME_S for number in range(200)):
        try:
            if verdict := prompting.see(t, Observation(t, faces_at(t))):
                return t, verdict.reason, prompting.text
        except Stopped as stopped:
            return t, stopped.reason, prompting.text
    pytest.fail("it never ended")


def test_the_prompts_end_soon_unless_they_are_followed():
    assert prompted(lambda _: ()) == (FACE_WITHIN_S, Reason.NO_FACE, "")
    assert prompted(lambda _: (face(MatchLevel.STRANGER),)) == (0, Reason.STRANGER, "")
    t, reason, text = prompted(lambda _: (face(),))
    assert (round(t), reason) == (2, Obstacle.NO_ANSWER) and text.endswith("(1 of 4).")
    assert prompted(lambda _: (face(unbroken=False),))[:2] == (FIRST_STEP_WITHIN_S, Obstacle.NO_ANSWER)


def test_each_password_forgives_failures_once_and_lasts_two_days(tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "STATE", tmp_path)
    monkeypatch.setattr(paths, "RUNTIME", tmp_path)
    monkeypatch.setattr(password_notes, "SHADOW", shadow := tmp_path / "shadow")
    account = Account(os.getuid())
    shadow.write_text(f"{account.name}:hash:1::::::\n")
    account.home.data.mkdir()

    def needed():
        with pytest.raises(Stopped) as stopped:
            account.counters()
        return stopped.value.reason

    assert needed() is Obstacle.NO_PASSWORD_YET
    password_notes.write(account.uid, account.name)
    for _ in range(MAX_FAILURES):
        account.save(account.counters(), unfinished=True)
    assert needed() is Reason.TOO_MANY_ATTEMPTS
    password_notes.write(account.uid, account.name)
    assert account.counters().failures == 0
    later = clock.now() + PASSWORD_EVERY_S
    monkeypatch.setattr(clock, "now", lambda: later)
    assert needed() is Reason.PASSWORD_DUE
    assert not password_notes.is_outdated(account.uid, account.name)
    shadow.write_text(f"{account.name}:!hash:1::::::\n")
    assert password_notes.is_outdated(account.uid, account.name)


@pytest.mark.skipif(os.geteuid() != 0, reason="both ends must be root")
@pytest.mark.parametrize("sent", [b"", b"[]\n", b"\xff\n", b"{", b" " * MAX_LINE_BYTES + b"{}\n"])
def test_what_is_no_message_is_an_error(sent):
    ours, theirs = socket.socketpair()
    with ours, theirs, pytest.raises(OSError):
        theirs.sendall(sent)
        Link(ours).receive(0.01)


@pytest.mark.parametrize("action", ["enroll", "remove"])
def test_a_checkout_refuses_and_says_why(capsys, action):
    assert main(["system", action]) == 2
    assert "needs the Debian package. Without it, anyone who can change" in capsys.readouterr().err
