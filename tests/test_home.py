import os
import threading
from pathlib import Path

import pytest

from bananalock import home as module
from bananalock.errors import UserError
from bananalock.home import Home, check_writable, exclusive, read_bounded, remove, write_private


def test_choosing_a_home_creates_nothing():
    assert Home.at(Path("~/desk")).faces == Path.home().resolve() / "desk/faces.bin"
    assert Home.at(None).settings.is_relative_to(Path.home())
    check_writable(Home.at(None).data)
    assert not any(Path.home().iterdir())


def test_files_are_private_whatever_the_umask(tmp_path):
    path = tmp_path / "new/file"
    before = os.umask(0)
    try:
        with exclusive(path):
            write_private(path, b"x")
    finally:
        os.umask(before)
    assert {made.stat().st_mode & 0o077 for made in tmp_path.rglob("*")} == {0}


def test_a_link_is_written_and_removed_through(tmp_path):
    link, target = tmp_path / "link", tmp_path / "target"
    link.symlink_to(target)
    with pytest.raises(UserError, match="Cannot read"):
        read_bounded(link, 10)
    write_private(link, b"x")
    assert (link.is_symlink(), target.read_bytes()) == (True, b"x")
    remove(link)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("make", [os.mkfifo, Path.mkdir, lambda path: path.write_bytes(bytes(11))])
def test_only_a_small_ordinary_file_is_read(tmp_path, make):
    assert read_bounded(tmp_path / "odd", 10) is None
    make(tmp_path / "odd")
    with pytest.raises(UserError, match="Move or delete it"):
        read_bounded(tmp_path / "odd", 10)


@pytest.mark.parametrize(
    "use",
    [
        check_writable,
        lambda path: read_bounded(path, 10),
        lambda path: write_private(path, b""),
        lambda path: exclusive(path).__enter__(),
    ],
)
def test_a_home_that_is_a_file_is_named(tmp_path, use):
    (tmp_path / "home").touch()
    with pytest.raises(UserError, match="home/settings"):
        use(tmp_path / "home/settings")


def test_waiting_for_another_writer_ends(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "LOCK_WAIT_S", 0.05)
    holding, done = threading.Event(), threading.Event()

    def hold():
        with exclusive(tmp_path / "file"):
            holding.set()
            done.wait(30)

    holder = threading.Thread(target=hold)
    holder.start()
    holding.wait(30)
    with pytest.raises(UserError, match="still changing"), exclusive(tmp_path / "file"):
        pass
    done.set()
    holder.join()
