"""Which BananaLock this is, and on what."""

import platform
from importlib.metadata import version


def system_line() -> str:
    system = f"Python {platform.python_version()}, {platform.system()} {platform.machine()}"
    return f"BananaLock {version('bananalock')}, {system}."
