"""Starting at login, and the Applications folder, on macOS.

Both start a small app bundle, since macOS grants the camera only to an app that says why it wants it.
"""

import platform
import plistlib
import shlex
import shutil
import sys
from pathlib import Path

from bananalock.desktop import autostart
from bananalock.desktop.protocols import DesktopError
from bananalock.home import APP_ID, APP_NAME, Home, write_private

BUNDLE_NAME = "BananaLock.app"


def _agent_path() -> Path:
    return Path.home() / "Library/LaunchAgents" / f"{APP_ID}.plist"


def _launcher_path() -> Path:
    return Path.home() / "Applications" / BUNDLE_NAME


def _write_bundle(bundle: Path, home: Home | None) -> None:
    description = {
        "CFBundleExecutable": APP_NAME,
        "CFBundleIdentifier": APP_ID,
        "CFBundleName": "BananaLock",
        "CFBundlePackageType": "APPL",
        # A script has no architecture, and would be run under Rosetta.
        "LSArchitecturePriority": [platform.machine()],
        "LSUIElement": True,
        "NSCameraUsageDescription": "BananaLock uses the camera to lock the screen when you leave.",
    }
    script = bundle / "Contents/MacOS" / APP_NAME
    line = shlex.join(autostart.start_command(sys.executable, home))
    write_private(bundle / "Contents/Info.plist", plistlib.dumps(description))
    write_private(script, f"#!/bin/sh\nexec {line}\n".encode(errors="surrogateescape"))
    try:
        script.chmod(0o700)
    except OSError as error:
        raise DesktopError(f"Cannot make {script} executable: {error.strerror}.") from error


def _remove_bundle(bundle: Path) -> None:
    try:
        if bundle.exists():
            shutil.rmtree(bundle)
    except OSError as error:
        raise DesktopError(f"Cannot remove {bundle}: {error.strerror}. Remove it yourself.") from error


def is_enabled() -> bool:
    return _agent_path().exists()


def set_enabled(enabled: bool, home: Home | None = None) -> None:
    bundle = Home.at(None).data / BUNDLE_NAME  # its own, since the one in Applications is a separate choice
    if enabled:
        _write_bundle(bundle, home)
        agent = {"Label": APP_ID, "ProgramArguments": ["/usr/bin/open", "-g", str(bundle)], "RunAtLoad": True}
        write_private(_agent_path(), plistlib.dumps(agent))
    else:
        autostart.remove_entry(_agent_path())
        _remove_bundle(bundle)


def has_launcher() -> bool:
    return _launcher_path().exists()


def install_launcher(home: Home | None = None) -> None:
    _write_bundle(_launcher_path(), home)


def remove_launcher() -> None:
    _remove_bundle(_launcher_path())
