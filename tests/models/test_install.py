"""Getting the extra models' files, with no real weights and no real host."""

import errno
import os
import tempfile
from pathlib import Path

import pytest

from bananalock.errors import UserError
from bananalock.home import Home
from bananalock.models.extra import files
from bananalock.models.extra import install as installing
from bananalock.models.extra.files import FileState
from bananalock.models.extra.install import install
from tests.models.publisher import SIZE_BYTES, copies, held, publisher  # noqa: F401

# ruff: noqa: F811

pytestmark = pytest.mark.usefixtures("publisher")
NAMES = FIRST, SECOND, THIRD, FOURTH = [file.name for file in files.FILES]


def ignore(done, total):
    pass


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "models"


@pytest.fixture
def read_only(monkeypatch):
    """Modes would not stop a test that runs as root."""

    def refuse(*_, **__):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    monkeypatch.setattr(tempfile, "TemporaryFile", refuse)
    monkeypatch.setattr(tempfile, "mkstemp", refuse)


def test_the_folder_is_the_setting_or_the_users_own():
    assert files.folder("") == Home.at(None).data / "models"
    assert files.folder("~/weights") == Path.home() / "weights"
    assert files.folder("weights") == Path.cwd() / "weights"
    assert files.folder("~no-such-user/weights").name == "weights"


def test_each_state_is_told(copies):
    (copies / FIRST).unlink()
    (copies / SECOND).write_bytes(bytes(SIZE_BYTES))
    (copies / THIRD).unlink()
    os.mkfifo(copies / THIRD)
    assert list(files.states(copies).values()) == ["missing", "damaged", "damaged", "installed"]
    assert set(files.states(copies / FOURTH).values()) == {FileState.MISSING}


def test_a_download_installs_every_file_and_reports_progress(publisher, folder):
    publisher.answers[SECOND] = "redirect"
    reports = []
    install(folder, None, lambda *report: reports.append(report))
    assert held(folder) == publisher.contents
    done, totals = zip(*reports, strict=True)
    assert set(totals) == {4 * SIZE_BYTES}
    assert (done[0], done[-1]) == (0, 4 * SIZE_BYTES)
    assert list(done) == sorted(done)
    assert 0 < done[1] < SIZE_BYTES


def test_only_missing_and_damaged_files_are_fetched(publisher, copies):
    (copies / SECOND).unlink()
    (copies / FOURTH).write_bytes(b"damaged")
    totals = set()
    install(copies, None, lambda _, total: totals.add(total))
    assert publisher.requested == [SECOND, FOURTH]
    assert totals == {2 * SIZE_BYTES}
    assert held(copies) == publisher.contents


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("not_found", "status 404"),
        ("silence", "did not answer in time"),
        ("stall", "did not answer in time"),
        ("cut", "connection was cut"),
        ("short", "shorter than"),
        ("altered", "checksum is wrong"),
        ("endless", "larger than"),
        ("redirect_loop", "not valid"),
    ],
)
def test_a_failed_download_stops_with_its_cause_and_changes_nothing(
    publisher, copies, monkeypatch, answer, cause
):
    if answer in ("silence", "stall"):
        monkeypatch.setattr(installing, "STALL_TIMEOUT_S", 0.2)
    (copies / SECOND).write_bytes(b"damaged")
    (copies / THIRD).unlink()
    before = held(copies)
    publisher.answers[SECOND] = answer
    with pytest.raises(UserError, match=f"{SECOND}: .*{cause}.*`bananalock models install --from DIR`"):
        install(copies, None, ignore)
    assert held(copies) == before
    assert set(publisher.requested) == {SECOND}


def test_a_server_that_is_down_is_named(publisher, folder):
    publisher.shutdown()
    publisher.server_close()
    with pytest.raises(UserError, match=r"127\.0\.0\.1.*cannot be reached"):
        install(folder, None, ignore)
    assert not folder.exists()


def test_cancelling_keeps_only_the_finished_files(publisher, folder):
    def cancel(done, _):
        if done > SIZE_BYTES:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        install(folder, None, cancel)
    assert held(folder) == {FIRST: publisher.contents[FIRST]}


def test_a_full_disk_leaves_no_partial_file(folder, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(UserError, match="No space left"):
        install(folder, None, ignore)
    assert held(folder) == {}


def test_copying_uses_no_network(publisher, copies, folder):
    install(folder, copies, ignore)
    assert held(folder) == publisher.contents
    assert publisher.requested == []


@pytest.mark.parametrize(
    "content", [None, bytes(SIZE_BYTES), bytes(SIZE_BYTES + 1)], ids=["no", "bad", "long"]
)
def test_a_copy_that_is_not_intact_is_refused(publisher, copies, folder, content):
    (copies / SECOND).unlink()
    if content:
        (copies / SECOND).write_bytes(content)
    with pytest.raises(UserError, match=f"no intact copy of {SECOND}. Get it from http"):
        install(folder, copies, ignore)
    assert list(held(folder)) == [FIRST]
    assert publisher.requested == []


def test_a_read_only_folder_is_a_fault_only_if_a_file_is_needed(publisher, copies, read_only):
    install(copies, None, ignore)
    (copies / FIRST).unlink()
    with pytest.raises(UserError, match=r"Read-only.*models_dir"):
        install(copies, None, ignore)
    assert publisher.requested == []


def test_the_files_can_be_shared_but_a_new_data_folder_stays_private(copies):
    install(files.folder(""), copies, ignore)
    assert (files.folder("") / FIRST).stat().st_mode & 0o777 == 0o644
    assert Home.at(None).data.stat().st_mode & 0o777 == 0o700
