"""`system`."""

import getpass
import os
import sys
from argparse import Namespace
from pathlib import Path

from bananalock.cli.output import CANCELLED, can_ask, remark, say
from bananalock.errors import Refused, UserError
from bananalock.runtime.options import Options

if sys.platform != "linux":
    raise UserError("Face for sudo works only on Linux.")
else:
    import pwd

    from bananalock.system import paths, setup
    from bananalock.system.obstacles import words_for

    MAX_PASSWORD_CHARACTERS = 1024

    def _invoker(action: str) -> pwd.struct_passwd:
        setup.check_installation()
        if os.geteuid() != 0:
            raise UserError(f"This command needs root. Run `sudo bananalock system {action}`.")
        return setup.invoker()

    def _check_password(account: pwd.struct_passwd) -> None:
        try:
            if can_ask():
                password = getpass.getpass(f"This change needs the password of {account.pw_name}: ")
            else:
                password = sys.stdin.readline(MAX_PASSWORD_CHARACTERS).removesuffix("\n")
        except (EOFError, UnicodeError):
            raise Refused(CANCELLED) from None
        setup.check_password(account, password)

    def enroll(options: Options, given: Namespace) -> None:
        account = _invoker("enroll")
        if account.pw_uid == 0:
            raise UserError("root cannot be enrolled. Run this with sudo from your own account.")
        if isinstance(options.camera, Path):
            raise UserError("A recording cannot be enrolled for sudo. Name a camera, or leave --camera out.")
        if others := set(options.overrides) - set(setup.SETTINGS):
            raise UserError(
                f"{min(others)} does not apply to sudo. You can set: {', '.join(setup.SETTINGS)}."
            )
        _check_password(account)
        camera = setup.enrol(account, options.camera or "", options.overrides, remark)
        text = (
            f"{account.pw_name} can now use their face for sudo and admin prompts, on {camera}. "
            "The password still works."
        )
        say(given, text, {"account": account.pw_name, "camera": camera})

    def remove(options: Options, given: Namespace) -> None:
        account = _invoker("remove")
        if not (given.all or paths.is_enrolled(account.pw_uid)):
            raise UserError(
                f"{account.pw_name} has no face for sudo. Add --all to delete those of other accounts."
            )
        _check_password(account)
        setup.remove(account, everyone=given.all)
        status(options, given)

    def status(options: Options, given: Namespace) -> None:
        account = setup.invoker()
        installed, on, enrolled = (
            paths.HELPER.exists(),
            paths.is_turned_on(),
            paths.is_enrolled(account.pw_uid),
        )
        needed = setup.password_needed(account) if on and enrolled and os.geteuid() == 0 else None
        if not installed:
            text = "off. It needs the Debian package, which `python3 run.py deb` builds"
        elif not (on and enrolled):
            text = f"off for {account.pw_name}. `sudo bananalock system enroll` turns it on"
        else:
            text = f"on for {account.pw_name}" + (f", but {words_for(needed)}" if needed else "")
        fields = {"installed": installed, "on": on, "enrolled": enrolled, "password_needed": needed}
        say(given, f"Face for sudo and admin prompts is {text}.", {"account": account.pw_name, **fields})
