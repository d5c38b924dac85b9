"""The longest time that the interface's thread goes without a turn of its event loop.

xvfb-run python benchmarks/interface.py

It starts the real app in a throw-away home, with a cold model cache and no desktop services, on a video of
someone making the gesture. It walks the wizard and opens every window. It also counts the wizard's pages,
clicks and seconds. Exits 1 at a stall of 100 ms.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QDialog

from bananalock.home import Home, write_private
from bananalock.runtime.access_log import KEPT_BYTES
from bananalock.runtime.options import Options
from bananalock.runtime.service import Service
from bananalock.ui.common import application
from bananalock.ui.tray.app import TrayApp

LIMIT_MS = 100
BEAT_MS = 2
LINGER_S = 0.7
GIVE_UP_S = 120
NO_BUS = "unix:path=/nonexistent"
LOG_LINE = b'{"time": 1800000000, "event": "lock", "reason": "absent", "person": null}\n'
# In another process, so that this one holds no more than the app does.
MAKE_VIDEO = """
import sys
from bananalock.demo import footage
footage.write(sys.argv[1], list(footage.owner(footage.gesture() + footage.talking(2))) * 20)
"""

Script = Iterator[tuple[str, Callable[[], object]]]
"""Each part's name, and the condition that ends it."""


def linger(seconds: float = LINGER_S) -> Callable[[], bool]:
    end = time.monotonic() + seconds
    return lambda: time.monotonic() >= end


def through_wizard(app: TrayApp) -> Script:
    yield "start-up, until the wizard is open", lambda: app.windows.open
    wizard = app.windows.open["wizard"]
    wizard.page.download.setChecked(False)
    began, pages, clicks = time.monotonic(), 0, 0
    while "wizard" in app.windows.open:
        page, pages = wizard.page, pages + 1
        name = f"wizard: {type(page).__name__}"

        def gone(page: object = page) -> bool:
            return "wizard" not in app.windows.open or wizard.page is not page

        yield name, linger()
        yield name, lambda: gone() or wizard.next.isEnabled()
        if not gone():
            wizard.next.click()
            clicks += 1
        yield name, gone
    print(f"The wizard took {pages} pages, {clicks} clicks and {time.monotonic() - began:.0f} s.")


def through_windows(app: TrayApp) -> Script:
    app.windows.show_main()
    yield "status window", linger()
    app.windows.show_settings()
    yield "settings, with the live view", linger(2)
    settings = app.windows.open["settings"]
    settings.presets["relaxed"].click()
    yield "settings: a change that needs proof", lambda: settings.all_stored
    for tab in range(settings.tabs.count()):
        settings.tabs.setCurrentIndex(tab)
        yield "settings: the other tabs", linger()
    settings.close()
    app.windows.show_people()
    yield "people", linger()
    people = app.windows.open["people"]
    for opener in (people.card.rename, people.add):
        opener.click()
        yield "people: its dialogs", linger()
        for dialog in people.findChildren(QDialog):
            dialog.reject()
    people.close()
    app.windows.show_log()
    yield "a full access log", linger(2)


def longest_stalls_ms(qt: QApplication, script: Script) -> dict[str, float]:
    stalls: defaultdict[str, float] = defaultdict(float)
    part, ended = next(script)
    began = last = time.perf_counter()

    def beat() -> None:
        nonlocal part, ended, last
        now = time.perf_counter()
        stalls[part], last = max(stalls[part], 1000 * (now - last)), now
        if now - began > GIVE_UP_S:
            qt.exit(1)
        elif ended():
            if step := next(script, None):
                part, ended = step
            else:
                qt.exit(0)

    timer = QTimer(interval=BEAT_MS, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(beat)
    timer.start()
    if qt.exec():
        sys.exit(f"Gave up in: {part}")
    return stalls


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(dict.fromkeys(("DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"), NO_BUS))
        os.environ.update(XDG_CACHE_HOME=scratch, OPENBLAS_NUM_THREADS="1")
        video = Path(scratch, "owner.mp4")
        subprocess.run([sys.executable, "-c", MAKE_VIDEO, video], check=True)
        options = Options(Home.at(Path(scratch, "home")), {"key_storage": "file"}, video)
        write_private(options.home.log, LOG_LINE * (KEPT_BYTES // len(LOG_LINE)))
        began = time.perf_counter()
        with closing(Service(options, desktop=False).start()) as service:
            qt = application.create()
            with closing(TrayApp(service)) as app:
                print(
                    f"{1000 * (time.perf_counter() - began):6.0f} ms  starting Qt, before anything is shown"
                )
                stalls = longest_stalls_ms(qt, chain(through_wizard(app), through_windows(app)))
        for part, stall_ms in stalls.items():
            print(f"{stall_ms:6.0f} ms  {part}")
        print(f"Longest stall on {qt.platformName()}: {max(stalls.values()):.0f} ms, of {LIMIT_MS} allowed.")
    return int(max(stalls.values()) >= LIMIT_MS)


if __name__ == "__main__":
    sys.exit(main())
