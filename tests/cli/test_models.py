"""`models list` and `models install`, against a server on this machine."""

import json
import sys

import pytest

from bananalock.cli.main import main
from bananalock.models.extra import files, loading
from tests.models.publisher import copies, held, publisher  # noqa: F401

# ruff: noqa: F811

pytestmark = pytest.mark.usefixtures("publisher")


@pytest.fixture
def run(home, capsys, monkeypatch):
    monkeypatch.setattr(loading, "load", lambda folder: None)  # the made-up files are not networks

    def run(*arguments):
        status = main(["--home", str(home.data), *map(str, arguments)])
        return status, *capsys.readouterr()

    return run


def states(out):
    return [json.loads(line)["state"] for line in out.splitlines()]


def test_list_says_what_is_missing_and_where_it_comes_from_and_fetches_nothing(run, publisher):
    status, out, _ = run("models")
    assert status == 0
    assert out.count("missing") == 4
    assert str(files.folder("")) in out
    assert all(file.url in out and file.licence in out for file in files.FILES)
    assert publisher.requested == []
    assert not files.folder("").exists()


def test_list_reads_the_folder_of_the_setting(run, copies):
    (copies / files.YUNET.name).write_bytes(b"damaged")
    assert run("config", "set", "models_dir", copies)[0] == 0
    assert states(run("models", "list", "--json")[1]) == ["installed", "damaged", "installed", "installed"]


def test_a_relative_folder_is_stored_in_full(run, copies, home, monkeypatch):
    monkeypatch.chdir(copies.parent)
    assert run("config", "set", "models_dir", copies.name)[0] == 0
    assert str(copies) in home.settings.read_text()


def test_install_says_what_it_downloads_and_does_so_once(run, publisher, home):
    status, out, err = run("models", "install", "--json")
    assert (status, states(out)) == (0, ["installed"] * 4)
    assert "Downloading 0.2 MB" in err
    assert all(file.url in err for file in files.FILES)
    assert "%|" not in err
    assert held(files.folder("")) == publisher.contents
    assert not home.data.exists()

    assert run("models", "install") == (0, f"The models are already installed in {files.folder('')}.\n", "")
    assert len(publisher.requested) == 4


def test_a_terminal_gets_a_progress_bar(run, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "%|" in run("models", "install")[2]


def test_install_from_a_folder(run, publisher, copies, tmp_path):
    status, _, err = run("--set", f"models_dir={tmp_path / 'own'}", "models", "install", "--from", copies)
    assert status == 0
    assert "Copying" in err
    assert held(tmp_path / "own") == publisher.contents
    assert publisher.requested == []


def test_a_failure_exits_with_2_and_the_remedy(run, publisher, tmp_path):
    publisher.answers[files.SFACE.name] = "not_found"
    status, out, err = run("models", "install", "--json")
    assert (status, out) == (2, "")
    assert "404" in err.splitlines()[-1]
    assert "--from DIR" in err.splitlines()[-1]

    status, _, err = run("models", "install", "--from", tmp_path / "nowhere")
    assert status == 2
    assert "nowhere is not a folder" in err
