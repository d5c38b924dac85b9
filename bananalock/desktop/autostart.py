"""What the login and menu entries of every system share."""

from pathlib import Path

from bananalock.desktop.protocols import DesktopError
from bananalock.home import APP_NAME, Home


def start_command(python: str, home: Home | None = None) -> list[str]:
    """-P keeps a folder called bananalock, in the home folder where sessions start, from being imported."""
    chosen_home = [] if home is None or home == Home.at(None) else ["--home", str(home.data)]
    return [python, "-P", "-m", APP_NAME, *chosen_home]


def remove_entry(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise DesktopError(f"Cannot remove {path}: {error.strerror}. Remove it yourself.") from error
