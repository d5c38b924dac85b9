"""The user's own password, checked by PAM."""

import os
import pwd
import sys
from pathlib import Path

import pamela

assert sys.platform == "linux"

SERVICE = "login"
"""Every system has it, so nothing needs installing as root."""
NOLOGIN_FILES = ("/run/nologin", "/etc/nologin")
SHARED_STACKS = ("common-auth", "system-auth")
"""What `login` includes on Debian and SUSE, and on Arch and Fedora. Neither uses pam_nologin."""
MAX_PROMPTS = 4
"""A stack may ask once for each source of accounts, such as local files and then a directory."""


def is_right(password: str) -> bool:
    """Blocks, for as long as PAM delays a wrong one."""
    # PAM would cut the text at a NUL, and count an empty one towards its own attempt limit.
    if not password or "\0" in password:
        return False
    try:
        password.encode()  # fails on a lone surrogate
        # No account check: a password that expired while the screen was locked must still open it.
        user = pwd.getpwuid(os.getuid()).pw_name
        pamela.authenticate(user, [password] * MAX_PROMPTS, _service(), check=False)
    except (pamela.PAMError, UnicodeError, KeyError):
        return False
    return True


def _service() -> str:
    """Before a scheduled shutdown `login` refuses everyone, which would lock the user out."""
    if any(Path(file).exists() for file in NOLOGIN_FILES):
        return next((name for name in SHARED_STACKS if Path("/etc/pam.d", name).exists()), SERVICE)
    return SERVICE
