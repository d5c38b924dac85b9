"""`log`."""

import time
from argparse import Namespace
from dataclasses import asdict

from bananalock.app.access_log import AccessLog
from bananalock.app.options import Options
from bananalock.cli.output import say


def show(options: Options, given: Namespace) -> None:
    for entry in AccessLog(options.home).entries():
        when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(entry.time))
        say(given, f"{when}  {entry.event:<13} {entry.reason}  {entry.person or ''}".rstrip(), asdict(entry))
