"""`log`."""

import time
from argparse import Namespace
from dataclasses import asdict

from bananalock.cli.output import end_with_reader, say
from bananalock.runtime.access_log import AccessLog
from bananalock.runtime.camera_names import CameraNames
from bananalock.runtime.options import Options


def show(options: Options, given: Namespace) -> None:
    log, cameras = AccessLog(options.home), CameraNames(options.home)
    if given.follow:
        end_with_reader()
    for entry in log.follow() if given.follow else log.entries():
        if entry.time >= given.since:
            when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(entry.time))
            text = f"{when}  {entry.event:<14} {cameras.in_text(entry.reason)}  {entry.person or ''}"
            say(given, text.rstrip(), asdict(entry))
