"""Real sudo, polkit, PAM, logind and systemd, with the package and a model webcam."""

import json
import time
from statistics import median

import pytest

from bananalock.auth.counters import MAX_FAILURES
from bananalock.perception.steps import Step
from tests import lab
from tests.system.terminal import PASSWORDS, Terminal

pytestmark = pytest.mark.system

SUDO = "sudo id"
SERVICES = "'bananalock-auth@*'"
RUNS = 5
GIVE_UP = "\N{END OF TRANSMISSION}"


def spread(seconds):
    return (
        f"median {median(seconds):.2f} s, {min(seconds):.2f} to {max(seconds):.2f} s in {len(seconds)} runs"
    )


def journal(root):
    return root.run("journalctl --sync; journalctl -o cat -t bananalock").splitlines()


def access_log(terminal):
    lines = terminal.run("bananalock log --json").text.splitlines()
    return [
        (entry["event"], entry["reason"]) for entry in (json.loads(one) for one in lines if one[:1] == "{")
    ]


def gets_the_password(root, terminal, reason, command=SUDO, **options):
    result = terminal.run(command, **options)
    assert result.by_password, result.text
    assert journal(root)[-1].endswith(f"refused ({reason})"), result.text
    return result


def test_the_owner_who_follows_the_prompts_gets_root(root, alice, figure, with_face):
    results = []
    for _ in range(RUNS):
        lab.wait_until(
            lambda: not root.run(f"systemctl --no-legend list-units {SERVICES}"), "the service to exit"
        )
        results.append(with_face(alice))
        assert results[-1].by_face, results[-1].text
        assert "BananaLock, for sudo: " in results[-1].text
    figure(f"First prompt after Enter, from a cold start: {spread([one.steps_at[0] for one in results])}")
    assert journal(root)[-1] == "sudo for alice: granted (challenge)"
    lab.wait_until(lambda: access_log(alice)[-1] == ("admin-granted", "sudo: challenge"))
    assert "could not identify password" not in root.run("journalctl -t sudo")


@pytest.mark.parametrize("command", ["sudo -i id", "sudo -u root id 2>/dev/null | cat", "admin id"])
def test_other_ways_of_asking(alice, command, with_face):
    result = with_face(alice, command)
    assert result.by_face, result.text
    assert f"for {'polkit' if 'admin' in command else 'sudo'}: " in result.text


def test_polkit_goes_on_to_the_password(root, alice):
    gets_the_password(root, alice, "no-answer", "admin id")


def test_a_terminal_that_the_user_manager_started_counts_as_local(alice, with_face):
    result = with_face(alice, f"systemd-run --user --quiet --pty {SUDO}")
    assert result.by_face, result.text


@pytest.mark.parametrize(
    ("scene", "reason"),
    [("stranger", "stranger"), ("photo", "no-answer"), ("owner", "no-answer"), ("empty", "no-face")],
)
def test_who_gets_the_password(root, alice, sitter, figure, scene, reason):
    sitter.sit(scene)
    result = gets_the_password(root, alice, reason)
    figure(f"Password prompt with the scene {scene!r}: {result.passwords_at[0]:.2f} s")
    lab.wait_until(lambda: access_log(alice)[-1] == ("admin-refused", f"sudo: {reason}"))


def test_a_recording_of_the_gesture_gets_the_password(alice, sitter):
    sitter.sit("recording")
    for _ in range(RUNS):
        result = alice.run(SUDO)
        assert result.by_password and result.steps_at, result.text


def test_a_wrong_step_gets_the_password(root, alice, sitter):
    asked = []

    def err_at_the_second(step):
        asked.append(step)
        other = Step.MOUTH_OPEN if step is Step.EYES_SHUT else Step.EYES_SHUT
        sitter.make(step if len(asked) == 1 else other)

    gets_the_password(root, alice, "wrong-gesture", on_step=err_at_the_second)


def test_a_mistyped_password_does_not_start_the_camera_again(alice):
    result = alice.run(SUDO, passwords=["wrong"])
    assert result.is_root and len(result.passwords_at) == 2
    assert result.text.count("look at the camera") == 1


def test_five_failures_leave_only_the_password_until_it_is_given(root, alice, sitter, with_face):
    sitter.sit("stranger")
    for _ in range(MAX_FAILURES):
        assert not alice.run(SUDO, passwords=[GIVE_UP]).is_root
    sitter.sit("owner")
    gets_the_password(root, alice, "too-many-attempts", on_step=sitter.make)
    assert with_face(alice).by_face


def test_an_attempt_that_is_cut_short_counts_as_a_failure(root, alice, sitter):
    asked = []

    def stop_at_the_second(step):
        asked.append(step)
        sitter.make(step) if len(asked) == 1 else root.run(f"systemctl kill -s KILL {SERVICES}")

    assert not alice.run(SUDO, stop_at_the_second, passwords=[GIVE_UP]).is_root
    assert json.loads(root.run("cat /var/lib/bananalock/$(id -u alice)/counters.json"))["failures"] == 1


def test_the_password_comes_first_after_a_boot(root, alice, sitter, log_in, with_face):
    alice.close()
    root.stop()
    root.boot()
    automatic = log_in(Terminal.local, "alice")
    assert not automatic.run(SUDO, sitter.make, passwords=["wrong"] * 3).is_root
    gets_the_password(root, automatic, "no-password-since-boot", on_step=sitter.make)
    assert with_face(automatic).by_face


def test_a_locked_password_stops_the_face(root, alice):
    root.run("passwd -l alice")
    try:
        assert not alice.run(SUDO).is_root
        assert journal(root)[-1].endswith("refused (password-changed)")
    finally:
        root.run("passwd -u alice")


def test_ctrl_c_ends_the_check(root, alice, sitter):
    def interrupt(step):
        alice.child.sendintr()
        sitter.make(step)

    assert not alice.run(f"sh -c 'trap : INT; {SUDO}'", interrupt).is_root
    assert journal(root)[-1].endswith("refused (cancelled)")


def test_a_face_does_not_count_as_the_password(root, alice, with_face):
    noted = "cat /run/bananalock/password-$(id -u alice)"
    before = root.run(noted)
    assert with_face(alice, passwords=["wrong"] * 3).by_face
    assert root.run(noted) == before


@pytest.mark.parametrize("command", [SUDO, f"systemd-run --user --quiet --pty {SUDO}"])
def test_ssh_gets_the_password(root, alice, sitter, log_in, command):
    gets_the_password(root, log_in(Terminal.ssh, "alice"), "remote-session", command, on_step=sitter.make)


def test_ssh_gets_the_password_in_a_tmux_that_was_started_locally(root, alice, log_in):
    alice.run("tmux new-session -d")
    log_in(Terminal.ssh, "alice").run(f"tmux send-keys '{SUDO}' Enter")
    lab.wait_until(lambda: "[sudo] password" in root.run("runuser -u alice -- tmux capture-pane -p"))
    assert journal(root)[-1].endswith("refused (remote-session)")


def test_an_inactive_session_gets_the_password(root, alice, sitter, log_in):
    log_in(Terminal.local, "alice")
    gets_the_password(root, alice, "inactive-session", on_step=sitter.make)


def test_another_user_gets_the_password(root, alice, sitter, log_in):
    bob = log_in(Terminal.local, "bob", password=True)
    result = bob.run(SUDO, sitter.make)
    assert result.by_password and "BananaLock" not in result.text
    alices = {"on_step": sitter.make, "passwords": [PASSWORDS["alice"]] * 2}
    result = bob.run(f"su alice --pty -c '{SUDO}'", **alices)
    assert result.is_root and len(result.passwords_at) == 2 and not result.steps_at
    root.write("/etc/sudoers.d/target", "Defaults:bob targetpw\n")
    try:
        result = bob.run("sudo -u alice id", **alices)
    finally:
        root.run("rm /etc/sudoers.d/target")
    assert len(result.passwords_at) == 1 and journal(root)[-1].endswith("refused (other-account)")


def test_a_face_is_not_roots_password(root, alice, sitter):
    root.write("/etc/sudoers.d/root", "Defaults rootpw\n")
    try:
        result = alice.run(SUDO, sitter.make, passwords=[PASSWORDS["root"]])
    finally:
        root.run("rm /etc/sudoers.d/root")
    assert result.by_password and not result.steps_at


def test_login_and_su_never_take_a_face(alice, sitter, log_in):
    result = alice.run("su alice -c true", sitter.make)
    assert (result.status, len(result.passwords_at), result.steps_at) == (0, 1, [])
    assert "BananaLock" not in result.text


@pytest.mark.parametrize(
    ("command", "works"),
    [
        (f"echo {PASSWORDS['alice']} | sudo -p '' -S id", True),
        ("SUDO_ASKPASS=~/askpass sudo -A id", True),
        ("SUDO_ASKPASS=~/askpass DISPLAY=:0 setsid --wait sudo id", True),
        ("sudo -n id", False),
        ("sudo id & wait $!; kill -KILL $!", False),
    ],
)
def test_where_no_prompt_would_be_seen_the_camera_stays_off(alice, sitter, command, works):
    alice.run(f"printf '#!/bin/sh\\necho {PASSWORDS['alice']}' > askpass; chmod +x askpass")
    result = alice.run(command, sitter.make)
    assert result.is_root == works and "BananaLock" not in result.text, result.text


def test_a_busy_camera(root, alice, sitter, figure):
    with sitter.in_a_call():
        result = gets_the_password(root, alice, "camera-busy")
    figure(f"Password prompt with a busy camera: {result.passwords_at[0]:.2f} s")


def test_no_other_camera_stands_in_and_a_loopback_device_is_not_enrolled(root, alice, sitter):
    hardware = sitter.root / "class/video0/device"
    serial = hardware.resolve().parent / "serial"
    try:
        serial.write_text("another")
        gets_the_password(root, alice, "wrong-camera", on_step=sitter.make)
        hardware.rename(hardware.with_name("absent"))
        gets_the_password(root, alice, "wrong-camera", on_step=sitter.make)
        assert "No camera was found" in alice.run("sudo bananalock system enroll").text
    finally:
        serial.write_text(sitter.serial)
        if not hardware.exists():
            hardware.with_name("absent").rename(hardware)


def test_the_service_stopped(root, alice, figure):
    root.run("systemctl stop bananalock-auth.socket")
    try:
        result = gets_the_password(root, alice, "error")
    finally:
        root.run("systemctl start bananalock-auth.socket")
    figure(f"Password prompt with the service stopped: {result.passwords_at[0]:.2f} s")


@pytest.mark.parametrize("signal", ["KILL", "STOP"])
def test_the_service_killed_or_hung(root, alice, figure, signal):
    def send(_):
        root.run(f"systemctl kill -s {signal} {SERVICES}")

    try:
        result = gets_the_password(root, alice, "error", on_step=send)
        if signal == "STOP":
            gets_the_password(root, alice, "in-use")
    finally:
        root.run(f"systemctl stop {SERVICES}")
    figure(f"Password prompt after SIG{signal}: {result.passwords_at[0] - result.steps_at[0]:.2f} s")


@pytest.mark.parametrize("scene", ["owner", "stranger"])
def test_the_tray_app_gives_up_the_camera_and_takes_it_back(root, alice, sitter, figure, scene, with_face):
    def app_has_camera():
        return '"camera_on": true' in root.run("runuser -u alice -- bananalock status --json", check=False)

    sitter.sit("talking")
    alice.run("bananalock config set key_storage file; bananalock config set always_watch true")
    enrolled = alice.run("test -e .local/share/bananalock/faces.bin || bananalock enroll --name Alice")
    assert enrolled.status == 0, enrolled.text
    alice.run("(QT_QPA_PLATFORM=offscreen bananalock > app.txt 2>&1 &)")
    lab.wait_until(lambda: app_has_camera() and sitter.streaming(), "the app to watch", 60)
    sitter.sit(scene)
    result = with_face(alice) if scene == "owner" else alice.run(SUDO)
    assert result.by_face if scene == "owner" else journal(root)[-1].endswith("(stranger)"), result.text
    lab.wait_until(sitter.streaming, "the app to take the camera back", 20)  # unprompted, it waits for 30 s
    figure(f"Tray app back after a check of the {scene}: {time.monotonic() - result.answered_at:.2f} s")
