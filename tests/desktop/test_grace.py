"""A lock that input alone could have ended is never taken for the password."""

import grp
import os
import pwd
import signal
from pathlib import Path
from types import SimpleNamespace

import pytest

from bananalock.desktop.linux import processes
from bananalock.desktop.linux.bus import Bus
from bananalock.desktop.protocols import LockerReport
from tests import lab
from tests.desktop.parts import hung, needs_root, reports
from tests.desktop.screensaver_models import Cinnamon, Kde, Xfce

LOCKED, FOUND_LOCKED, UNLOCKED, DISMISSED, LOST = LockerReport


@pytest.fixture(autouse=True)
def slow_fade(monkeypatch):
    """A test that dismisses a screensaver is still within the fade, however late it gets to run."""
    monkeypatch.setattr("bananalock.desktop.linux.screensavers.FADE_OUT_S", lab.PATIENCE_S)


@pytest.fixture
def model(add, session_bus):
    def start(kind):
        add((screensaver := kind()).running)
        return screensaver

    return start


def configure(env, name, text):
    path = Path(env["HOME"], ".config", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def outlast_grace(chain):
    (holder,) = chain._tracker.holders
    lab.wait_until(lambda: holder._password_needed, "the grace period to end")


def test_kdes_grace_period_is_ended(model, chained, monkeypatch):
    monkeypatch.setattr("bananalock.desktop.linux.screensavers.FADE_OUT_S", 0.1)
    kde = model(Kde)
    chain, seen = chained("kde")
    kde.go_idle()
    reports(seen, UNLOCKED, LOCKED)
    kde.move_mouse()
    kde.let_greeter_exit()
    assert kde.active
    outlast_grace(chain)
    kde.type_password()
    reports(seen, UNLOCKED, LOCKED, UNLOCKED)


def test_input_just_ahead_of_our_lock_on_kde_is_no_password(model, chained):
    kde = model(Kde)
    _, seen = chained("kde")
    kde.before_lock = kde.move_mouse
    kde.go_idle()
    reports(seen, UNLOCKED, LOCKED)
    kde.let_greeter_exit()
    reports(seen, UNLOCKED, LOCKED, DISMISSED)


@pytest.mark.parametrize(("kind", "name"), [(Kde, "kde"), (Xfce, "xfce")])
def test_the_password_counts_at_once_after_our_own_lock(model, chained, kind, name):
    screensaver = model(kind)
    chain, seen = chained(name)
    chain.lock("")
    screensaver.type_password()
    reports(seen, UNLOCKED, LOCKED, UNLOCKED)
    assert chain.problem is None


@pytest.mark.parametrize(
    ("system_wide", "own", "required"),
    [
        ("", "[Daemon]\nRequirePassword=false\n", False),
        ("", "[Greeter]\nRequirePassword=false\n", True),
        ("[Daemon]\nRequirePassword = 0\n", "", False),
        ("[Daemon]\nRequirePassword=false\n", "[Daemon]\nRequirePassword=true\n", True),
        ("[Daemon][$i]\nRequirePassword=false\n", "[Daemon]\nRequirePassword=true\n", False),
        ("[Daemon]\nRequirePassword[$i]=true\n", "[Daemon]\nRequirePassword=false\n", True),
    ],
)
def test_kde_without_a_password(env, model, chained, tmp_path, monkeypatch, system_wide, own, required):
    monkeypatch.setenv("XDG_CONFIG_DIRS", str(tmp_path))
    (tmp_path / "kscreenlockerrc").write_text(system_wide)
    configure(env, "kscreenlockerrc", own)
    kde = model(Kde)
    kde.require_password = required
    chain, seen = chained("kde")
    chain.lock("")
    kde.move_mouse()
    kde.let_greeter_exit()
    assert kde.active is required
    kde.type_password()
    reports(seen, UNLOCKED, LOCKED, UNLOCKED if required else DISMISSED)
    assert (chain.problem is None) if required else ("without a password" in chain.problem)


def test_kde_that_ignores_lock_keeps_its_grace_period(env, model, chained, monkeypatch):
    monkeypatch.setattr("bananalock.desktop.linux.screensavers.FADE_OUT_S", 0)
    configure(env, "kdeglobals", "[KDE Action Restrictions][$i]\naction/lock_screen=false\n")
    kde = model(Kde)
    kde.lock_allowed = False
    _, seen = chained("kde")
    kde.go_idle()
    reports(seen, UNLOCKED, LOCKED)
    kde.move_mouse()
    kde.let_greeter_exit()
    reports(seen, UNLOCKED, LOCKED, DISMISSED)


def test_a_blank_that_closes_in_spite_of_our_lock_is_no_password(model, chained):
    xfce = model(Xfce)
    xfce.lock = xfce.move_mouse
    _, seen = chained("xfce")
    xfce.go_idle()
    reports(seen, UNLOCKED, LOCKED, DISMISSED)


def test_xfce_with_locking_off(model, chained):
    xfce = model(Xfce)
    xfce.lock_enabled = False
    chain, seen = chained("xfce")
    xfce.go_idle()
    reports(seen, UNLOCKED, LOCKED)
    xfce.move_mouse()
    reports(seen, UNLOCKED, LOCKED, DISMISSED)
    xfce.go_idle()
    reports(seen, UNLOCKED, LOCKED, DISMISSED, LOCKED)
    chain.unlock()
    assert seen[-1] is UNLOCKED


def test_cinnamon_for_a_user_who_logs_in_without_a_password(model, chained, monkeypatch):
    members = SimpleNamespace(gr_mem=[pwd.getpwuid(os.getuid()).pw_name])
    monkeypatch.setattr(grp, "getgrnam", {"nopasswdlogin": members}.__getitem__)
    cinnamon = model(Cinnamon)
    chain, seen = chained("cinnamon")
    chain.lock("")
    cinnamon.move_mouse()
    reports(seen, UNLOCKED, LOCKED, DISMISSED)


def test_the_users_own_lock_on_mate_ends_with_the_password(mate_screensaver, chained):
    _, seen = chained()
    lab.lock_mate(mate_screensaver)
    reports(seen, UNLOCKED, LOCKED)
    lab.unlock_mate(mate_screensaver)
    reports(seen, UNLOCKED, LOCKED, UNLOCKED)


def test_a_key_just_ahead_of_our_lock_on_a_blank_mate_is_no_password(mate_screensaver, chained, monkeypatch):
    def key_then_lock(bus, *call):
        lab.wait_until(
            lambda: lab.xdotool(mate_screensaver, "search", "--onlyvisible", "--class", "mate-screensaver")
        )
        with hung(pid):  # so that it finds both waiting
            lab.xdotool(mate_screensaver, "key", "space")
            send(bus, *call)
        raced.append(True)

    pid, send, raced = lab.owner_pid(mate_screensaver, lab.MATE.bus_name), Bus.send, []
    chain, seen = chained()
    monkeypatch.setattr(Bus, "send", key_then_lock)
    lab.call(mate_screensaver, lab.MATE, "SetActive", "b", True)
    lab.wait_until(lambda: raced)
    lab.wait_until(
        lambda: (
            not lab.mate_is_active(mate_screensaver)
            or lab.xdotool(mate_screensaver, "search", "--class", "mate-screensaver-dialog")
        ),
        "MATE to open, or to ask for the password",
    )
    chain._attached["mate"].state()
    assert UNLOCKED not in seen[1:]


def test_mate_with_locking_disabled(xvfb, session_bus, chained, monkeypatch):
    configure(xvfb, "glib-2.0/settings/keyfile", "[org/mate/desktop/lockdown]\ndisable-lock-screen=true\n")
    Path(xvfb["HOME"]).parent.chmod(0o711)
    monkeypatch.setenv("GSETTINGS_BACKEND", "keyfile")
    with lab.mate_screensaver(xvfb | {"GSETTINGS_BACKEND": "keyfile"}):
        _, seen = chained()
        lab.call(xvfb, lab.MATE, "SetActive", "b", True)
        reports(seen, UNLOCKED, LOCKED)
        lab.wait_until(lambda: lab.xdotool(xvfb, "key", "space") or seen[2:])
        assert seen == [UNLOCKED, LOCKED, DISMISSED]


@needs_root
def test_mate_lets_root_in_at_any_key(xvfb, session_bus, chained):
    with lab.service(["mate-screensaver", "--no-daemon"], xvfb, lab.MATE.bus_name):
        lab.mate_is_active(xvfb)
        chain, seen = chained()
        chain.lock("")
        lab.wait_until(lambda: lab.xdotool(xvfb, "key", "space") or seen[2:])
        assert seen == [UNLOCKED, LOCKED, DISMISSED]


@pytest.mark.parametrize(
    ("arguments", "config", "ending"),
    [
        (["--grace", "60"], "", DISMISSED),
        ([], "general {\n    grace = 60\n}\n", DISMISSED),
        (["--grace", "0"], "# grace = 60\n", UNLOCKED),
        (["--grace", "0.1"], "", UNLOCKED),
    ],
)
def test_hyprlocks_grace_period(env, hyprland, chained, monkeypatch, arguments, config, ending):
    monkeypatch.setattr("bananalock.desktop.linux.programs.FADE_OUT_S", 0)
    hyprland.locked = True
    configure(env, "hypr/hyprlock.conf", config)
    chain, seen = chained("hyprlock")
    with lab.running(["hyprlock", *arguments], os.environ) as hyprlock:
        lab.wait_until(lambda: processes.snapshot(hyprlock.pid).catches(signal.SIGUSR1))
        reports(seen, UNLOCKED, LOCKED)
        if ending is UNLOCKED:
            outlast_grace(chain)
        hyprlock.send_signal(signal.SIGUSR1)
        reports(seen, UNLOCKED, LOCKED, ending)
