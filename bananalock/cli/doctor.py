"""`doctor`, whose output is meant to be pasted into a bug report."""

import getpass
import platform
import re
import threading
from argparse import Namespace
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from bananalock.cli.checks import Checks, Remark
from bananalock.cli.output import say
from bananalock.errors import UserError
from bananalock.runtime.options import Options

CHECK_WITHIN_S = 30.0
"""Calls to an X server have no deadline of their own."""
CAMERA_ID = re.compile(r"\b(usb|builtin|virtual):\S+")


def _outcome(check: Callable[[], str]) -> tuple[str, str]:
    found: Future[str] = Future()

    def run() -> None:
        try:
            found.set_result(check())
        except Exception as error:
            found.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    try:
        return "ok", found.result(CHECK_WITHIN_S)
    except UserError as error:
        return "note" if isinstance(error, Remark) else "fault", str(error)
    except TimeoutError:
        return "fault", "No answer. Log out and in again."
    except Exception as error:  # the other checks may still explain it
        return "fault", f"The check failed ({type(error).__name__}). Please report this."


def _anonymous(text: str, options: Options) -> str:
    private = {
        str(options.home.config): "<settings folder>",
        str(options.home.data): "<data folder>",
        str(Path.home()): "~",
    }
    if isinstance(options.camera, Path):
        private[str(options.camera)] = "The recording"
    for path in sorted(private.keys() - {"/"}, key=len, reverse=True):
        text = text.replace(path, private[path])
    with suppress(KeyError, OSError):  # a user with no name
        text = re.sub(rf"(?<=[/\\]){re.escape(getpass.getuser())}\b", "<user>", text)
    return CAMERA_ID.sub("<id>", text)


def doctor(options: Options, given: Namespace) -> int:
    def tell(name: str, result: str, text: str) -> None:
        text = _anonymous(text, options)
        fields = {"check": name, "result": result, "ok": result != "fault", "detail": text}
        say(given, f"{result:<6}{name:<10} {text}", fields)

    system = f"Python {platform.python_version()}, {platform.system()} {platform.machine()}"
    tell("version", "ok", f"BananaLock {version('bananalock')}, {system}.")
    faulty = False
    for name, check in Checks(options).all().items():
        result, text = _outcome(check)
        tell(name, result, text)
        faulty |= result == "fault"
    return int(faulty)
