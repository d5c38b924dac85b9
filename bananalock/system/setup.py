"""Turning face for sudo and polkit on and off. It runs as root, from the package."""

import sys

assert sys.platform == "linux"

import os
import pwd
import shutil
import stat
import syslog
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path

import pamela

from bananalock.errors import Refused, UserError
from bananalock.runtime.access_log import Change, Detail
from bananalock.system import pam_stack, password_notes, paths, user_notice
from bananalock.system.obstacles import WORDS
from bananalock.system.protocol import Answer, Message, ask

SOCKET_UNIT = "bananalock-auth.socket"
PASSWORD_SERVICE = "bananalock"
"""Its stack is pam_unix alone, so no face or fingerprint can answer."""
SETTINGS = ("match_threshold", "blink_sensitivity", "lip_sensitivity")
SILENCE_S = 30.0
LONGEST_S = 60.0


def writable_by_others(files: Iterable[Path]) -> Path | None:
    """The first that someone other than root could change."""
    for file in files:
        status = file.stat()
        if status.st_uid != 0 or status.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
            return file
    return None


def check_installation() -> None:
    """Raises UserError unless this is the package's code, and only root can change it."""
    here = Path(__file__).resolve()
    if not here.is_relative_to(paths.PREFIX):
        raise UserError(
            f"Face for sudo needs the Debian package. Without it, anyone who can change {here.parents[1]} "
            f"could become root. Build the package with `python3 run.py deb`, install it, "
            f"and use {paths.LAUNCHER}."
        )
    outer = (paths.HELPER, *paths.HELPER.parents, paths.PREFIX, *paths.PREFIX.parents)
    if file := writable_by_others(chain(outer, paths.PREFIX.rglob("*"))):
        raise UserError(
            f"Users other than root can change {file}, and could use that to become root. "
            "Reinstall the package."
        )


def invoker() -> pwd.struct_passwd:
    """Who ran this, through sudo or pkexec if that is how it became root."""
    named = (os.environ.get("PKEXEC_UID") or os.environ.get("SUDO_UID")) if os.getuid() == 0 else None
    try:
        return pwd.getpwuid(int(named or os.getuid()))
    except (KeyError, ValueError, OverflowError):
        raise UserError(f"There is no account with the uid {named or os.getuid()}.") from None


def check_password(account: pwd.struct_passwd, password: str) -> None:
    """Raises Refused. Being root proves nothing here, since a face may have granted that."""
    try:
        if password and "\0" not in password:
            pamela.authenticate(account.pw_name, password, PASSWORD_SERVICE, resetcred=0, check=False)
            return
    except (pamela.PAMError, UnicodeError):
        pass
    raise Refused(f"That is not the password of {account.pw_name}. Nothing was changed.")


def enrol(
    account: pwd.struct_passwd, camera: str, settings: Mapping[str, object], say: Callable[[str], None]
) -> str:
    """Call it after `check_password`. Returns the camera's name."""
    request = {"ask": "enroll", "uid": account.pw_uid, "camera": camera, "settings": dict(settings)}
    pam_stack.run_tool("systemctl", "start", SOCKET_UNIT)
    try:
        answer = _ask(request, say)
        if not answer.granted:
            raise UserError(WORDS.get(answer.reason, answer.reason))
    finally:
        if not _enrolled():
            pam_stack.run_tool("systemctl", "stop", SOCKET_UNIT)
    _record(account, Change.ENROLL, Detail.ADMIN_FACE_ADDED)
    password_notes.write(account.pw_uid, account.pw_name)
    pam_stack.run_tool("systemctl", "enable", SOCKET_UNIT)
    pam_stack.turn_on()
    return answer.reason


def remove(account: pwd.struct_passwd, *, everyone: bool) -> None:
    """Call it after `check_password`. With the last face, PAM goes back to how it was."""
    for folder in _enrolled():
        if everyone or folder.name == str(account.pw_uid):
            shutil.rmtree(folder)
            with suppress(KeyError):  # the account has been deleted
                _record(pwd.getpwuid(int(folder.name)), Change.REMOVE, Detail.ADMIN_FACE_REMOVED)
    if not _enrolled():
        pam_stack.run_tool("systemctl", "disable", "--now", SOCKET_UNIT)
        pam_stack.turn_off()


def password_needed(account: pwd.struct_passwd) -> str | None:
    """Why the account's face would not be tried now, leaving sessions and the camera aside."""
    return _ask({"ask": "status", "uid": account.pw_uid}, lambda _: None).reason or None


def _enrolled() -> list[Path]:
    return list(paths.STATE.glob("[0-9]*"))


def _ask(request: Message, say: Callable[[str], None]) -> Answer:
    try:
        return ask(request, say, SILENCE_S, LONGEST_S)
    except OSError as error:
        raise UserError(
            f"Face for sudo failed ({error}). For details, run `journalctl -u 'bananalock-auth*'`."
        ) from error


def _record(account: pwd.struct_passwd, event: str, what: str) -> None:
    syslog.openlog("bananalock", syslog.LOG_PID, syslog.LOG_AUTHPRIV)
    syslog.syslog(syslog.LOG_NOTICE, f"{account.pw_name}: {what}")
    user_notice.start(account, event, what)
