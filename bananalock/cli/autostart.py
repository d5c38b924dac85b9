"""`autostart`."""

from argparse import Namespace

from bananalock.cli.app_client import RunningApp, admin_for
from bananalock.cli.output import remark, say
from bananalock.desktop.detect import entries
from bananalock.runtime.options import Options


def status(options: Options, given: Namespace) -> None:
    enabled = entries.is_enabled()
    say(given, "on" if enabled else "off", {"enabled": enabled})


def turn_on(options: Options, given: Namespace) -> None:
    entries.set_enabled(True, options.home)
    if options.overrides or options.camera:
        remark("--set and --camera will not apply at login. Use `bananalock config set` instead.")
    status(options, given)


def turn_off(options: Options, given: Namespace) -> None:
    if entries.is_enabled() and RunningApp(options).running:
        admin_for(options).authorise()
    entries.set_enabled(False)
    status(options, given)
