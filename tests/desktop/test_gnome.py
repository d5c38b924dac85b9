"""A real GNOME Shell with a real logind."""

from contextlib import contextmanager

import pytest
from jeepney import DBusAddress, new_method_return

from bananalock.desktop.detect import find_idleness, find_locker
from bananalock.desktop.linux import mutter
from bananalock.desktop.protocols import DesktopError
from tests import lab
from tests.desktop.parts import (
    LOCKED,
    UNKNOWN,
    UNLOCKED,
    needs_root,
    notices_input,
    reports,
    with_private_mounts,
)
from tests.desktop.system import answering, private_run

pytestmark = [pytest.mark.slow, needs_root]

GDM = "org.gnome.DisplayManager"
SHIELD = DBusAddress("/org/gnome/ScreenSaver", "org.gnome.Shell", "org.gnome.ScreenSaver")


@contextmanager
def gnome_shell(env, ready="org.gnome.Shell.ScreenShield"):
    command = with_private_mounts(private_run(env), ["gnome-shell", "--x11", "--sm-disable"])
    settings = {"XDG_CURRENT_DESKTOP": "GNOME", "LIBGL_ALWAYS_SOFTWARE": "1", "LP_NUM_THREADS": "1"}
    with lab.service(command, env | settings, ready) as shell:
        lab.wait_until(lambda: lab.has_owner(env, mutter.SERVICE))
        yield shell


@pytest.fixture
def shell(system, session_bus):
    asked = []

    def answer_for_gdm(connection, call, method):
        """The shell builds a lock screen only if the display manager tells its version."""
        asked.append(method)
        connection.send(new_method_return(call, "v", (("s", "43.0"),)))

    with answering(system.env, GDM, answer_for_gdm), gnome_shell(system.env) as process:
        lab.wait_until(lambda: "RegisterSession" in asked, "the shell to finish starting")
        yield process


def test_locks_unlocks_and_tells_a_crash_from_a_password(system, shell, watched):
    locker, seen = watched()
    assert (locker.name, locker.can_unlock) == ("GNOME Shell", True)
    locker.lock("Look at the camera")
    lab.wait_until(lambda: lab.call(system.env, SHIELD, "GetActive")[0])
    locker.unlock()
    lab.wait_until(lambda: not lab.call(system.env, SHIELD, "GetActive")[0])
    reports(seen, LOCKED, UNLOCKED)

    lab.call(system.env, SHIELD, "SetActive", "b", True)
    lab.wait_until(lambda: lab.call(system.env, SHIELD, "GetActive")[0])
    assert locker.state() is UNLOCKED  # the shield is down, but any key lifts it

    system.ask("LockSession", "s", system.session)
    reports(seen, LOCKED, UNLOCKED, LOCKED)
    shell.kill()
    reports(seen, LOCKED, UNLOCKED, LOCKED, UNKNOWN)


def test_notices_input_through_the_compositor(system, shell, closed, monkeypatch):
    monkeypatch.delenv("DISPLAY")  # which leaves the way that is taken on Wayland
    idleness = closed(find_idleness())
    notices_input(idleness, lambda: lab.xdotool(system.env, "key", "shift"))
    shell.kill()
    lab.wait_until(lambda: idleness.seconds() is None)


def test_without_gdm_there_is_no_lock_screen(system, session_bus):
    with gnome_shell(system.env, ready=mutter.SERVICE), pytest.raises(DesktopError, match="GDM"):
        lab.wait_until(lambda: lab.has_owner(system.env, SHIELD.bus_name))
        find_locker("auto")
