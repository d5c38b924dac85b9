"""`config`."""

from argparse import Namespace

from bananalock.cli.output import say
from bananalock.errors import UserError
from bananalock.runtime.options import Options
from bananalock.settings import file
from bananalock.settings.schema import SETTINGS, Settings, declared, show


def _say(given: Namespace, settings: Settings, key: str, *, named: bool = True) -> None:
    text = show(settings, key)
    say(given, f"{key} = {text}" if named else text, {"key": key, "value": getattr(settings, key)})


def listing(options: Options, given: Namespace) -> None:
    settings = file.load(options.home, options.overrides)
    for key in SETTINGS:
        _say(given, settings, key)


def get(options: Options, given: Namespace) -> None:
    declared(given.key)
    _say(given, file.load(options.home, options.overrides), given.key, named=False)


def store(options: Options, given: Namespace) -> None:
    from bananalock.cli.people import admin_for  # loads numpy, which reading a setting can do without

    key, equals, value = given.key.partition("=")
    if bool(equals) == (given.value is not None):
        raise UserError("Name one setting and one value, as in `bananalock config set lock_after 10`.")
    admin_for(options).configure({key: value if equals else given.value})
    _say(given, file.load(options.home), key)


def reset(options: Options, given: Namespace) -> None:
    from bananalock.cli.people import admin_for

    admin_for(options).restore_defaults()
    listing(options, given)
