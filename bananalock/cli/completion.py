"""`completion`."""

from argparse import Namespace

import shtab

from bananalock.cli.arguments import parser
from bananalock.runtime.options import Options
from bananalock.settings.schema import SETTINGS


def script(options: Options, given: Namespace) -> None:
    print(shtab.complete(parser(list(SETTINGS)), given.shell))
    if given.shell == "bash":  # fall back to file names, which is what most arguments are
        print("compopt -o default bananalock")
