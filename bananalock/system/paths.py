"""Where the Debian package keeps things. No option or environment variable changes these."""

from pathlib import Path

PREFIX = Path("/usr/lib/bananalock")
PYTHON = PREFIX / "bin/python"
MODELS = PREFIX / "share/bananalock/models"
HELPER = Path("/usr/libexec/bananalock/pam-helper")
LAUNCHER = Path("/usr/bin/bananalock")
PAM_STACK = Path("/etc/pam.d/common-auth")
STATE = Path("/var/lib/bananalock")
"""The service's own. It holds a private folder for each enrolled account, named after its uid."""
RUNTIME = Path("/run/bananalock")
"""Only root writes here, and it is empty after a boot."""
SOCKET = RUNTIME / "socket"


def is_enrolled(uid: int) -> bool:
    return (STATE / str(uid)).is_dir()


def is_turned_on() -> bool:
    return PAM_STACK.exists() and bytes(HELPER) in PAM_STACK.read_bytes()
