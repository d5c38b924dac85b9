"""The command line's grammar."""

import argparse
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

GLOBAL_OPTIONS = ("--home", "--set", "--camera", "--verbose")
LONGEST_PAUSE_MINUTES = 7 * 24 * 60


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        if message.startswith("unrecognized") and any(
            name in message for name in (*GLOBAL_OPTIONS, "--json")
        ):
            message += f". Put {', '.join(GLOBAL_OPTIONS)} before the command, and --json after it"
        self.exit(2, f"bananalock: {message}. See `{self.prog} --help`.\n")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version  # slow to import

        print(f"bananalock {version('bananalock')}")
        parser.exit()


def _span(text: str) -> tuple[float, float]:
    try:
        start, end = map(float, text.split("-"))
    except ValueError:
        start = end = math.nan
    if not 0 <= start <= end:
        raise argparse.ArgumentTypeError(f"{text!r} is not a range of seconds, such as 5-60")
    return start, end


def _minutes(text: str) -> float:
    try:
        minutes = float(text)
    except ValueError:
        minutes = math.nan
    if not 0 < minutes <= LONGEST_PAUSE_MINUTES:
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a number of minutes above 0 and up to {LONGEST_PAUSE_MINUTES}"
        )
    return minutes


def _date(text: str) -> float:
    from datetime import date, datetime, time, timedelta

    days_ago = {"today": 0, "yesterday": 1}.get(text.lower())
    try:
        if days_ago is None:
            return datetime.fromisoformat(text).timestamp()
        return datetime.combine(date.today() - timedelta(days_ago), time.min).timestamp()
    except (ValueError, OverflowError, OSError):
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a date such as 2026-03-14, '2026-03-14 09:30', today or yesterday"
        ) from None


def _add_yes(command: argparse.ArgumentParser) -> None:
    command.add_argument("--yes", action="store_true", help="do not ask for confirmation")


def _command(group: Any, name: str, run: str, summary: str) -> argparse.ArgumentParser:
    command: argparse.ArgumentParser = group.add_parser(name, help=summary, description=summary)
    command.add_argument(
        "--json", action="store_true", default=argparse.SUPPRESS, help="print one JSON object per line"
    )
    command.set_defaults(run=run)
    return command


def _add_people(commands: Any) -> None:
    actions = _command(
        commands, "people", "people:listing", "list or change the enrolled people"
    ).add_subparsers(metavar="ACTION")
    _command(
        actions,
        "list",
        "people:listing",
        "list the enrolled people, each with their looks (stored versions of their face)",
    )

    def about_someone(name: str, run: str, summary: str) -> argparse.ArgumentParser:
        action = _command(actions, name, f"people:{run}", summary)
        action.add_argument("name", help="an enrolled person's name")
        return action

    about_someone("remove", "remove", "remove a person and their face data")
    about_someone("rename", "rename", "rename a person").add_argument(
        "new_name", help="what to call them from now on"
    )
    about_someone("role", "role", "set what a person's face may do").add_argument(
        "role",
        choices=("unlock", "presence"),
        help="unlock: may unlock the screen; presence: only keeps it unlocked",
    )
    about_someone("gesture", "gesture", "set the gesture that a person makes to unlock").add_argument(
        "steps", nargs="+", metavar="STEP", help="2 to 4 of eyes-shut, mouth-open, turn-left, turn-right"
    )
    about_someone("delete-look", "delete_look", "delete one of a person's looks").add_argument(
        "number", type=int, help="the look's number in `bananalock people list`"
    )
    about_someone("clear-learned", "clear_learned", "delete the looks that were added automatically")
    _add_yes(
        _command(actions, "forget-everything", "people:forget", "delete all face data, its key and the logs")
    )


def _add_config(commands: Any, keys: Sequence[str] | None) -> None:
    actions = _command(commands, "config", "config:listing", "show or change the settings").add_subparsers(
        metavar="ACTION"
    )
    _command(actions, "list", "config:listing", "show every setting")
    _command(actions, "get", "config:get", "show one setting").add_argument(
        "key", choices=keys, help="a setting's name"
    )
    store = _command(actions, "set", "config:store", "change a setting")
    store.add_argument("key", choices=keys, help="a setting's name, or KEY=VALUE")
    store.add_argument("value", nargs="?", help="its new value")
    reset = _command(actions, "reset", "config:reset", "restore the default of one setting, or of all")
    reset.add_argument("key", choices=keys, nargs="?", help="a setting's name; leave it out for all")
    _add_yes(reset)


def _add_autostart(commands: Any) -> None:
    actions = _command(
        commands, "autostart", "autostart:status", "turn start at login on or off"
    ).add_subparsers(metavar="ACTION")
    _command(
        actions, "on", "autostart:turn_on", "start BananaLock at login, with the same --home as this command"
    )
    _command(actions, "off", "autostart:turn_off", "do not start BananaLock at login")
    _command(actions, "status", "autostart:status", "show whether start at login is on or off")


def _add_system(commands: Any) -> None:
    actions = _command(
        commands, "system", "system:status", "use your face for sudo and admin prompts"
    ).add_subparsers(metavar="ACTION")
    _command(
        actions, "enroll", "system:enroll", "enrol your face for sudo and admin prompts, or add a look"
    ).add_argument(
        "--camera", default=argparse.SUPPRESS, metavar="NAME", help="a camera's name, id or device file"
    )
    _command(actions, "remove", "system:remove", "delete your face for sudo and admin prompts").add_argument(
        "--all", action="store_true", help="delete the faces of all accounts"
    )
    _command(actions, "status", "system:status", "show whether face for sudo is on for your account")


def _add_models(commands: Any) -> None:
    actions = _command(
        commands, "models", "models:listing", "list or install the extra models, which improve recognition"
    ).add_subparsers(metavar="ACTION")
    _command(
        actions, "list", "models:listing", "show each model, where it comes from and whether it is installed"
    )
    _command(
        actions, "install", "models:fetch", "download the models that are missing or damaged"
    ).add_argument(
        "--from",
        dest="source",
        type=Path,
        metavar="DIR",
        help="copy them from this folder instead of downloading",
    )


def parser(keys: Sequence[str] | None = None) -> argparse.ArgumentParser:
    """The settings' `keys` are for completion. A command has a better message for a wrong one."""
    root = _Parser(
        prog="bananalock",
        description="Locks your screen when you leave and unlocks it when you come back. "
        "With no command, it starts the app.",
    )
    root.add_argument(
        "--home", type=Path, metavar="DIR", help="keep settings, face data and logs in this folder"
    )
    root.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="change a setting for this run only"
    )
    root.add_argument(
        "--camera",
        metavar="SOURCE",
        help="use this camera (name, id or device file), or a video in its place",
    )
    root.add_argument(
        "--verbose",
        action="store_true",
        help="write more to the diagnostic log, and print it on standard error",
    )
    root.add_argument("--version", action=_Version, nargs=0, help="show the version")
    root.set_defaults(run="windows:app", json=False)
    commands = root.add_subparsers(metavar="COMMAND")

    enroll = _command(commands, "enroll", "people:enroll", "store a person's face, or add another look of it")
    enroll.add_argument(
        "--name", required=True, help="the person's name; if they are already enrolled, a look is added"
    )
    enroll.add_argument(
        "--from",
        dest="paths",
        nargs="+",
        action="extend",
        type=Path,
        metavar="PATH",
        help="use these photos, videos or folders instead of the camera",
    )
    enroll.add_argument("--label", default="", help="what to call this look, such as glasses")

    replay = _command(
        commands, "replay", "recordings:replay", "show when the app would lock and unlock, given videos"
    )
    replay.add_argument(
        "videos", nargs="+", type=Path, metavar="VIDEO", help="a video to use in place of the camera"
    )
    replay.add_argument(
        "--locked", action="store_true", help="start with the screen locked and nobody at the desk"
    )
    replay.add_argument(
        "--trace",
        action="store_true",
        help="also show each gesture step, and why a face or a step was ignored",
    )
    replay.add_argument(
        "--typing",
        action="append",
        default=[],
        type=_span,
        metavar="A-B",
        help="act as if someone typed from second A to second B",
    )

    identify = _command(commands, "identify", "recordings:identify", "say who is in photos or videos")
    identify.add_argument(
        "paths", nargs="+", type=Path, metavar="PATH", help="a photo, a video or a folder of them"
    )
    _command(
        commands,
        "verify",
        "running:verify",
        "exit with 0 if a person who may unlock is at the camera and blinks or speaks",
    )

    evaluate = _command(
        commands, "evaluate", "evaluate:evaluate", "measure how often faces are wrongly accepted or refused"
    )
    evaluate.add_argument(
        "folder", type=Path, metavar="DIR", help="holds one folder of photos for each person"
    )
    evaluate.add_argument(
        "--plot", type=Path, metavar="PNG", help="also draw the two error rates in this file"
    )

    _add_people(commands)
    _add_config(commands, keys)
    _add_models(commands)
    _add_autostart(commands)
    _add_system(commands)
    _command(commands, "cameras", "cameras:listing", "list the cameras, and who is enrolled on each")
    log = _command(commands, "log", "log:show", "show the access log: locks, unlocks, refusals and changes")
    log.add_argument("--follow", action="store_true", help="keep running, and print each new entry")
    log.add_argument(
        "--since",
        type=_date,
        default=0.0,
        metavar="DATE",
        help="start from a date such as 2026-03-14, '2026-03-14 09:30', today or yesterday",
    )
    _command(commands, "status", "running:status", "show what the app is doing").add_argument(
        "--watch", action="store_true", help="keep running, and print a line at each change"
    )
    _command(commands, "lock", "running:lock", "lock the screen now").add_argument(
        "--until-password", action="store_true", help="turn off face unlock until the password is typed"
    )
    pause = _command(
        commands, "pause", "running:pause", "pause guarding, so that leaving does not lock the screen"
    ).add_mutually_exclusive_group()
    pause.add_argument(
        "minutes", nargs="?", type=_minutes, help="how many minutes; by default until `bananalock resume`"
    )
    pause.add_argument(
        "--until-call-ends", action="store_true", help="pause until the current call or film ends"
    )
    _command(commands, "resume", "running:resume", "end a pause")
    _command(commands, "quit", "running:stop", "quit the app")
    _command(
        commands, "doctor", "doctor:doctor", "check everything that BananaLock needs, and say what to fix"
    ).add_argument(
        "--report",
        action="store_true",
        help="add details for a bug report: the system, settings and diagnostic log",
    )
    _command(
        commands, "demo", "windows:demo", "show BananaLock at work on a built-in recording; needs no camera"
    ).add_argument("--text", action="store_true", help="print what happens instead of opening a window")
    _command(
        commands, "completion", "completion:script", "print a tab completion script for your shell"
    ).add_argument("shell", choices=("bash", "zsh"))
    return root
