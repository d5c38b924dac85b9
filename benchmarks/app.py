"""The real tray app's CPU time, memory and start, with all its processes.

python -m benchmarks.app [VIDEO...]

Needs ffmpeg, Xvfb, trayer and mate-screensaver. Each VIDEO is shown by the tests' model of a YUYV webcam, so
a real driver's work is not counted. The first start has an empty cache, as after installing.
"""

import os
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from bananalock.auth import counters
from bananalock.auth.store.file import Store
from bananalock.camera.recording import Recording
from bananalock.home import Home
from bananalock.runtime.control.channel import request
from bananalock.settings.schema import KeyStorage
from benchmarks.clips import demo_video, encode, owner_of, to_yuyv
from benchmarks.corpus import MODELS, use_models_in
from benchmarks.speed import howdy_ms
from tests import lab
from tests.scenarios.rig import Webcam, running_app

GUARDING_S = 60
LOCKED_S = 30
REST_S = 10
CHECKS = 2
KEY_EVERY_S = 1.0
POLL_S = 0.01
SETTLE_S = 0.2


def family(app):
    main = psutil.Process(app.pid)
    return [main, *main.children(recursive=True)]


def cpu_s(processes):
    """From each process's own clock, as `clock_getcpuclockid` names it. psutil's moves in steps of 10 ms."""
    return sum(time.clock_gettime(~process.pid << 3 | 2) for process in processes)


def pss_mb(app):
    total = 0
    for process in family(app):
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 1e6


def core_share(app, seconds):
    processes = family(app)
    before = cpu_s(processes)
    time.sleep(seconds)
    return (cpu_s(processes) - before) / seconds


def presence_checks_ms(app, webcam):
    """Each from the last moment with the camera closed, until a little after it is closed again."""
    processes, camera = family(app), psutil.Process(app.camera_process())
    costs, pressed_at = [], 0.0

    def held():
        return any(file.path == str(webcam.node) for file in camera.open_files())

    lab.xdotool(os.environ, "key", "shift")
    app.frees(webcam)
    while len(costs) < CHECKS:
        before = cpu_s(processes)
        if time.monotonic() - pressed_at > KEY_EVERY_S:
            lab.xdotool(os.environ, "key", "shift")
            pressed_at = time.monotonic()
        time.sleep(3 * POLL_S)
        if held():
            lab.wait_until(lambda: not held())
            time.sleep(SETTLE_S)
            costs.append(1000 * (cpu_s(processes) - before))
    return costs


def start(stack, home):
    """The app, and the seconds until it has recognised the owner."""
    began = time.monotonic()
    app = stack.enter_context(running_app(home))
    while app.status()["state"] != "guarding":
        time.sleep(2 * POLL_S)
    return app, time.monotonic() - began


def measure(home, webcam, video):
    def report(name, seconds):
        share = core_share(app, seconds)
        howdy_share = howdy_ms(video) * 30 / 1000  # now, since a shared machine's speed drifts
        print(f"  {name:<22}{share:6.2%} of a core, {howdy_share / share:5.0f}x less; {pss_mb(app):.0f} MB")

    with ExitStack() as stack:
        app, waited_s = start(stack, home)
        print(f"  Start until guarding  {waited_s:.2f} s")
        if MODELS:  # once for a person who was enrolled from a file, the app waits for a blink
            app.logs("upgrade", "face")
        report("Guarding, camera on", GUARDING_S)
        costs = presence_checks_ms(app, webcam)
        print(f"  Presence checks       {' and '.join(f'{cost:.0f}' for cost in costs)} ms")
        request(home, {"command": "lock", "until_password": False}, lab.PATIENCE_S)
        report("Locked, owner in view", LOCKED_S)
        assert app.status()["state"] == "locked"
        lab.unlock_mate(os.environ)
        app.is_well()


def first_start(home):
    with ExitStack() as stack:
        began, peak_mb = time.monotonic(), 0.0
        app = stack.enter_context(running_app(home))
        while app.status()["state"] != "guarding":
            peak_mb = max(peak_mb, pss_mb(app))
            time.sleep(5 * POLL_S)
        waited_s = time.monotonic() - began
        time.sleep(REST_S)
        print(f"First start: {waited_s:.1f} s, at most {peak_mb:.0f} MB, then {pss_mb(app):.0f} MB")
        app.run("pause")
        time.sleep(1)
        print(f"Paused: {core_share(app, REST_S):.2%} of a core")


def main(folder, sources):
    videos = [encode(folder / f"{number}.mp4", source) for number, source in enumerate(sources)]
    owners = [owner_of(video) for video in videos]
    with ExitStack() as stack:
        env = dict(os.environ)
        for part in (lab.isolated, lab.xvfb, lab.session_bus, lab.mate_screensaver, lab.trayer):
            env = stack.enter_context(part(env))
        webcam = Webcam(folder / "webcam")
        os.environ.clear()
        os.environ.update(env | webcam.env | {"XDG_CACHE_HOME": str(folder / "cache")})
        for source, video, owner in zip(sources, videos, owners, strict=True):
            with Recording(video) as recording:
                webcam.play(to_yuyv(frame.bgr) for frame in iter(recording.read, None))
            home = Home.at(folder / video.stem)
            use_models_in(home)
            Store(home, KeyStorage.FILE).update(lambda _, owner=owner: (owner,))
            counters.note_enrolment(home, first=True)
            if video is videos[0]:
                first_start(home)
            print(source.name)
            measure(home, webcam, video)
            sys.stdout.flush()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), list(map(Path, sys.argv[1:])) or [demo_video(Path(scratch))])
