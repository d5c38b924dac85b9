"""Builds the package and the private root's base. Both may download, which no test can."""

import subprocess
import sys

from tests.outside_data import MODELS
from tests.system.private_root import PACKAGE, REPOSITORY, make_base

if __name__ == "__main__":
    models = ["--models", MODELS] if MODELS.is_dir() else []
    built = subprocess.check_output([sys.executable, REPOSITORY / "packaging/deb.py", *models], text=True)
    PACKAGE.parent.mkdir(parents=True, exist_ok=True)
    PACKAGE.unlink(missing_ok=True)
    PACKAGE.symlink_to(built.strip())
    depends = subprocess.check_output(["dpkg-deb", "--field", PACKAGE, "Depends"], text=True)
    make_base([dependency.split()[0] for dependency in depends.split(",")])
