"""What `doctor --report` adds to the checks. Each fact returns text that is then redacted."""

import os
import platform
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.metadata import PackageNotFoundError, version

import psutil

from bananalock.cli.app_client import QUICK_S
from bananalock.desktop.detect import available_lockers
from bananalock.errors import UserError
from bananalock.models.extra import files
from bananalock.runtime import diagnostics
from bananalock.runtime.camera_names import CameraNames
from bananalock.runtime.control.channel import NotRunning, request
from bananalock.runtime.options import Options
from bananalock.runtime.usable_settings import usable_settings
from bananalock.settings.kinds import Choice, Number, Switch
from bananalock.settings.schema import DEFAULTS, SETTINGS, differing, show

PACKAGES = ("dlib-bin", "numpy", "onnxruntime", "opencv-python-headless", "pillow", "PySide6-Essentials")
LOG_LINES = 200
"""About 25,000 characters. A GitHub issue takes 65,536."""


def facts(options: Options) -> dict[str, Callable[[], str]]:
    return {
        "system": _system,
        "packages": _packages,
        "desktop": _desktop,
        "cameras": partial(_cameras, options),
        "extras": partial(_extra_models, options),
        "changed": partial(_changed_settings, options),
        "app": partial(_app, options),
    }


def recent_log(options: Options) -> list[str]:
    """It was redacted as it was written."""
    try:
        return diagnostics.recent(options.home, LOG_LINES) or ["The diagnostic log is empty."]
    except UserError:
        return ["The diagnostic log cannot be read."]


def _system() -> str:
    name = platform.platform(terse=True)
    if sys.platform == "linux":
        with suppress(OSError):
            name = f"{platform.freedesktop_os_release()['PRETTY_NAME']}, kernel {platform.release()}"
    return f"{name}, {psutil.virtual_memory().total / 2**30:.0f} GiB of memory."


def _packages() -> str:
    def installed(package: str) -> str:
        with suppress(PackageNotFoundError):
            return version(package)
        return "not installed"

    return ", ".join(f"{package} {installed(package)}" for package in PACKAGES) + "."


def _desktop() -> str:
    displays = {"WAYLAND_DISPLAY": "Wayland", "DISPLAY": "X11"}
    names = [os.environ.get("XDG_CURRENT_DESKTOP"), *(v for k, v in displays.items() if os.environ.get(k))]
    desktop = ", ".join(filter(None, names)) or "Unknown"
    return f"{desktop}. Screen lockers: {', '.join(available_lockers()) or 'none'}."


def _cameras(options: Options) -> str:
    names = CameraNames(options.home)
    found = [f"{one.name} ({one.path}{', infrared' * one.infrared})" for one in names.connected]
    known = names.known.items()
    found += [f"{name} (not connected)" for key, (name, _) in known if not names.device_of(key)]
    return f"{', '.join(found) or 'None'}."


def _extra_models(options: Options) -> str:
    states = files.states(files.folder(usable_settings(options).models_dir))
    return ", ".join(f"{file.model} {state}" for file, state in states.items()) + "."


def _changed_settings(options: Options) -> str:
    settings = usable_settings(options)

    def value(key: str) -> str:
        if key == "camera":
            return CameraNames(options.home).in_text(settings.camera)
        return (
            show(settings, key) if isinstance(SETTINGS[key].kind, Number | Switch | Choice) else "<private>"
        )

    own = [f"{key} = {value(key)}" for key in differing(DEFAULTS, settings)]
    return f"{', '.join(own) or 'Nothing'}."


def _app(options: Options) -> str:
    with suppress(NotRunning):
        status = request(options.home, {"command": "status"}, QUICK_S)
        told = ", ".join(str(status[key]) for key in ("state", "reason", "camera") if status.get(key))
        return f"{told}{', with a problem' * bool(status['problem'])}."
    return "Not running."
