"""`log`."""

import time
from argparse import Namespace
from dataclasses import asdict

from bananalock.cli.output import say
from bananalock.runtime.access_log import AccessLog
from bananalock.runtime.options import Options


def show(options: Options, given: Namespace) -> None:
    for entry in AccessLog(options.home).entries():
        when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(entry.time))
        say(given, f"{when}  {entry.event:<13} {entry.reason}  {entry.person or ''}".rstrip(), asdict(entry))
