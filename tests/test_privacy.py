"""The app and the commands use no network, and leave no file but their own."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import skimage.data

from bananalock.demo import footage
from tests import lab

OUR_FOLDERS = (".cache/bananalock", ".config/bananalock", ".local/share/bananalock")
FONT_CACHE = ".cache/fontconfig"
"""Any program that draws text may refresh it."""


class Sandbox:
    """Runs programs with a fresh HOME, in a namespace with no network, and records their sockets."""

    def __init__(self, env, folder):
        self.home = Path(env["HOME"])
        # The test process has the switch already, and its children must not rely on inheriting it.
        unset = ("ORT_DISABLE_TELEMETRY", "XDG_CACHE_HOME")
        self.env = {name: value for name, value in env.items() if name not in unset}
        self._trace = folder / "trace"

    def command(self, *arguments):
        strace = [
            "strace",
            "-f",
            "--seccomp-bpf",
            "-A",
            "-o",
            self._trace,
            "-e",
            "trace=connect,sendto,sendmsg",
        ]
        return [*map(str, ["unshare", "--map-current-user", "--net", *strace, sys.executable, *arguments])]

    def run(self, *arguments):
        return subprocess.run(self.command(*arguments), env=self.env, capture_output=True, text=True)

    def addresses_tried(self):
        return re.findall(r"sa_family=AF_INET.*?}", self._trace.read_text(errors="replace"))

    def foreign_files(self):
        files = (str(path.relative_to(self.home)) for path in self.home.rglob("*") if not path.is_dir())
        return [name for name in files if not name.startswith((*OUR_FOLDERS, FONT_CACHE))]


@pytest.fixture
def sandbox(xvfb, tmp_path):
    if subprocess.run(["unshare", "--map-current-user", "--net", "true"]).returncode:
        pytest.skip("this user may not make a network namespace")
    return Sandbox(xvfb | {"QT_QPA_PLATFORM": "xcb"}, tmp_path)


def test_the_sandbox_notices_a_connection_and_a_file(sandbox):
    sandbox.run("-c", "import socket; socket.socket().connect_ex(('127.0.0.1', 9))")
    (sandbox.home / "stray").touch()
    assert len(sandbox.addresses_tried()) == 1
    assert sandbox.foreign_files() == ["stray"]


def test_the_app_and_the_commands_stay_on_this_machine(sandbox, film, tmp_path):
    def bananalock(*arguments):
        return sandbox.run("-m", "bananalock", *arguments)

    video = film(list(footage.owner(footage.talking(4)))[::3] * 15, fps=10)
    photos = tmp_path / "photos"
    for name, count in (("Alex", 10), ("Sam", 1)):
        (photos / name).mkdir(parents=True)
        for number in range(count):
            shutil.copy(Path(skimage.data.data_dir, "astronaut.png"), photos / name / f"{number}.png")
    for arguments in (
        ("--set", "key_storage=file", "enroll", "--name", "Alex", "--from", footage.carphone_path()),
        ("replay", footage.carphone_path()),
        ("identify", footage.carphone_path()),
        ("evaluate", photos),
        ("--verbose", "cameras"),
        ("--camera", video, "verify"),
    ):
        assert (done := bananalock(*arguments)).returncode == 0, done.stderr
    assert "frames a second" in bananalock("--camera", video, "doctor", "--report").stdout

    with lab.running(sandbox.command("-m", "bananalock", "--camera", video), sandbox.env) as app:
        lab.wait_until(lambda: "Guarding" in bananalock("status").stdout, "the app to guard")
        assert bananalock("quit").returncode == 0
        assert app.wait(lab.PATIENCE_S) == 0

    assert sandbox.addresses_tried() == []
    assert sandbox.foreign_files() == []
