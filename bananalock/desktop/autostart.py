"""What the login and menu entries of every system share."""

from pathlib import Path

from bananalock.desktop.protocols import DesktopError
from bananalock.home import APP_NAME


def start_command(python: str) -> list[str]:
    """-P keeps a folder called bananalock, in the home folder where sessions start, from being imported."""
    return [python, "-P", "-m", APP_NAME]


def remove_entry(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise DesktopError(f"Cannot remove {path}: {error.strerror}. Remove it by hand.") from error
