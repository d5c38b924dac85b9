"""Builds the Debian package into dist/. `python3 run.py deb` runs it.

The package holds a virtual environment for the system's Python, so it suits the release that it is built on.
"""

import argparse
import gzip
import hashlib
import os
import runpy
import shutil
import subprocess
import sys
import tomllib
from email.utils import formatdate
from pathlib import Path
from string import Template

from bananalock.errors import UserError
from bananalock.models.extra import files
from bananalock.models.extra.install import install
from bananalock.system import paths

ROOT = Path(__file__).resolve().parents[1]
DEBIAN = ROOT / "packaging/debian"
BUILD = ROOT / "build/deb"
SYSTEM_PYTHON = "/usr/bin/python3"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
RUN = runpy.run_path(str(ROOT / "run.py"))
UNUSED = (
    *RUN["UNUSED"],
    "face_recognition_models/models/shape_predictor_5_*",  # only the tests' reference loads it
    # The tools for translators, and their libraries.
    *(f"PySide6/{tool}" for tool in ("linguist", "lrelease", "lupdate", "Qt/translations/linguist_*")),
    *(f"PySide6/Qt/lib/libQt6{name}*" for name in ("Qml", "Quick")),
)
DEPENDS = (
    "libpam-modules (>= 1.5.2)",  # an older pam_exec would take its option quiet_log for the program to run
    *("dbus", "libc6", "libpam-runtime", "libpam-systemd", "libstdc++6", "systemd"),
)
FILES = {
    "packaging/debian/launcher": paths.LAUNCHER,
    "packaging/debian/pam-helper": paths.HELPER,
    "packaging/debian/pam-configs/bananalock": "/usr/share/pam-configs/",
    "packaging/debian/pam-configs/bananalock-password": "/usr/share/pam-configs/",
    "packaging/debian/bananalock.pam": "/usr/lib/pam.d/bananalock",
    "packaging/debian/bananalock-auth.socket": "/lib/systemd/system/",
    "packaging/debian/bananalock-auth@.service": "/lib/systemd/system/",
    "packaging/debian/bananalock.sysusers": "/usr/lib/sysusers.d/bananalock.conf",
    "packaging/debian/org.bananalock.system.policy": "/usr/share/polkit-1/actions/",
    "packaging/debian/lintian-overrides": "/usr/share/lintian/overrides/bananalock",
    "packaging/bananalock.desktop": "/usr/share/applications/",
    "packaging/org.bananalock.BananaLock.metainfo.xml": "/usr/share/metainfo/",
    "resources/bananalock.svg": "/usr/share/icons/hicolor/scalable/apps/",
    "docs/sudo.md": "/usr/share/doc/bananalock/",
    "docs/security.md": "/usr/share/doc/bananalock/",
    "packaging/debian/scripts/postinst": "/DEBIAN/",
    "packaging/debian/scripts/prerm": "/DEBIAN/",
    "packaging/debian/scripts/postrm": "/DEBIAN/",
}
CONVERT = """
import sys, pathlib
from bananalock.models.preload import load_all
sys.exit(load_all(pathlib.Path(sys.argv[1])))
"""


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def pip_install(environment: Path, *arguments: str | Path) -> None:
    pip = (sys.executable, "-m", "pip", "--python", environment / "bin/python")
    output(*pip, "install", "--quiet", "--disable-pip-version-check", "--no-compile", *arguments)


def compile_python(environment: Path, folder: Path) -> None:
    """The service cannot write bytecode. The status is ignored: some packages hold templates named *.py."""
    options = ("-qq", "--invalidation-mode", "unchecked-hash", "-s", environment, "-p", paths.PREFIX)
    subprocess.run([SYSTEM_PYTHON, "-I", "-m", "compileall", *options, folder], check=False)


def dependencies(python: str) -> Path:
    """A virtual environment with everything but BananaLock. It is kept for the next build."""
    environment, stamp = BUILD / "dependencies", BUILD / "dependencies.txt"
    wanted = hashlib.sha256(repr((python, PROJECT["dependencies"], UNUSED)).encode()).hexdigest()
    if not stamp.exists() or stamp.read_text() != wanted:
        stamp.unlink(missing_ok=True)
        output(SYSTEM_PYTHON, "-m", "venv", "--clear", "--without-pip", environment)
        pip_install(environment, "--prefer-binary", *PROJECT["dependencies"])
        RUN["remove_unused"](environment, UNUSED)
        compile_python(environment, environment / "lib")
        stamp.write_text(wanted)
    return environment


def add_app(prefix: Path, python: str) -> None:
    shutil.copytree(dependencies(python) / "lib", prefix / "lib", copy_function=os.link)
    (prefix / "pyvenv.cfg").write_text("home = /usr/bin\ninclude-system-site-packages = false\n")
    (prefix / "bin").mkdir()
    (prefix / "bin/python").symlink_to(f"/usr/bin/{python}")
    shutil.rmtree(ROOT / "build/lib", ignore_errors=True)  # setuptools would pack files that have since gone
    pip_install(prefix, "--no-deps", ROOT)
    (prefix / "bin/bananalock").unlink()
    packages = prefix / "lib" / python / "site-packages"
    next(packages.glob("bananalock-*.dist-info/direct_url.json")).unlink()  # it names this checkout
    compile_python(prefix, packages / "bananalock")


def add_models(prefix: Path, source: Path | None) -> None:
    """With their converted forms, since the service can write none."""
    kept, models = BUILD / "models", prefix / paths.MODELS.relative_to(paths.PREFIX)
    install(kept, source, lambda *_: None)
    shutil.copytree(kept, models, ignore=shutil.ignore_patterns(".*"))
    command = [prefix / "bin/python", "-I", "-c", CONVERT, models]
    subprocess.run(command, env={"XDG_CACHE_HOME": str(prefix / "cache")}, check=True)


def add_files(stage: Path, version: str) -> None:
    for source, place in FILES.items():
        target = stage / str(place).lstrip("/") / (Path(source).name if str(place).endswith("/") else "")
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / source, target)
    docs = stage / "usr/share/doc/bananalock"
    (docs / "copyright").write_text((DEBIAN / "copyright").read_text() + (ROOT / "LICENSE").read_text())
    maintainer = (DEBIAN / "control").read_text().partition("Maintainer: ")[2].splitlines()[0]
    entry = f"bananalock ({version}) unstable; urgency=medium\n\n  * See NEWS.gz.\n\n -- {maintainer}  "
    (docs / "changelog.gz").write_bytes(
        gzip.compress(f"{entry}{formatdate(localtime=True)}\n".encode(), mtime=0)
    )
    (docs / "NEWS.gz").write_bytes(gzip.compress((ROOT / "CHANGELOG.md").read_bytes(), mtime=0))


def set_modes(stage: Path) -> int:
    """Whatever the builder's umask. Returns the size in bytes."""
    size, programs = 0, (paths.LAUNCHER.parent, paths.HELPER.parent, Path("/DEBIAN"))
    for path in (stage, *stage.rglob("*")):
        if not path.is_symlink():
            runs = "/" / path.relative_to(stage).parent in programs
            path.chmod(0o755 if path.is_dir() or runs else 0o644)
            size += path.stat().st_size
    return size


def build(models: Path | None) -> Path:
    python, version = Path(SYSTEM_PYTHON).resolve().name, PROJECT["version"]
    stage = BUILD / "stage"
    shutil.rmtree(stage, ignore_errors=True)
    prefix = stage / paths.PREFIX.relative_to("/")
    add_app(prefix, python)
    add_models(prefix, models)
    add_files(stage, version)
    fields = {
        "version": version,
        "architecture": output("dpkg", "--print-architecture"),
        "size_kib": set_modes(stage) // 1024,
        "depends": ", ".join(sorted([python, *DEPENDS, *RUN["QT_LIBRARIES"], RUN["FONT_PACKAGE"]])),
    }
    (stage / "DEBIAN/control").write_text(Template((DEBIAN / "control").read_text()).substitute(fields))
    package = ROOT / f"dist/bananalock_{version}_{fields['architecture']}.deb"
    package.parent.mkdir(exist_ok=True)
    output("dpkg-deb", "--root-owner-group", "-Zgzip", "-z1", "--build", stage, package)
    return package


def main() -> None:
    parser = argparse.ArgumentParser(prog="run.py deb", description="Builds the Debian package.")
    parser.add_argument(
        "--models",
        type=Path,
        metavar="DIR",
        default=os.environ.get("BANANALOCK_MODELS"),
        help="copy the extra models from this folder, instead of downloading them",
    )
    models = parser.parse_args().models
    if models is None:
        print(
            "The extra models are downloaded from these addresses, unless build/ has them:", file=sys.stderr
        )
        print(*(f"  {file.url}" for file in files.FILES), sep="\n", file=sys.stderr)
    os.umask(0o022)
    try:
        print(build(models))
    except (UserError, subprocess.CalledProcessError) as error:
        sys.exit(f"run.py deb: {error}")


if __name__ == "__main__":
    main()
