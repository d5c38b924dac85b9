"""The real app as a subprocess, and a webcam that can be told what to show."""

import fcntl
import json
import mmap
import os
import shutil
import signal
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil
import pytest

from bananalock.auth.store.file import Store
from bananalock.camera.contention import other_holders
from bananalock.runtime.access_log import AccessLog
from bananalock.runtime.control.channel import NotRunning, request
from bananalock.runtime.messages import CameraRequest, Configuration
from bananalock.runtime.vision_client import VisionClient
from bananalock.settings.schema import DEFAULTS, KeyStorage
from tests import lab
from tests.footage_fixtures import bananalock, command_line, stranger

SERIAL = "SN4711"
PATIENCE_S = 60
CAMERA_PROCESS, WATCHDOG = "bananalock.runtime.camera_main", "bananalock.runtime.watchdog"


class Webcam:
    """See driver/sitecustomize.py. Processes started with `env` find it."""

    def __init__(self, root, number=0, serial=SERIAL, name="Webcam"):
        self.root, self.number, self.serial, self.name = root, number, serial, name
        self.env = {"WEBCAM_MODEL": str(root), "PYTHONPATH": str(Path(__file__).with_name("driver"))}
        if not (root / "dev").exists():
            (root / "dev").mkdir(parents=True)
            np.save(root / "stranger.npy", stranger())
        self._file, self.state = root / f"camera-{number}.json", {"rotation": 0, "first_frame_s": 0}
        self.show("owner")
        self.plug()

    def another(self, number, serial, name="Other webcam"):
        """A further camera, plugged in, with a scene of its own. The lowest number is listed first."""
        return Webcam(self.root, number, serial, name)

    def show(self, scene):
        self._set(scene=scene, since=time.monotonic())

    def play(self, yuyv_frames):
        """Shows these 640x480 frames in a loop."""
        with (self.root / "frames.yuyv").open("wb") as file:
            file.writelines(frame.tobytes() for frame in yuyv_frames)
        self.show("recorded")

    def turn(self, degrees):
        """Its pictures are upright once turned clockwise by this. At 90 and 270 they are 480 by 640."""
        self._set(rotation=degrees)

    def delay_first_frame(self, seconds):
        self._set(first_frame_s=seconds)

    def _set(self, **state):
        self.state |= state
        (self.root / "next").write_text(json.dumps(self.state))
        (self.root / "next").replace(self._file)

    def plug(self, number=None, serial=None):
        """Each number has a port of its own. The other methods are about the node plugged in last."""
        number, serial = self.number if number is None else number, serial or self.serial
        interface = self.root / f"usb/1-{number}/1-{number}:1.0"
        interface.mkdir(parents=True, exist_ok=True)
        (interface / "bInterfaceNumber").write_text("00")
        (interface.parent / "serial").write_text(serial)
        entry = self.root / f"class/video{number}"
        entry.mkdir(parents=True)
        (entry / "name").write_text(self.name)
        (entry / "model").symlink_to(self._file)
        (entry / "device").symlink_to(interface)
        self.node = self.root / "dev" / entry.name
        self.node.write_bytes(bytes(mmap.PAGESIZE))

    def unplug(self):
        shutil.rmtree(self.root / "class" / self.node.name)
        self.node.unlink()

    def held(self):
        return bool(other_holders(self.node))

    @contextmanager
    def stalling(self):
        """A camera process that starts meanwhile waits, so what the app says of the last one stays."""
        (self.root / "stall").touch()
        try:
            yield
        finally:
            (self.root / "stall").unlink()

    @contextmanager
    def in_a_call(self):
        """Opens the node, and streams as soon as it is free."""

        def stream():
            with suppress(BlockingIOError):
                fcntl.flock(node, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return True

        with self.node.open("r+b") as node, mmap.mmap(node.fileno(), 0):
            lab.wait_until(stream, "the camera to be given up")
            yield


class App:
    def __init__(self, home, process):
        self.home = home
        self.process = process
        self.pid = process.pid
        """Of the main process, which changes when the watchdog restarts it."""

    def status(self):
        assert psutil.Process(self.pid).status() != psutil.STATUS_ZOMBIE, "the app has ended"
        with suppress(NotRunning):
            return request(self.home, {"command": "status"}, PATIENCE_S)
        return {"state": "starting", "problem": None}

    def reaches(self, *states):
        def reached():
            return status if (status := self.status())["state"] in states else None

        return self._wait(reached, states)

    def complains(self, words):
        self._wait(lambda: words in (self.status()["problem"] or ""), words)

    def is_well(self):
        self._wait(lambda: (s := self.status())["state"] == "guarding" and not s["problem"], "all to be well")

    def ties_the_camera(self):
        """No gesture unlocks before this, which may come seconds after the app says that it is guarding."""
        self._wait(lambda: Store(self.home, KeyStorage.FILE).load()[0].cameras, "the camera to be tied")
        self.reload()

    def frees(self, webcam):
        """The node alone is also free for a moment whenever the app reopens it."""
        self._wait(lambda: not self.status()["camera_on"] and not webcam.held(), "the camera to be freed")

    def reload(self):
        """Returns once the files are in force, and the log is written."""
        request(self.home, {"command": "reload"}, PATIENCE_S)

    def stays(self, *states, seconds):
        until = time.monotonic() + seconds
        while time.monotonic() < until:
            assert (status := self.status())["state"] in states, (status, self.log())
            time.sleep(0.1)

    def run(self, *arguments):
        return bananalock(self.home, *arguments)

    def log(self):
        return [(entry.event, entry.reason) for entry in AccessLog(self.home).entries()]

    def logs(self, event, reason):
        self._wait(lambda: (event, reason) in self.log(), f"{event} {reason} in the log")

    def camera_process(self):
        return lab.wait_until(lambda: helper_of(self.pid, CAMERA_PROCESS), "a camera process")

    def watchdog(self):
        return lab.wait_until(lambda: helper_of(self.pid, WATCHDOG), "a watchdog")

    def is_restarted(self):
        self.pid = lab.wait_until(lambda: next(iter(mains_of(self.home) - {self.pid}), None), "a restart")

    def kill(self):
        """With its watchdog, so that nothing locks or restarts."""
        camera, watchdog = self.camera_process(), self.watchdog()
        os.kill(self.pid, signal.SIGSTOP)
        os.kill(watchdog, signal.SIGKILL)
        os.kill(self.pid, signal.SIGKILL)
        lab.wait_until(
            lambda: not command_of(self.pid) and not command_of(camera), "the camera process to follow"
        )

    def _wait(self, condition, what):
        try:
            return lab.wait_until(condition, what, PATIENCE_S)
        except AssertionError as error:
            raise AssertionError(f"{error}: {self.status()} {self.log()}") from None


class CameraProcess:
    """The camera process alone, behind the app's own client."""

    def __init__(self):
        self.reports, self._seen = [], 0
        self.client = VisionClient(self.reports.append, lambda: None)
        self.ask = self.client.ask
        self.pid = lab.wait_until(lambda: helper_of(os.getpid(), CAMERA_PROCESS))

    def all(self, kind):
        return [report for report in self.reports if isinstance(report, kind)]

    def next(self, kind):
        """The first report of that kind after the one last returned."""

        def found():
            self.client.check()
            while self._seen < len(self.reports):
                self._seen += 1
                if isinstance(report := self.reports[self._seen - 1], kind):
                    return report
            return None

        return lab.wait_until(found, kind.__name__, PATIENCE_S)

    def turn_off(self):
        self.ask(CameraRequest())
        assert self.client.released.wait(PATIENCE_S)


@contextmanager
def camera_process():
    process = CameraProcess()
    with closing(process.client) as client:
        client.start()
        client.configure(Configuration((), DEFAULTS))
        yield process


def command_of(pid):
    """Empty once it has ended."""
    with suppress(OSError):
        return Path(f"/proc/{pid}/cmdline").read_bytes()
    return b""


def helper_of(parent, module):
    with suppress(psutil.Error):
        children = psutil.Process(parent).children()
        return next((child.pid for child in children if module.encode() in command_of(child.pid)), None)


def mains_of(home):
    """The apps that a watchdog has started for this test's own home."""
    start = f"-P\0-m\0bananalock\0--home\0{home.data}\0".encode()
    candidates = {pid for pid in psutil.pids() if start in command_of(pid)}
    with suppress(psutil.Error):  # one that is starting a helper is briefly seen twice
        return {pid for pid in candidates if psutil.Process(pid).ppid() not in candidates}
    return set()


@contextmanager
def running_app(home, *arguments, wrap=lambda command: command, crashes=False):
    """Fails afterwards if the app printed a traceback, unless it `crashes`."""
    errors = home.data.with_name(f"stderr-{time.monotonic()}")
    env = os.environ | {"QT_QPA_PLATFORM": "xcb"}
    command = wrap(command_line(home, *arguments))
    with errors.open("w") as stderr, lab.running(command, env, stderr=stderr) as process:
        try:
            yield App(home, process)
        finally:
            for pid in mains_of(home):
                os.kill(pid, signal.SIGTERM)
                lab.wait_until(lambda pid=pid: not command_of(pid), "the restarted app to end")
            print(errors.read_text(), end="")
    assert crashes or "Traceback" not in errors.read_text()


@pytest.fixture
def webcam(tmp_path, monkeypatch):
    camera = Webcam(tmp_path / "webcam")
    for name, value in camera.env.items():
        monkeypatch.setenv(name, value)
    return camera


def unlocks_by_gesture(app, webcam):
    webcam.show("gesture")
    app.is_well()
    webcam.show("owner")
    assert not lab.mate_is_active(os.environ)
    app.logs("unlock", "gesture")
