"""How often a program that opens the camera and streams, with no retry, gets it. Takes under 3 minutes.

    python -m benchmarks.contention

It uses the real app and its camera process, at the model webcam of the tests. Opens by another program make
the app keep off the camera, which would flatter the figure for recent input. So that figure is put together
from the share of the time that presence checks hold the camera, and from opens at random moments of a check.
"""

import fcntl
import os
import random
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from bananalock.perception.measurements import Attention, Observation
from bananalock.runtime.messages import CameraRequest
from bananalock.session.camera_schedule import CHECK_EVERY_S, SOONEST_CHECK_S
from benchmarks.soak import guarded_desk
from tests import lab
from tests.scenarios.rig import CameraProcess, Webcam, camera_process

DELAYS_MS = (0, 1, 2, 5, 10, 20)
"""From the other program's open to its S_FMT."""
CHECKS = 2
KEY_EVERY_S = 1.0
SAMPLE_S = 0.005
TRIALS = 100
WATCHING_TRIALS = 40
LISTING_AHEAD_S = (0.05, 0.15)
WATCHING_S = 0.2


def owned(node: Path) -> bool:
    """Without opening it, which the app would notice."""
    return f":{node.stat().st_ino} " in Path("/proc/locks").read_text()


def check_lengths_s() -> list[float]:
    """For how long each presence check of the real app holds the camera, while someone types."""
    with guarded_desk() as (app, webcam):
        app.ties_the_camera()
        typed_at = 0.0

        def type_until(held: bool) -> float:
            nonlocal typed_at
            while owned(webcam.node) != held:
                if time.monotonic() - typed_at >= KEY_EVERY_S:
                    lab.xdotool(os.environ, "key", "shift")
                    typed_at = time.monotonic()
                time.sleep(SAMPLE_S)
            return time.monotonic()

        type_until(held=False)
        lengths = []
        for _ in range(CHECKS):
            began = type_until(held=True)
            lengths.append(type_until(held=False) - began)
        return lengths


def wait_ms(node: Path) -> float:
    """From opening the node until it can be streamed from. 0 if the very next call succeeds."""
    descriptor = os.open(node, os.O_RDWR)
    opened = time.perf_counter()
    try:
        with suppress(BlockingIOError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return 0.0
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        return 1000 * (time.perf_counter() - opened)
    finally:
        os.close(descriptor)


def trials(
    process: CameraProcess,
    webcams: Sequence[Webcam],
    lead_up: Callable[[Path], None],
    attention: Attention = Attention.PRESENCE,
    count: int = TRIALS,
) -> list[float]:
    """Takes turns between cameras, since the one just opened by another program is left alone for 3 s."""
    waits = []
    for turn in range(count):
        node = webcams[turn % len(webcams)].node
        process.reports.clear()
        process.ask(CameraRequest(attention, str(node), may_yield=True))
        while not owned(node):
            time.sleep(SAMPLE_S / 5)
        lead_up(node)
        waits.append(wait_ms(node))
        process.turn_off()
    return waits


def show(case: str, waits: Sequence[float], share_held: float = 1.0) -> None:
    rates = (1 - share_held * statistics.fmean(wait > delay for wait in waits) for delay in DELAYS_MS)
    print(f"{case:44}{len(waits):7}", *(f"{rate:7.1%}" for rate in rates))


def main() -> None:
    lengths = check_lengths_s()
    check_s = statistics.fmean(lengths)
    with tempfile.TemporaryDirectory() as folder, lab.isolated(os.environ) as env:
        first = Webcam(Path(folder))
        webcams = first, first.another(2, "SECOND")
        os.environ.update(env | first.env)
        with camera_process() as process:

            def in_a_check(_: Path) -> None:
                time.sleep(random.uniform(0, check_s))

            def after_a_listing(node: Path) -> None:
                in_a_check(node)
                node.open().close()
                time.sleep(random.uniform(*LISTING_AHEAD_S))

            def while_watching(_: Path) -> None:
                lab.wait_until(lambda: process.all(Observation))
                time.sleep(random.uniform(0, WATCHING_S))

            checking = trials(process, webcams, in_a_check)
            listed = trials(process, webcams, after_a_listing)
            watching = trials(process, webcams, while_watching, Attention.UNLOCK, WATCHING_TRIALS)
    print(f"Load {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    print("A presence check holds the camera for", " and ".join(f"{length:.2f} s" for length in lengths))
    print(f"{'Success, by delay from open to S_FMT':44} trials", *(f"{delay:4} ms" for delay in DELAYS_MS))
    for case, every_s in [("steady", CHECK_EVERY_S), ("with pauses", SOONEST_CHECK_S)]:
        share_held = check_s / (check_s + every_s)
        show(f"Recent input, {case} (check every {every_s:.0f} s)", checking, share_held)
        print(f"  {1 - share_held:.1%} if the stream were never freed in time")
    show("After a listing", listed)
    show("Neither: during a presence check", checking)
    show("Neither: while analysing without a pause", watching)
    waits = sorted(checking + watching)
    median, most = statistics.median(waits), waits[len(waits) * 95 // 100]
    print(f"Released after {median:.2f} ms; 95% within {most:.2f} ms; at worst {waits[-1]:.2f} ms")


if __name__ == "__main__":
    main()
