"""The two commands that open windows: the app itself, and the demo."""

import logging
import os
import sys
from argparse import Namespace
from contextlib import suppress

from bananalock.cli.app_client import RunningApp
from bananalock.errors import UserError
from bananalock.runtime.control.channel import NotRunning, show_window
from bananalock.runtime.options import Options

WITHOUT_CAMERA = (
    "To see BananaLock work without one, run `bananalock demo` (from a checkout, `python3 run.py demo`), "
    "or play a video in its place with `--camera FILE`."
)


def has_display() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def app(options: Options, given: Namespace) -> int:
    if (options.overrides or options.camera or given.verbose) and RunningApp(options).running:
        raise UserError(
            "BananaLock is already running, so --set, --camera and --verbose would be ignored. "
            "Use `bananalock config set`, or `bananalock quit` first."
        )
    with suppress(NotRunning):
        show_window(options.home)
        print("BananaLock is already running.", file=sys.stderr)
        return 0
    from bananalock.runtime.camera_start import started_early

    with started_early():
        return _start_app(options)


def _start_app(options: Options) -> int:
    from bananalock.camera.devices import list_devices

    no_camera = "" if options.camera or list_devices() else f"No camera was found. {WITHOUT_CAMERA}"
    if not has_display() and not os.environ.get("QT_QPA_PLATFORM"):
        raise UserError(f"The app needs a graphical desktop, but no display was found. {no_camera}".strip())
    if no_camera:
        print(f"bananalock: {no_camera}", file=sys.stderr)
    from bananalock.cli.about import system_line
    from bananalock.ui.launch import run_app

    log = logging.getLogger(__name__)
    words = "Starting %s --set %s, --camera %s"
    status = run_app(options, lambda: log.info(words, system_line(), list(options.overrides), options.camera))
    log.info("Ended with status %d", status)
    return status


def demo(options: Options, given: Namespace) -> int:
    if has_display() and not (given.text or given.json):
        from bananalock.ui.launch import run_demo

        return run_demo()
    from bananalock.cli.recordings import say_decisions
    from bananalock.demo.scene import NAME, play

    if not given.json:
        print(f"{NAME} talks, leaves the desk, comes back, shuts his eyes and opens his mouth.", flush=True)
    play(lambda moment: say_decisions(given, "demo", moment.t, moment.decisions), real_time=False)
    return 0
