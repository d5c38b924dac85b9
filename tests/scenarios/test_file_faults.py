"""The real app with a keyring, files and a disk that fail it."""

import shlex
from pathlib import Path

import pytest
from jeepney import DBusAddress, new_method_call
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg

from bananalock.auth import counters
from bananalock.auth.store.file import Store
from bananalock.home import Home
from bananalock.settings.schema import KeyStorage
from tests import lab
from tests.desktop.parts import needs_root, with_private_mounts
from tests.footage_fixtures import owner_person
from tests.scenarios.rig import unlocks_by_gesture

pytestmark = pytest.mark.slow


def open_keyring(env):
    """As the desktop's prompt would."""
    interface = "org.gnome.keyring.InternalUnsupportedGuiltRiddenInterface"
    internal = DBusAddress(lab.SECRETS.object_path, lab.SECRETS.bus_name, interface)
    with open_dbus_connection(env["DBUS_SESSION_BUS_ADDRESS"]) as bus:

        def call(*message):
            return unwrap_msg(bus.send_and_get_reply(new_method_call(*message), timeout=lab.PATIENCE_S))

        _, session = call(lab.SECRETS, "OpenSession", "sv", ("plain", ("s", "")))
        secret = (session, b"", lab.KEYRING_PASSWORD, "text/plain")
        call(internal, "UnlockWithMasterPassword", "o(oayays)", (lab.LOGIN_KEYRING, secret))


def test_a_keyring_opened_after_the_start_is_used(mate_screensaver, gnome_keyring, enrolled_home, start):
    store = Store(enrolled_home, KeyStorage.KEYRING)
    store.forget()
    store.update(lambda _: (owner_person(),))
    lab.lock_keyring(gnome_keyring)
    app = start()
    assert "keyring is locked" in app.reaches("not-guarding")["problem"]
    assert app.run("lock").returncode == 0
    lab.unlock_mate(mate_screensaver)
    open_keyring(gnome_keyring)
    app.is_well()


def test_a_damaged_store_is_named_and_left_alone(mate_screensaver, webcam, enrolled_home, start):
    faces = enrolled_home.faces
    whole = faces.read_bytes()
    faces.write_bytes(damaged := whole[:-9])
    app = start()
    assert faces.name in app.reaches("not-guarding")["problem"]
    assert faces.read_bytes() == damaged
    faces.write_bytes(whole)
    app.is_well()
    lab.wait_until(lambda: faces.read_bytes() != whole, "the camera to be tied")

    faces.write_bytes(damaged)
    app.complains(faces.name)
    webcam.show("empty")
    app.reaches("locked")
    assert faces.read_bytes() == damaged


def test_broken_settings_loosen_nothing(app, webcam, mate_screensaver, start):
    settings = app.home.settings
    whole = settings.read_text()
    settings.write_text(broken := "lock_after = 120\nunlock_mode = hands-free")
    app.complains("not valid TOML")
    webcam.show("empty")
    app.reaches("locked")
    lab.unlock_mate(mate_screensaver)
    app.kill()

    app = start()
    app.complains("not valid TOML")
    app.run("lock")
    assert app.reaches("password-needed")["reason"] == "unlock-off"
    assert settings.read_text() == broken
    settings.write_text(whole)
    webcam.show("owner")
    lab.unlock_mate(mate_screensaver)
    app.is_well()


@needs_root
def test_a_full_disk_stops_no_guarding(mate_screensaver, webcam, enrolled_home, start):
    folder = shlex.quote(str(enrolled_home.data))
    steps = [
        f"cp -a {folder} {folder}.copy",
        f"mount -t tmpfs -o size=64k tmpfs {folder}",
        f"cp -a {folder}.copy/. {folder}",
        f"cat /dev/zero > {folder}/ballast || true",
    ]
    app = start(wrap=lambda command: with_private_mounts(steps, command))
    inside = Path(f"/proc/{app.process.pid}/root", *enrolled_home.data.parts[1:])
    app.home = Home(inside, inside)
    app.complains("No space left")
    app.reaches("guarding")
    webcam.show("empty")
    app.reaches("locked")
    lab.unlock_mate(mate_screensaver)
    webcam.show("owner")
    app.reaches("guarding")
    app.complains("No space left")
    (inside / "ballast").unlink()
    app.is_well()
    enrolled_at = counters.load(enrolled_home).password_at
    lab.wait_until(lambda: counters.load(app.home).password_at > enrolled_at + 1, "the password to be noted")
    webcam.show("empty")
    app.reaches("locked")
    unlocks_by_gesture(app, webcam)


@needs_root
def test_a_read_only_home_stops_no_guarding(mate_screensaver, webcam, enrolled_home, start):
    folder = shlex.quote(str(enrolled_home.data))
    steps = [f"mount --bind -o ro {folder} {folder}"]
    app = start(wrap=lambda command: with_private_mounts(steps, command))
    app.complains("Read-only file system")
    assert "already running" in app.run().stderr
    app.reaches("guarding")
    webcam.show("empty")
    app.reaches("locked")
    assert lab.mate_is_active(mate_screensaver)
