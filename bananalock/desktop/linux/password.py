"""The user's own password, checked by PAM."""

import os
import pwd
import sys

import pamela

assert sys.platform == "linux"

SERVICE = "login"
"""Every system has it, so nothing needs installing as root."""


def is_right(password: str) -> bool:
    """Blocks, for as long as PAM delays a wrong one."""
    try:
        # No account check: a password that expired while the screen was locked must still open it.
        pamela.authenticate(pwd.getpwuid(os.getuid()).pw_name, password, SERVICE, check=False)
    except pamela.PAMError:
        return False
    return True
