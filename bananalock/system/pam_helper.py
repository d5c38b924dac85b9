"""What pam_exec runs, as root. Status 0 is a yes, and what it prints is shown to the user.

`face` asks the service. After any successful authentication, `password-wanted` says whether PAM should check
that it was by the password, and `password-given` notes that it was. See packaging/debian/pam-configs.
"""

import sys

assert sys.platform == "linux"

import os
import pwd
import syslog
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from bananalock.reasons import Reason
from bananalock.system import password_notes, paths, user_notice
from bananalock.system.asker import Asker, asker, is_interrupted, sudo_is_attended
from bananalock.system.obstacles import Obstacle, Stopped, words_for
from bananalock.system.protocol import Answer, ask

SERVICES = {"sudo": "sudo", "sudo-i": "sudo", "polkit-1": "polkit"}
SILENCE_S = 4.0
"""The service sends something twice a second, once it has loaded the models and opened the camera."""
LONGEST_S = 35.0


def _obstacle(account: pwd.struct_passwd, pam: Mapping[str, str], parent: Asker) -> str | None:
    """What only this process can see. The service checks the session."""
    if pam.get("PAM_RHOST"):
        return Obstacle.REMOTE
    if password_notes.is_outdated(account.pw_uid, account.pw_name):
        return Obstacle.PASSWORD_CHANGED
    if SERVICES[pam["PAM_SERVICE"]] == "polkit":  # it sets PAM_RUSER to whoever is to authenticate
        return None if parent.real_uid == account.pw_uid else Obstacle.OTHER_ACCOUNT
    if pam.get("PAM_RUSER") != account.pw_name:  # rootpw, targetpw or runaspw
        return Obstacle.OTHER_ACCOUNT
    return None if parent.in_foreground and sudo_is_attended(parent.arguments) else Reason.CANNOT_PROMPT


def _latest(account: pwd.struct_passwd) -> Path:
    """Names the process that last asked for this account's face, and says whether it passed."""
    return paths.RUNTIME / f"asked-{account.pw_uid}"


def _latest_was(account: pwd.struct_passwd, parent: Asker, *, granted: bool) -> bool:
    return _latest(account).exists() and _latest(account).read_text() == f"{parent.identity} {granted}"


def _ask_service(account: pwd.struct_passwd, service: str) -> Answer:
    def say(text: str) -> None:
        print(f"BananaLock, for {service}: {text}", flush=True)

    def check_wanted() -> None:
        if is_interrupted(os.getppid()):
            raise Stopped(Reason.CANCELLED)

    try:
        answer = ask({"ask": "authenticate", "uid": account.pw_uid}, say, SILENCE_S, LONGEST_S, check_wanted)
    except Stopped as stopped:
        answer = Answer(False, stopped.reason)
    except OSError as error:
        syslog.syslog(syslog.LOG_WARNING, f"No answer from the service: {error}")
        answer = Answer(False, Obstacle.ERROR)
    with suppress(OSError):  # sudo has been killed, and the use must still be logged
        say("accepted." if answer.granted else f"{words_for(answer.reason)}. Use your password.")
    return answer


def _face(account: pwd.struct_passwd, pam: Mapping[str, str], parent: Asker) -> bool:
    service = SERVICES.get(pam["PAM_SERVICE"])
    # After a mistyped password sudo runs the whole stack again.
    if service is None or _latest_was(account, parent, granted=False):
        return False
    obstacle = _obstacle(account, pam, parent)
    answer = Answer(False, obstacle) if obstacle else _ask_service(account, service)
    result = "granted" if answer.granted else "refused"
    syslog.syslog(syslog.LOG_NOTICE, f"{service} for {account.pw_name}: {result} ({answer.reason})")
    user_notice.start(account, f"admin-{result}", f"{service}: {answer.reason}")
    _latest(account).write_text(f"{parent.identity} {answer.granted}")
    return answer.granted


def _run(command: str, pam: Mapping[str, str]) -> bool:
    # A screen locker runs PAM as the user, who could then claim anything.
    if (os.getuid(), os.geteuid()) != (0, 0) or pam.get("PAM_TYPE") != "auth":
        return False
    account = pwd.getpwnam(pam["PAM_USER"])
    if not paths.is_enrolled(account.pw_uid):
        return False
    os.umask(0o077)
    if command == "face":
        return _face(account, pam, asker(os.getppid()))
    if command == "password-wanted":  # after a face there is none, and pam_unix would log that as critical
        return not pam.get("PAM_RHOST") and not _latest_was(account, asker(os.getppid()), granted=True)
    if command == "password-given":
        password_notes.write(account.pw_uid, account.pw_name)
        return True
    return False


def main() -> int:
    syslog.openlog("bananalock", syslog.LOG_PID, syslog.LOG_AUTHPRIV)
    try:
        return 0 if _run(sys.argv[1], os.environ) else 1
    except Exception as error:  # a traceback would be shown in the prompt
        syslog.syslog(syslog.LOG_ERR, f"The PAM helper failed: {error!r}")
        return 1
