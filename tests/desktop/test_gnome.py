"""A real GNOME Shell with a real logind."""

import json
from contextlib import contextmanager

import pytest
from jeepney import DBusAddress, new_method_return

from bananalock.desktop.detect import find_idleness, find_locker
from bananalock.desktop.linux import mutter, notify
from bananalock.desktop.linux.bus import Bus, BusKind, address_of
from bananalock.desktop.protocols import DesktopError
from bananalock.runtime.cue_words import GREETINGS, LOCK_HINTS
from bananalock.runtime.desktop_controller import DesktopController
from bananalock.settings import file
from bananalock.settings.schema import DEFAULTS, UnlockMode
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
from tests.scenarios.rig import running_app, webcam  # noqa: F401

pytestmark = [pytest.mark.slow, needs_root]

GDM = "org.gnome.DisplayManager"
SHIELD = DBusAddress("/org/gnome/ScreenSaver", "org.gnome.Shell", "org.gnome.ScreenSaver")
NOTIFICATION_RELAY = ["gjs", "/usr/share/gnome-shell/org.gnome.Shell.Notifications"]
VISIBLE_TEXTS = """(function texts(actor) {
    const own = actor instanceof imports.gi.Clutter.Text && actor.mapped ? [actor.text] : [];
    return own.concat(...actor.get_children().map(texts));
})(Main.screenShield.actor)"""
NOTIFICATION_TITLES = (
    "Main.messageTray.getSources().flatMap(source => source.notifications.map(n => n.title))"
)


@contextmanager
def gnome_shell(env, ready="org.gnome.Shell.ScreenShield"):
    command = with_private_mounts(private_run(env), ["gnome-shell", "--x11", "--sm-disable", "--unsafe-mode"])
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


@pytest.fixture
def ask_shell(system, shell):
    """Evaluates JavaScript in the shell, which can now show notifications."""

    def ask(code):
        worked, answer = lab.call(system.env, address_of("org.gnome.Shell"), "Eval", "s", code)
        assert worked, answer
        return json.loads(answer)

    with lab.service(NOTIFICATION_RELAY, system.env, notify.SERVICE):
        yield ask


def test_one_text_at_a_time_is_on_the_lock_screen_and_none_stays(system, ask_shell, closed):
    def shows(text):
        lab.wait_until(lambda: any(text in each for each in ask_shell(VISIBLE_TEXTS)), text)
        assert ask_shell(NOTIFICATION_TITLES) == ["Unread", text]

    notify.notify("Unread", "This must neither be shown nor hide our text.")
    controller = closed(DesktopController(DEFAULTS, lambda event: None))
    controller.lock("Make your face gesture")
    shows("Make your face gesture")
    with Bus(BusKind.SESSION) as bus:
        lab.wait_until(lambda: bus.call(SHIELD, "GetActive"), "the shield to finish lowering")
        bus.subscribe(SHIELD, "WakeUpScreen")
        idle_ms = bus.call(mutter.MONITOR, "GetIdletime")
        controller.announce(None, "I see you", wake=False)
        shows("I see you")
        lab.wait_until(bus.signals, "the shell to wake the display")
        assert bus.call(mutter.MONITOR, "GetIdletime") >= idle_ms
    assert not any("Unread" in each for each in ask_shell(VISIBLE_TEXTS))
    system.ask("UnlockSession", "s", system.session)
    lab.wait_until(lambda: ask_shell(NOTIFICATION_TITLES) == ["Unread"], "the text to go")


def test_the_whole_app_answers_on_the_lock_screen(system, ask_shell, webcam, enrolled_home):  # noqa: F811
    def shows(words):
        lab.wait_until(lambda: any(words in each for each in ask_shell(VISIBLE_TEXTS)), words, timeout=90)

    file.save(enrolled_home, {"lock_after": 5, "always_watch": True})
    with running_app(enrolled_home) as app:
        app.ties_the_camera()
        app.is_well()
        webcam.show("empty")
        shows(LOCK_HINTS[UnlockMode.GESTURE])
        webcam.show("owner")
        shows(GREETINGS[UnlockMode.GESTURE])
        webcam.show("gesture")
        app.logs("unlock", "gesture")
        lab.wait_until(lambda: not ask_shell(NOTIFICATION_TITLES), "the text to go")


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
