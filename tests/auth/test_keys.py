"""The face store's key, in a real gnome-keyring."""

import os
import signal
from contextlib import closing

import pytest
import secretstorage

from bananalock.auth.people import Person
from bananalock.auth.store import file as store_module
from bananalock.auth.store import system_keyring
from bananalock.auth.store.file import Store
from bananalock.auth.store.keys import KeyMissing, KeyringLocked, NoKeyring, ask_to_unlock_keyring
from bananalock.errors import UserError
from bananalock.home import Home
from bananalock.settings.schema import KeyStorage
from tests import lab


def store_at(folder):
    return Store(Home.at(folder), KeyStorage.KEYRING)


def enrol(folder, name="Ann"):
    store = store_at(folder)
    store.update(lambda people: (*people, Person(name, ())))
    return store


def entries():
    with closing(secretstorage.dbus_init()) as bus:
        return len(list(secretstorage.search_items(bus, {"service": "bananalock"})))


def test_each_home_has_its_own_entry_and_may_move(gnome_keyring, tmp_path):
    store_at(tmp_path / "one").check_ready()
    assert entries() == 0
    enrol(tmp_path / "one")
    other = enrol(tmp_path / "two", "Bo")
    assert entries() == 2
    assert not list(tmp_path.rglob("faces.key"))
    assert other.forget()
    (tmp_path / "one").rename(tmp_path / "moved")
    assert store_at(tmp_path / "moved").load()[0].name == "Ann"
    assert entries() == 1
    assert ask_to_unlock_keyring()


def test_a_locked_keyring_is_not_a_missing_one(gnome_keyring, tmp_path):
    running = enrol(tmp_path)
    lab.lock_keyring(gnome_keyring)
    for use in (
        store_at(tmp_path).load,
        store_at(tmp_path / "new").check_ready,
        lambda: enrol(tmp_path / "new"),
    ):
        with pytest.raises(KeyringLocked, match="is locked"):
            use()
    assert not list((tmp_path / "new").glob("faces*"))
    assert running.update(lambda people: people)[0].name == "Ann", "the key is fetched once"
    assert not ask_to_unlock_keyring(), "there is no display to prompt on"
    assert not running.forget()
    assert not running.exists()


@pytest.mark.parametrize("parts", [(), (lab.session_bus,)], ids=["no bus", "no service"])
def test_without_a_keyring_the_file_is_offered_but_not_taken(add, tmp_path, monkeypatch, parts):
    for part in parts:
        add(part)
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.null.Keyring")
    for use in (store_at(tmp_path).check_ready, lambda: enrol(tmp_path)):
        with pytest.raises(NoKeyring, match="--set key_storage=file"):
            use()
    assert not list(tmp_path.glob("faces*"))
    assert not ask_to_unlock_keyring()


def test_a_keyring_that_went_away_is_not_replaced(gnome_keyring, tmp_path, monkeypatch):
    enrol(tmp_path)
    monkeypatch.delenv("DBUS_SESSION_BUS_ADDRESS")
    with pytest.raises(NoKeyring, match="desktop where you enrolled"):
        Store(Home.at(tmp_path), KeyStorage.FILE).check_ready()


def test_a_hung_keyring_is_given_up_on(gnome_keyring, tmp_path, monkeypatch):
    monkeypatch.setattr(system_keyring, "ANSWER_WAIT_S", 0.2)
    daemon = lab.owner_pid(gnome_keyring, lab.SECRETS.bus_name)
    os.kill(daemon, signal.SIGSTOP)
    try:
        with pytest.raises(KeyringLocked, match="does not answer"):
            store_at(tmp_path).check_ready()
    finally:
        os.kill(daemon, signal.SIGCONT)


def test_a_deleted_entry_is_named(gnome_keyring, tmp_path):
    enrol(tmp_path)
    system_keyring.delete("faces-" + Home.at(tmp_path).key_name.read_text())
    with pytest.raises(KeyMissing, match="missing from the system keyring"):
        enrol(tmp_path, "Bo")
    assert store_at(tmp_path).forget()


def test_the_entry_of_a_destroyed_store_is_reused_or_forgotten(gnome_keyring, tmp_path):
    enrol(tmp_path)
    Home.at(tmp_path).faces.unlink()
    enrol(tmp_path)
    assert entries() == 1
    Home.at(tmp_path).faces.write_bytes(b"rubble")
    assert store_at(tmp_path).forget()
    assert entries() == 0


def test_a_failed_first_write_leaves_no_entry(gnome_keyring, tmp_path, monkeypatch):
    def fail(path, content):
        assert entries() == 1
        raise UserError("No space left")

    monkeypatch.setattr(store_module, "write_private", fail)
    with pytest.raises(UserError, match="No space left"):
        enrol(tmp_path)
    assert (entries(), list(tmp_path.glob("faces*"))) == (0, [])
