#!/usr/bin/env python3
"""Sets up a fresh checkout and runs it. Needs only Python 3.11 or later.

python3 run.py [ARGS]              the app; ARGS go to `bananalock`
python3 run.py deb [--models DIR]  builds the Debian package into dist/
python3 run.py test [ARGS]         the linters and the quick tests; ARGS go to pytest
python3 run.py test-slow [ARGS]    the tests that need whole desktops
python3 run.py test-system [ARGS]  the Debian package with real sudo and PAM, in a private root
"""

from __future__ import annotations

import ctypes
import hashlib
import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if sys.platform == "win32" else "bin")
STAMP = VENV / "installed.txt"
MODELS_STAMP = VENV / "models-offered"
NO_DOWNLOAD = "BANANALOCK_NO_DOWNLOAD"
GLOBAL_OPTIONS = ("--home", "--set", "--camera", "--verbose")
PYPROJECT = ROOT / "pyproject.toml"
APT_LOCK_TIMEOUT_S = 120

# What Qt's wheels link against and do not bundle, by Debian package.
QT_LIBRARIES = {
    "libdbus-1-3": "libdbus-1.so.3",
    "libegl1": "libEGL.so.1",
    "libfontconfig1": "libfontconfig.so.1",
    "libgl1": "libGL.so.1",
    "libglib2.0-0": "libglib-2.0.so.0",
    "libwayland-client0": "libwayland-client.so.0",
    "libwayland-cursor0": "libwayland-cursor.so.0",
    "libx11-xcb1": "libX11-xcb.so.1",
    "libxcb-cursor0": "libxcb-cursor.so.0",
    "libxcb-icccm4": "libxcb-icccm.so.4",
    "libxcb-image0": "libxcb-image.so.0",
    "libxcb-keysyms1": "libxcb-keysyms.so.1",
    "libxcb-randr0": "libxcb-randr.so.0",
    "libxcb-render-util0": "libxcb-render-util.so.0",
    "libxcb-render0": "libxcb-render.so.0",
    "libxcb-shape0": "libxcb-shape.so.0",
    "libxcb-shm0": "libxcb-shm.so.0",
    "libxcb-sync1": "libxcb-sync.so.1",
    "libxcb-util1": "libxcb-util.so.1",
    "libxcb-xfixes0": "libxcb-xfixes.so.0",
    "libxcb-xkb1": "libxcb-xkb.so.1",
    "libxkbcommon-x11-0": "libxkbcommon-x11.so.0",
}
FONT_PACKAGE = "fonts-dejavu-core"
FONT_FOLDER = Path("/usr/share/fonts")
# The programs that tests start, or for a plug-in its file, by Debian package.
TEST_PROGRAMS = {
    "dbus": "dbus-daemon",
    "desktop-file-utils": "desktop-file-validate",
    "gnome-keyring": "gnome-keyring-daemon",
    "i3lock": "i3lock",
    "libglib2.0-bin": "gio",
    "mate-screensaver": "mate-screensaver",
    "openbox": "openbox",
    "pulseaudio-utils": "paplay",
    "strace": "strace",
    "trayer": "trayer",
    "xdotool": "xdotool",
    "xvfb": "Xvfb",
}
SLOW_TEST_PROGRAMS = {
    "alsa-utils": "aplay",
    "appstream": "appstreamcli",
    "dunst": "dunst",
    "gjs": "gjs",
    "gnome-shell": "gnome-shell",
    "gstreamer1.0-pipewire": "/usr/lib/*/gstreamer-1.0/libgstpipewire.so",
    "gstreamer1.0-plugins-base": "/usr/lib/*/gstreamer-1.0/libgstapp.so",
    "gstreamer1.0-plugins-good": "/usr/lib/*/gstreamer-1.0/libgstjpeg.so",
    "gstreamer1.0-tools": "gst-launch-1.0",
    "mate-session-manager": "mate-session",
    "pipewire": "pipewire",
    "pipewire-alsa": "/usr/share/alsa/alsa.conf.d/50-pipewire.conf",
    "pipewire-bin": "pw-play",
    "pipewire-pulse": "pipewire-pulse",
    "sway": "sway",
    "swaylock": "swaylock",
    "systemd": "systemd-analyze",
    "wireplumber": "wireplumber",
    "wtype": "wtype",
    "x11-xserver-utils": "xrandr",
    "xscreensaver": "xscreensaver",
    "xsecurelock": "xsecurelock",
    "xss-lock": "xss-lock",
}
SYSTEM_TEST_PROGRAMS = {"debootstrap": "debootstrap"}
# The tests' reference. It asks for dlib's source package, which would compile for minutes.
REFERENCE = "face-recognition==1.3.0"
# Parts of the dependencies that nothing here loads. pip cannot install a part of a package.
# The tools for translators stay, with the QML libraries that they link against.
UNUSED = (
    "numpy/**/tests",
    "onnx/backend/test",
    "onnxruntime/capi/libonnxruntime.so*",  # for C programs: the Python module holds its own copy
    *(f"PySide6/{tool}" for tool in ("assistant", "designer", "qml*")),
    *(f"PySide6/Qt{module}*" for module in ("Designer", "Labs", "OpenGL", "Qml", "Quick")),
    *(f"PySide6/Qt/{folder}" for folder in ("libexec", "metatypes", "qml")),
    *(f"PySide6/Qt/lib/libQt6{name}*" for name in ("Designer", "Labs", "Lottie", "Wayland*Compositor")),
    *(f"PySide6/Qt/lib/libQt6Quick{name}*" for name in ("Controls", "Dialogs", "Templates")),
    *(f"PySide6/Qt/plugins/{kind}" for kind in ("designer", "qml*", "sql*", "vector*", "wayland-*-server")),
    *(f"PySide6/Qt/translations/{part}_*" for part in ("assistant", "designer", "qtdeclarative")),
)


def say(text: str) -> None:
    print(f"run.py: {text}", file=sys.stderr, flush=True)


def set_up(*command: str | Path) -> bool:
    """Writes to standard error, since standard output belongs to the app."""
    return subprocess.run(command, cwd=ROOT, stdout=sys.stderr, check=False).returncode == 0


def loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def is_installed(program: str) -> bool:
    if program.startswith("/"):
        # Other distributions keep their plug-ins elsewhere.
        return not shutil.which("apt-get") or any(Path("/").glob(program[1:]))
    return shutil.which(program) is not None


def missing_packages(programs: dict[str, str]) -> dict[str, str]:
    """What each missing package would provide."""
    missing = {package: library for package, library in QT_LIBRARIES.items() if not loads(library)}
    missing |= {package: program for package, program in programs.items() if not is_installed(program)}
    if not any(FONT_FOLDER.rglob("*.[ot]t[fc]")):
        missing[FONT_PACKAGE] = "a font"
    if not STAMP.exists() and importlib.util.find_spec("ensurepip") is None:
        missing[f"python3.{sys.version_info.minor}-venv"] = "Python's venv module"
    return missing


def install_packages(missing: dict[str, str]) -> bool:
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    if not all(map(shutil.which, [*sudo, "apt-get"])):
        say(f"These are missing. Install them with your package manager: {', '.join(missing.values())}.")
        say(f"On Debian, the packages are: {' '.join(missing)}")
        return False
    say(f"Installing system packages with {' '.join([*sudo, 'apt-get'])}: {' '.join(missing)}")
    options = ["-qq", "-o", f"DPkg::Lock::Timeout={APT_LOCK_TIMEOUT_S}"]
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", *options]
    set_up(*apt, "update")  # one unreachable repository fails this, and need not matter
    return set_up(*apt, "install", "--yes", "--no-install-recommends", *missing)


def remove_unused(environment: Path, patterns: Iterable[str]) -> None:
    for pattern in patterns:
        for path in list(environment.glob(f"lib/python*/site-packages/{pattern}")):
            shutil.rmtree(path) if path.is_dir() else path.unlink()


def install_project(dev: bool) -> None:
    # If any of these changes, a new environment is needed: it holds absolute paths, and pip restores nothing.
    basis = f"{ROOT} {sys.version_info.major}.{sys.version_info.minor} {UNUSED}"
    wanted = [basis, hashlib.sha256(PYPROJECT.read_bytes()).hexdigest(), *(["dev"] if dev else [])]
    python = shutil.which("python", path=SCRIPTS)
    installed = STAMP.read_text(encoding="utf-8").splitlines() if python and STAMP.exists() else []
    if installed[: len(wanted)] == wanted:
        return
    say(f"Installing BananaLock into {VENV}. The first time, this takes a minute or two.")
    pip = (SCRIPTS / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check")
    if not (
        (installed[:1] == [basis] or set_up(sys.executable, "-m", "venv", "--clear", VENV))
        and set_up(*pip, "--prefer-binary", "--editable", ".[dev]" if dev else ".")
        and (not dev or set_up(*pip, "--no-deps", REFERENCE))
    ):
        sys.exit("run.py: The installation failed. Fix the error above, then run this again.")
    if sys.platform == "linux":
        remove_unused(VENV, UNUSED)
    STAMP.write_text("\n".join(wanted), encoding="utf-8")


def prepare(programs: dict[str, str]) -> None:
    missing = missing_packages(programs) if sys.platform == "linux" else {}
    # Most commands need no window, so the app is tried even without Qt's libraries. The tests are not.
    if missing and not install_packages(missing) and programs:
        sys.exit("run.py: The tests cannot run without those packages.")
    install_project(dev=bool(programs))


def offer_models(arguments: list[str]) -> None:
    """Once, before the app's first start or the first enrolment. Without them BananaLock still works."""
    options, rest = [], list(arguments)
    while rest and (name := rest[0].partition("=")[0]) in GLOBAL_OPTIONS:
        count = 1 if "=" in rest[0] or name == "--verbose" else 2
        options, rest = options + (rest[:count] if name != "--camera" else []), rest[count:]
    if rest[:1] in ([], ["enroll"]) and not (MODELS_STAMP.exists() or os.environ.get(NO_DOWNLOAD)):
        say(f"Downloading the extra models. Set {NO_DOWNLOAD}=1 to skip this.")
        command = [SCRIPTS / "bananalock", *options, "models", "install"]
        if subprocess.run(command, stdout=sys.stderr, check=False).returncode:
            say("Continuing without the extra models. To try again, run `python3 run.py models install`.")
        MODELS_STAMP.touch()


def check(commands: Iterable[list[str]]) -> int:
    """Runs them all, so that one run shows every failure."""
    failed = []
    for program, *arguments in commands:
        line = shlex.join([program, *arguments])
        say(line)
        if subprocess.run([SCRIPTS / program, *arguments], cwd=ROOT, check=False).returncode:
            failed.append(line)
    if failed:
        say(f"Failed: {'; '.join(failed)}")
    return 1 if failed else 0


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"run.py: BananaLock needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    if arguments[:1] == ["test"]:
        prepare(TEST_PROGRAMS)
        linters = [["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy"]]
        for system in sorted({"linux", "win32", "darwin"} - {sys.platform}):
            linters.append(["mypy", "--platform", system, "--cache-dir", f".mypy_cache/{system}"])
        return check([*linters, ["lint-imports"], ["pytest", "-n", "2", *arguments[1:]]])
    if arguments[:1] == ["test-slow"]:
        prepare(TEST_PROGRAMS | SLOW_TEST_PROGRAMS)
        return check([["pytest", "-n", "2", "-m", "slow", *arguments[1:]]])
    if arguments[:1] in (["deb"], ["test-system"]) and not shutil.which("dpkg-deb"):
        sys.exit(f"run.py: {arguments[0]} needs Debian, or a system that is based on it.")
    if arguments[:1] == ["deb"]:
        install_project(dev=False)
        return subprocess.call([SCRIPTS / "python", ROOT / "packaging/deb.py", *arguments[1:]])
    if arguments[:1] == ["test-system"]:
        if os.geteuid() != 0:
            sys.exit("run.py: Run test-system as root. It installs the package only in a private container.")
        prepare(SYSTEM_TEST_PROGRAMS)
        tests = ["pytest", "-m", "system", *arguments[1:]]
        return check([["python", "-m", "tests.system.prepare"]]) or check([tests])
    prepare({})
    offer_models(arguments)
    app = str(SCRIPTS / "bananalock")
    if sys.platform == "win32":  # its exec returns to the shell at once
        return subprocess.call([app, *arguments])
    return os.execv(app, [app, *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
