"""Shows that a long day leaks nothing. Linux only; run it from a checkout with the test programs installed.

    python -m benchmarks.soak engine    8 hours of recorded time and 500 cycles through the engine
    python -m benchmarks.soak app       the real app: a real locker cycled, its camera process killed
    python -m benchmarks.soak release   how soon a key frees the camera

The first two exit with 1 unless memory, threads and descriptors stay flat.
"""

import argparse
import math
import os
import signal
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import astuple, dataclass
from pathlib import Path

from bananalock.auth import counters
from bananalock.auth.store.file import Store
from bananalock.camera.frames import Frame
from bananalock.demo import footage
from bananalock.home import Home
from bananalock.runtime.control.channel import request
from bananalock.runtime.replay import Replay
from bananalock.session.events import Act, Decision
from bananalock.settings.schema import DEFAULTS, KeyStorage
from benchmarks.corpus import enrolled, use_models_in
from tests import lab
from tests.scenarios.rig import App, Webcam, running_app

HOURS = 8
CYCLES = 500
CYCLE_S = HOURS * 3600 / CYCLES
TYPING_S = (0.5, 36.0)
"""Into each cycle, so that the camera is also released and taken back."""
APP_CYCLES = 300
APP_KILL_EVERY = 25
KEY_PRESSES = 8
READINGS = 10
WARM_UP_READINGS = 2
"""Bounded caches, such as Qt's of pixmaps, fill during these."""
AWAY_S = 12.0
GROWTH_ALLOWED_MB = 5.0


@dataclass(frozen=True)
class Usage:
    megabytes: float
    threads: int
    descriptors: int

    @classmethod
    def of(cls, pid: int, when: str) -> "Usage":
        process = Path(f"/proc/{pid}")
        pages = int((process / "statm").read_text().split()[1])
        threads, descriptors = (len(list((process / part).iterdir())) for part in ("task", "fd"))
        usage = cls(pages * os.sysconf("SC_PAGE_SIZE") / 2**20, threads, descriptors)
        print(when, "{:7.1f} MB {:3} threads {:3} descriptors".format(*astuple(usage)), flush=True)
        return usage


def flat(readings: list[Usage]) -> bool:
    """The least of each half, since a reading may catch a passing thread or connection."""
    readings = readings[WARM_UP_READINGS:]
    early, late = (
        Usage(*map(min, zip(*map(astuple, half), strict=True)))
        for half in (readings[: len(readings) // 2], readings[len(readings) // 2 :])
    )
    grown = late.threads > early.threads or late.descriptors > early.descriptors
    return not grown and late.megabytes - early.megabytes <= GROWTH_ALLOWED_MB


class Loop:
    """Shaped like a Recording: the owner works, leaves, comes back and gestures, `cycles` times."""

    def __init__(self, cycles: int) -> None:
        length = round(CYCLE_S * footage.FPS)
        talking = list(footage.owner(footage.talking(2 * len(footage.TALKING) / footage.FPS)))
        away = list(footage.leave_and_return(stay_s=0.1, away_s=AWAY_S, after_s=0))
        self._frames = [talking[index % len(talking)] for index in range(length - len(away))] + away
        self._end = cycles * length + footage.FPS
        self._next = 0

    def skip_to(self, t: float) -> float | None:
        self._next = max(self._next, math.ceil(min(t * footage.FPS, self._end)))
        return self._next / footage.FPS if self._next < self._end else None

    def read(self, not_before: float = 0.0) -> Frame | None:
        if self._next >= self._end:
            return None
        self._next += 1
        return Frame(not_before, self._frames[(self._next - 1) % len(self._frames)])


def engine(cycles: int) -> bool:
    typing = [(cycle * CYCLE_S + TYPING_S[0], cycle * CYCLE_S + TYPING_S[1]) for cycle in range(cycles)]
    replay = Replay(Loop(cycles), [enrolled(footage.carphone_path())], DEFAULTS, typing=typing)  # type: ignore[arg-type]
    readings: list[Usage] = []
    counts = {Act.LOCK: 0, Act.UNLOCK: 0}

    def after_step(t: float, decisions: list[Decision]) -> None:
        replay.decisions.clear()  # the app keeps none either
        for act in (decision.act for decision in decisions if decision.act in counts):
            counts[act] += 1
            if act is Act.UNLOCK and counts[act] % max(1, cycles // READINGS) == 0:
                readings.append(Usage.of(os.getpid(), f"{t / 3600:5.2f} h {counts[act]:4} cycles"))

    replay.run(after_step)
    print(f"{counts[Act.LOCK]} locks, {counts[Act.UNLOCK]} unlocks, {time.process_time():.0f} s of CPU")
    return counts[Act.LOCK] == counts[Act.UNLOCK] == cycles and flat(readings)


@contextmanager
def guarded_desk(*arguments: str) -> Iterator[tuple[App, Webcam]]:
    """The app on a private desktop, at a model webcam that shows the owner."""
    with ExitStack() as stack:
        env = dict(os.environ)
        for part in (lab.isolated, lab.xvfb, lab.session_bus, lab.mate_screensaver):
            env = stack.enter_context(part(env))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        home, webcam = Home.at(folder / "home"), Webcam(folder / "webcam")
        os.environ.clear()
        os.environ.update(env | webcam.env)
        use_models_in(home)
        Store(home, KeyStorage.FILE).update(lambda _: (enrolled(footage.carphone_path()),))
        counters.note_enrolment(home, first=True)
        running = stack.enter_context(running_app(home, *arguments))
        running.is_well()
        yield running, webcam


def app(cycles: int) -> bool:
    readings = []
    with guarded_desk("--set", "always_watch=true", "--set", "keep_awake=true") as (running, webcam):
        for cycle in range(1, cycles + 1):
            request(running.home, {"command": "lock", "until_password": False}, lab.PATIENCE_S)
            if cycle % APP_KILL_EVERY == 0:
                os.kill(running.camera_process(), signal.SIGKILL)
                webcam.show("gesture")
            else:
                lab.unlock_mate(os.environ)
            running.is_well()
            webcam.show("owner")
            if cycle % max(1, cycles // READINGS) == 0:
                lab.wait_until(lambda: lab.call(os.environ, lab.MATE, "GetInhibitors")[0])
                readings.append(Usage.of(running.process.pid, f"{cycle:4} cycles"))
    return flat(readings)


def release(presses: int) -> bool:
    """From starting xdotool until the node is closed."""
    delays_ms = []
    with guarded_desk() as (running, webcam):
        descriptors = Path(f"/proc/{running.camera_process()}/fd")

        def held() -> bool:
            return any(descriptor.resolve() == webcam.node for descriptor in descriptors.iterdir())

        for press in range(presses):
            lab.wait_until(held)
            time.sleep(2 + press / presses)  # until the owner is seen, and at a different phase each time
            began = time.monotonic()
            lab.xdotool(os.environ, "key", "shift")
            lab.wait_until(lambda: not held())
            delays_ms.append(1000 * (time.monotonic() - began))
    print(f"Released after {statistics.median(delays_ms):.0f} ms; at worst {max(delays_ms):.0f} ms")
    return True


if __name__ == "__main__":
    parts = {"engine": (engine, CYCLES), "app": (app, APP_CYCLES), "release": (release, KEY_PRESSES)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", nargs="?", choices=parts, default="engine")
    parser.add_argument("--cycles", type=int)
    given = parser.parse_args()
    run, usual = parts[given.part]
    sys.exit(0 if run(given.cycles or usual) else 1)
