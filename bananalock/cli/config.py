"""`config`. Reading a setting must stay quick, so what changing one needs is imported late."""

from argparse import Namespace

from bananalock.cli.app_client import admin_for
from bananalock.cli.output import confirm, remark, say
from bananalock.errors import UserError
from bananalock.runtime.camera_names import CameraNames
from bananalock.runtime.options import Options
from bananalock.settings import file
from bananalock.settings.schema import SETTINGS, Settings, UnlockMode, declared, show


def _say(options: Options, given: Namespace, settings: Settings, key: str) -> None:
    text = CameraNames(options.home).in_text(settings.camera) if key == "camera" else show(settings, key)
    say(given, f"{key} = {text}", {"key": key, "value": getattr(settings, key)})


def listing(options: Options, given: Namespace) -> None:
    settings = file.load(options.home, options.overrides)
    for key in SETTINGS:
        _say(options, given, settings, key)


def get(options: Options, given: Namespace) -> None:
    declared(given.key)
    settings = file.load(options.home, options.overrides)
    say(given, show(settings, given.key), {"key": given.key, "value": getattr(settings, given.key)})


def store(options: Options, given: Namespace) -> None:
    key, equals, value = given.key.partition("=")
    if bool(equals) == (given.value is not None):
        raise UserError("Give one setting and one value, as in `bananalock config set lock_after 10`.")
    value = value if equals else given.value
    if key == "camera":
        value = CameraNames(options.home).id_of(value) or value
    admin_for(options).configure({key: value})
    _say_changed(options, given, key)


def reset(options: Options, given: Namespace) -> None:
    if given.key is None:
        confirm(given, "Reset every setting to its default?")
        admin_for(options).restore_defaults()
        listing(options, given)
    else:
        declared(given.key)
        admin_for(options).reset(given.key)
        _say_changed(options, given, given.key)


def _say_changed(options: Options, given: Namespace, key: str) -> None:
    """Warns and does not refuse, since a script may be about to change the other setting too."""
    from bananalock.camera.devices import find_device
    from bananalock.desktop.detect import available_lockers

    settings = file.load(options.home)
    _say(options, given, settings, key)
    if key in ("unlock_mode", "locker") and settings.unlock_mode is UnlockMode.CHALLENGE:
        lockers = available_lockers() if settings.locker == "auto" else [settings.locker]
        if lockers[:1] != ["builtin"]:
            remark(
                "Face unlock will not work: unlock_mode is challenge, and only the built-in lock screen can "
                "show random prompts. Set locker to builtin, or unlock_mode to gesture."
            )
    if key == "camera" and settings.camera:
        try:
            find_device(settings.camera)
        except UserError:
            remark("That camera is not connected. `bananalock cameras` lists the cameras.")
