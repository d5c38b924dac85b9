"""Notifications on macOS, through AppleScript, since the framework for them serves only signed apps."""

from bananalock.desktop import commands
from bananalock.desktop.protocols import DesktopError

SCRIPT = """on run argv
display notification (item 3 of argv) with title (item 1 of argv) subtitle (item 2 of argv)
end run"""


def notify(title: str, body: str) -> bool:
    """Show both as plain text. False if macOS would not."""
    # Our name comes first and so ends the options: text that starts with a dash stays text.
    texts = ("BananaLock", commands.sanitize(title), commands.sanitize(body))
    try:
        commands.run(["/usr/bin/osascript", "-e", SCRIPT, *texts])
    except DesktopError:
        return False
    return True
