"""A small process that locks the desktop and restarts the app if the app crashes, hangs or is killed.

The app writes lines to its standard input: first a `Recovery`, then a heartbeat every few seconds. An app
that ends cleanly kills the watchdog first.
"""

import os
import queue
import sys
import threading
import time
from contextlib import suppress

import psutil

from bananalock.runtime.children import ignore_ending_signals, is_stopped

HEARTBEAT, FAILED = b"alive\n", b"failed\n"
HEARTBEAT_EVERY_S = 2.0
WAIT_S = 2.5
SILENT_WAITS = 2
"""Counted in waits, so that a machine that was suspended or stalled as a whole does not look like a hang."""
STARTING_WAITS = 12
"""The first heartbeat may wait for the keyring and the bus."""


def wait_for_failure(pid: int, lines: queue.SimpleQueue[bytes]) -> None:
    waits_left = STARTING_WAITS
    while waits_left:
        try:
            waits_left = SILENT_WAITS if lines.get(timeout=WAIT_S) == HEARTBEAT else 0
        except queue.Empty:
            waits_left = 0 if is_stopped(pid) else waits_left - 1


def main() -> None:
    ignore_ending_signals()
    started_at = time.monotonic()
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    # Not sys.stdin, whose lock a daemon thread would hold while Python exits.
    pipe = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    pid, _, instructions = pipe.readline().partition(b" ")

    def read() -> None:
        for line in pipe:
            lines.put(line)
        lines.put(FAILED)

    threading.Thread(target=read, daemon=True).start()
    with suppress(psutil.Error):  # it has gone already
        app = psutil.Process(int(pid))
        wait_for_failure(app.pid, lines)
        app.kill()  # psutil makes sure that the number still means the same process
    from bananalock.runtime.recovery import Recovery  # until now, the watchdog stays small

    Recovery.decode(instructions).carry_out(lived_s=time.monotonic() - started_at)


if __name__ == "__main__":
    main()
