import base64
import errno
import os
import signal
import subprocess
import sys
import zlib
from dataclasses import replace

import numpy as np
import pytest

from bananalock.auth.people import Person, Role, Template
from bananalock.auth.store.file import Store, StoreDamaged, StoreTampered, StoreTooNew, checked_name
from bananalock.auth.store.keys import KeyMissing
from bananalock.errors import UserError
from bananalock.home import Home
from bananalock.perception.steps import Calibration, Step
from bananalock.settings.schema import KeyStorage

AXES = np.eye(128, dtype=np.float32)[:, None]
FORMAT_1_KEY = bytes(range(32)).hex()
FORMAT_1 = """
QkFOQU5BTEsAAQFjDc0pZsQzZpESVEi7sltPbV1mLHljeekGGp78mYrTLFTmbmb0qLAlytpSXKSbGNAf1wIP8Elhb7LfGWiTdBC0dO+5nKZm
o6Ay4FzemfyAvTmgd38DJM5ksW2DHMr3YFEUd+PZewEs/QBbWivpColL5x7+ROi/E0aU5WpqCcKGWx5x5KEqII3blFTKGBaUosfLElBa2T48
ERc+KGSkQ1mpX0sDEdzU62RmqAce3hHJiJrqCIQHgCnn+w3QDEt6jjZ0xnSzEavEM+fN/3vJeGMvauGbCtwuUwe1vhzNSdkK2d9LIF3TUt8d
9I7kStvJR7L/nSgJXYoG1tStMhiusHuYYQx9ihFi20DaRyryJM/DqY699bQaCEdvGvCZAfrX+GvQJqNWKRAMbFjAai2YMChQR9oSKG7Z5DI+
bdB76yPxjUOMhiMZjjq+fKdoCNEjbZ4LlpkErPdNhNEr5jLcXqElOQKpzJlQcaRlci6SBT+u05oB+3RVmaNP2Hw3ai9d82tuAMZau/e1M7GT
Xdq0p5+OeLrL7NWXQ6kYXv3GRe5ctt5JbyHWYPgqp9yGSyXhRwrscfhjlu3MefsfCAkY/4RGIkjvcOnZctvu28kX/HUp3X++nDj2UuxqLvrp
hDqJEIA83ViHqLRgHGowvFpYqug1uhwdVDuAfDOPmEfVyF61Eek5ziPVvT7FBTgiDVI+BDEyagTL497ZpBHeROBx59ddfIqrXZ02q3MISlhy
FOzkwS001Jx/fElXEIoeOAs0hxRqq4ipaiz0KIS26yFhcJPwKoreoWkz3mOzGe5LOYCVA5xPaoWsGcQ3Jj3cRBSiuSaiZpOsu2CIun8dehSC
lC753nOHIFPZ41TILr8quEZkz2PUtoWD/r2pxNuEiuB1iodC4Pv5bzWpRCv1GV22cOU99FeqDFUVPeuftC7LIGWUyVfa5+0rAPixF5xUUBmm
jAdLeqkz0s58jKSM6Llay62tU0wWNcEiSEiGcVllevKRb70DR0OG0qcofb9QJSL3zdmLKMNp92lwbVv1+KntajOucmT5CrriR/pfh/n/xP3w
dcCynYRwPwTP8BISxR5X9VqBspMsUVD3B/gca+hGqZHSMBVpRWmK7R5YL/DiDNRBjb7HfgJFSvjuYiV8nhJcBpZNwhVG4xLYhwCFh/CuhBBh
iFhzJX/oiRspCiQJG02gZ3cgPhYrY6ifAIR8oK6R7M31JQqXC6Vagd+IqUSZKu7IsHZsCNrRqspmNcFX3/uJAgnM5wLVnLGWdRF/BMq7eDIt
5t/Vs4B8rcQrx5OfT+lA01icbSnqXfxvFg==
"""
WRITER = """
import os, pathlib, signal, sys
from bananalock.home import Home
from bananalock.auth.people import Person
from bananalock.auth.store.file import Store
from bananalock.settings.schema import KeyStorage

store = Store(Home.at(pathlib.Path(sys.argv[1])), KeyStorage.FILE)
def add(name):
    store.update(lambda people: (*people, Person(name, ())))
"""


def add(store, name):
    return store.update(lambda people: (*people, Person(name, (Template("usual", AXES[0], 1.0),))))


def names(home):
    return [person.name for person in Store(home, KeyStorage.KEYRING).load()]


def files(home):
    return {path.name: path.read_bytes() for path in home.data.iterdir() if path.suffix != ".lock"}


@pytest.fixture
def home(tmp_path):
    return Home.at(tmp_path / "home")


@pytest.fixture
def store(home):
    return Store(home, KeyStorage.FILE)


def test_an_empty_store_needs_no_keyring_and_makes_no_files(home, store):
    store.check_ready()
    assert (store.exists(), names(home), home.data.exists()) == (False, [], False)


def test_format_1_still_opens_and_is_written_back_whole(home, store):
    home.data.mkdir()
    home.faces.write_bytes(base64.b64decode(FORMAT_1))
    home.key.write_text(FORMAT_1_KEY + "\n")
    for _ in range(2):
        (person,) = store.load()
        (template,) = person.templates
        assert (person.name, template.camera) == ("Zoë", "usb:046d:0825")
        assert person.role is Role.PRESENCE
        assert person.gesture == (Step.TURN_LEFT, Step.MOUTH_OPEN)
        assert person.calibration == Calibration(0.25, 0.5)
        assert (template.label, template.added, template.learned) == ("glasses", 1700000000.5, True)
        assert np.array_equal(template.embedding, AXES[3])
        store.update(lambda people: people)


def test_nothing_is_readable_without_the_key(home, store):
    add(store, "Josephine")
    first = home.faces.read_bytes()
    store.update(lambda people: people)
    assert b"Josephine" not in first
    assert home.faces.read_bytes() != first
    assert {path.stat().st_mode & 0o077 for path in home.data.iterdir()} == {0}


def test_a_store_keeps_its_key_file_whatever_the_setting_says_later(home, store):
    add(store, "Ann")
    later = Store(home, KeyStorage.KEYRING)
    later.check_ready()
    add(later, "Bo")
    assert names(home) == ["Ann", "Bo"]


def test_a_store_made_afresh_elsewhere_is_followed(home, store):
    add(store, "Ann")
    other = Store(home, KeyStorage.FILE)
    assert other.update(lambda people: ()) == ()
    assert (store.exists(), files(home)) == (False, {})
    add(other, "Bo")
    assert [person.name for person in store.load()] == ["Bo"]


def flipped(content, position):
    altered = bytearray(content)
    altered[position] ^= 1
    return bytes(altered)


def with_checksum(content):
    return content[:-4] + zlib.crc32(content[:-4]).to_bytes(4)


@pytest.mark.parametrize(
    ("file", "spoil", "error"),
    [
        ("faces", lambda content: b"", StoreDamaged),
        ("faces", lambda content: content[:-30], StoreDamaged),
        ("faces", lambda content: flipped(content, 100), StoreDamaged),
        ("faces", lambda content: with_checksum(flipped(content, 100)), StoreTampered),
        ("faces", lambda content: with_checksum(content[:9] + b"\1" + content[10:]), StoreTampered),
        ("faces", lambda content: content[:8] + b"\0\3" + content[10:], StoreTooNew),
        ("key", lambda content: b"\xff", KeyMissing),
        ("key", lambda content: FORMAT_1_KEY.encode(), KeyMissing),
    ],
)
def test_a_spoilt_store_is_refused_and_untouched_but_can_be_forgotten(home, store, file, spoil, error):
    add(store, "Ann")
    path = getattr(home, file)
    path.write_bytes(spoil(path.read_bytes()))
    before = files(home)
    store = Store(home, KeyStorage.FILE)
    for use in (store.load, store.check_ready, lambda: add(store, "Bo")):
        with pytest.raises(error, match=r"faces\.bin"):
            use()
    assert files(home) == before
    assert store.forget()
    assert files(home) == {}


def test_no_byte_can_change_unnoticed(home, store):
    store.update(lambda people: (Person("Ann", ()),))
    content = home.faces.read_bytes()
    for position in range(len(content) - 4):
        home.faces.write_bytes(with_checksum(flipped(content, position)))
        with pytest.raises(UserError):
            store.load()


def test_a_look_that_could_not_be_loaded_is_never_stored(home, store):
    add(store, "Ann")
    broken = (Template("usual", AXES[0] * np.nan, 1.0),)
    with pytest.raises(ValueError, match="finite"):
        store.update(lambda people: (replace(people[0], templates=broken),))
    assert names(home) == ["Ann"]


@pytest.mark.parametrize("enrolled", [[], ["Ann"]])
def test_a_full_disk_loses_nothing_and_leaves_no_key(home, store, monkeypatch, enrolled):
    def fsync(descriptor):
        if os.fstat(descriptor).st_size > 100:  # room for a key, not for faces
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    home.data.mkdir()
    for name in enrolled:
        add(store, name)
    before = files(home)
    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(UserError, match="No space left"):
        add(store, "Bo")
    assert files(home) == before


def test_a_kill_during_a_write_loses_nothing_and_blocks_nobody(home, store):
    add(store, "Ann")
    script = WRITER + "os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)\nadd('Bo')"
    assert subprocess.run([sys.executable, "-c", script, home.data]).returncode == -signal.SIGKILL
    add(store, "Cy")
    assert names(home) == ["Ann", "Cy"]
    assert set(files(home)) == {"faces.bin", "faces.key"}


def test_two_writers_lose_nothing(home):
    script = WRITER + "print(flush=True); input()\nfor n in range(15): add(f'{os.getpid()} {n}')"
    command = [sys.executable, "-c", script, home.data]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **pipes) as one, subprocess.Popen(command, **pipes) as two:
        for writer in (one, two):
            writer.stdout.readline()
        for writer in (one, two):
            os.write(writer.stdin.fileno(), b"\n")
    assert len(set(names(home))) == 30


def test_names_are_normalised():
    assert checked_name("  Zoe\N{COMBINING DIAERESIS} ") == "Zoë"
    for name in ("x" * 64, "<b>O'Neil</b>", "علی\N{ZERO WIDTH NON-JOINER}رضا"):
        assert checked_name(name) == name


@pytest.mark.parametrize("name", ["", "  ", "x" * 65, "a\nb", "a\x1b[0m", "a\u202eb", "\u200d", "a\udcffb"])
def test_an_unusable_name_is_refused(name):
    with pytest.raises(UserError, match="A name"):
        checked_name(name)
