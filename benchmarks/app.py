"""The real tray app and the commands, as a user meets them.

python -m benchmarks.app [VIDEO]

Needs ffmpeg, Xvfb and mate-screensaver. A video plays in the camera's place, so its decoding is counted and
a camera driver's work is not.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from bananalock.home import Home
from bananalock.runtime.control.channel import NotRunning, request
from benchmarks.corpus import use_models_in
from benchmarks.speed import encode, howdy_ms, owner_video
from tests import lab

WATCH_S = 40
REST_S = 20


def family(pid):
    children = [
        int(child)
        for task in Path(f"/proc/{pid}/task").iterdir()
        for child in (task / "children").read_text().split()
    ]
    return [pid, *(member for child in children for member in family(child))]


def cpu_s(pid):
    tasks = (task for member in family(pid) for task in Path(f"/proc/{member}/task").iterdir())
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9


def pss_mb(pid):
    rollups = (Path(f"/proc/{member}/smaps_rollup").read_text() for member in family(pid))
    return sum(int(text.split("Pss:")[1].split()[0]) for text in rollups) * 1024 / 1e6


def core_share(pid, seconds):
    before = cpu_s(pid)
    time.sleep(seconds)
    return (cpu_s(pid) - before) / seconds


def state(home):
    try:
        return request(home, {"command": "status"}, 5)["state"]
    except NotRunning:
        return None


def main(folder, source):
    video = encode(folder / "owner.mp4", source or owner_video(folder), seconds=200)
    howdy_share = howdy_ms(video) * 30 / 1000
    home = Home.at(folder / "home")
    use_models_in(home)
    command = [sys.executable, "-m", "bananalock", "--home", str(home.data)]
    with ExitStack() as stack:
        env = stack.enter_context(lab.isolated(os.environ))
        for part in (lab.xvfb, lab.session_bus, lab.mate_screensaver, lab.trayer):
            env = stack.enter_context(part(env))

        def run(*arguments):
            began = time.monotonic()
            subprocess.run([*command, *arguments], env=env, check=True, stdout=subprocess.DEVNULL)
            return time.monotonic() - began

        def report(name, share):
            less = howdy_share / max(share, 1e-6)
            print(f"{name:<26}{share:7.2%} of a core, {less:6.0f}x less; {pss_mb(app.pid):.0f} MB")

        run("--set", "key_storage=file", "enroll", "--name", "owner", "--from", str(video))
        began = time.monotonic()
        app = stack.enter_context(lab.running([*command, "--camera", str(video)], env))
        while state(home) != "guarding":
            time.sleep(0.03)
        print(f"Start until the owner is recognised: {time.monotonic() - began:.2f} s")
        for argument in ("--help", "status"):
            print(f"{argument}: {min(run(argument) for _ in range(3)):.2f} s")
        time.sleep(8)  # until a new display counts as quiet
        report("Guarding, owner in view", core_share(app.pid, WATCH_S))
        with lab.running(["xdotool", "type", "--delay", "200", "some words " * 30], env):
            lab.wait_until(lambda: not request(home, {"command": "status"}, 5)["camera_on"])
            report("Typing, camera released", core_share(app.pid, REST_S))
        run("pause")
        time.sleep(1)
        report("Paused", core_share(app.pid, REST_S))
        run("resume")
        run("lock")
        time.sleep(2)
        report("Locked, owner in view", core_share(app.pid, REST_S))
        assert state(home) == "locked"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), Path(sys.argv[1]) if sys.argv[1:] else None)
