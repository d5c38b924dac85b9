"""`doctor`, whose output is meant to be pasted into a bug report."""

from argparse import Namespace
from collections.abc import Callable

from bananalock import clock
from bananalock.cli import report
from bananalock.cli.about import system_line
from bananalock.cli.checks import Checks, Remark
from bananalock.cli.output import say
from bananalock.errors import UserError
from bananalock.runtime.options import Options
from bananalock.runtime.redaction import Redactor, hide
from bananalock.runtime.usable_settings import usable_settings

CHECK_WITHIN_S = 30.0
"""Calls to an X server have no deadline of their own."""


def _outcome(check: Callable[[], str]) -> tuple[str, str]:
    try:
        return "ok", clock.within(CHECK_WITHIN_S, check)
    except UserError as error:
        return "note" if isinstance(error, Remark) else "fault", str(error)
    except TimeoutError:
        return "fault", "The check got no answer. Log out, log in and try again."
    except Exception as error:  # the other checks may still explain it
        return "fault", f"The check failed ({type(error).__name__}). Please report this."


def doctor(options: Options, given: Namespace) -> int:
    redactor, settings = Redactor(options), usable_settings(options)
    hide([*settings.trusted_networks, settings.models_dir])

    def tell(name: str, result: str, text: str) -> None:
        fields = {"check": name, "result": result, "ok": result != "fault", "detail": text}
        say(given, f"{result:<6}{name:<10} {text}", fields)

    tell("version", "ok", system_line())
    faulty = False
    for name, check in Checks(options).all().items():
        result, text = _outcome(check)
        tell(name, result, redactor.text(text))
        faulty |= result == "fault"
    if given.report:  # after the checks, which find the names to hide
        for name, fact in report.facts(options).items():
            tell(name, "info", redactor.text(_outcome(fact)[1]))
        if not given.json:
            print("\nThe last lines of the diagnostic log:")
        for line in report.recent_log(options):
            say(given, line, {"check": "log", "result": "info", "ok": True, "detail": line})
    return int(faulty)
