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
        raise argparse.ArgumentTypeError(f"{text!r} is not a span of seconds such as 5-60")
    return start, end


def _minutes(text: str) -> float:
    try:
        minutes = float(text)
    except ValueError:
        minutes = math.nan
    if not 0 < minutes <= LONGEST_PAUSE_MINUTES:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of minutes up to {LONGEST_PAUSE_MINUTES}")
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
        "--json", action="store_true", default=argparse.SUPPRESS, help="one JSON object per line"
    )
    command.set_defaults(run=run)
    return command


def _add_people(commands: Any) -> None:
    actions = _command(commands, "people", "people:listing", "who may enter").add_subparsers(metavar="ACTION")
    _command(actions, "list", "people:listing", "everyone enrolled, with their looks")

    def about_someone(name: str, run: str, summary: str) -> argparse.ArgumentParser:
        action = _command(actions, name, f"people:{run}", summary)
        action.add_argument("name")
        return action

    about_someone("remove", "remove", "remove a person")
    about_someone("rename", "rename", "rename a person").add_argument("new_name")
    about_someone("role", "role", "whether they unlock, or only keep the desk open").add_argument(
        "role", choices=("unlock", "presence")
    )
    about_someone("gesture", "gesture", "give them a private gesture").add_argument(
        "steps", nargs="+", metavar="STEP", help="2 to 4 of eyes-shut, mouth-open, turn-left, turn-right"
    )
    about_someone("delete-look", "delete_look", "delete one look").add_argument("number", type=int)
    about_someone("clear-learned", "clear_learned", "delete the looks that were learned")
    _add_yes(
        _command(actions, "forget-everything", "people:forget", "remove every face, the key and the logs")
    )


def _add_config(commands: Any, keys: Sequence[str] | None) -> None:
    actions = _command(commands, "config", "config:listing", "the settings").add_subparsers(metavar="ACTION")
    _command(actions, "list", "config:listing", "every setting")
    _command(actions, "get", "config:get", "one setting").add_argument("key", choices=keys)
    store = _command(actions, "set", "config:store", "store a setting")
    store.add_argument("key", choices=keys, help="a setting's name, or KEY=VALUE")
    store.add_argument("value", nargs="?")
    reset = _command(actions, "reset", "config:reset", "restore the default of one setting, or of all")
    reset.add_argument("key", choices=keys, nargs="?")
    _add_yes(reset)


def _add_autostart(commands: Any) -> None:
    actions = _command(commands, "autostart", "autostart:status", "the start at login").add_subparsers(
        metavar="ACTION"
    )
    _command(actions, "on", "autostart:turn_on", "start at login, with this home")
    _command(actions, "off", "autostart:turn_off", "do not start at login")
    _command(actions, "status", "autostart:status", "print on or off")


def _add_system(commands: Any) -> None:
    actions = _command(commands, "system", "system:status", "face for sudo and polkit").add_subparsers(
        metavar="ACTION"
    )
    _command(actions, "enroll", "system:enroll", "enrol your face for them, or add a look").add_argument(
        "--camera", default=argparse.SUPPRESS, metavar="NAME", help="a camera's name, id or device"
    )
    _command(actions, "remove", "system:remove", "delete your face for them").add_argument(
        "--all", action="store_true", help="delete every account's"
    )
    _command(actions, "status", "system:status", "whether it is on for you")


def _add_models(commands: Any) -> None:
    actions = _command(commands, "models", "models:listing", "the extra models").add_subparsers(
        metavar="ACTION"
    )
    _command(actions, "list", "models:listing", "each file, its publisher and whether it is installed")
    _command(actions, "install", "models:fetch", "download what is missing or damaged").add_argument(
        "--from", dest="source", type=Path, metavar="DIR", help="copy from this folder, with no network"
    )


def parser(keys: Sequence[str] | None = None) -> argparse.ArgumentParser:
    """The settings' `keys` are for completion. A command has a better message for a wrong one."""
    root = _Parser(
        prog="bananalock",
        description="Locks your desktop when you leave and unlocks it when you come back. "
        "With no command, runs the tray app.",
    )
    root.add_argument("--home", type=Path, metavar="DIR", help="keep settings, faces and log in this folder")
    root.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="a setting for this run"
    )
    root.add_argument("--camera", metavar="SOURCE", help="a camera's name, id or device, or a video to play")
    root.add_argument("--verbose", action="store_true", help="log more detail, and copy it to standard error")
    root.add_argument("--version", action=_Version, nargs=0, help="show the version")
    root.set_defaults(run="windows:app", json=False)
    commands = root.add_subparsers(metavar="COMMAND")

    enroll = _command(commands, "enroll", "people:enroll", "enrol a person, or add a look")
    enroll.add_argument("--name", required=True)
    enroll.add_argument(
        "--from",
        dest="paths",
        nargs="+",
        action="extend",
        type=Path,
        metavar="PATH",
        help="photos, folders or videos",
    )
    enroll.add_argument("--label", default="", help="what to call this look, such as glasses")

    replay = _command(commands, "replay", "recordings:replay", "show what the app would do with recordings")
    replay.add_argument("videos", nargs="+", type=Path, metavar="VIDEO")
    replay.add_argument("--locked", action="store_true", help="start just after locking on an empty desk")
    replay.add_argument(
        "--trace", action="store_true", help="also report each step seen, and what did not count"
    )
    replay.add_argument(
        "--typing",
        action="append",
        default=[],
        type=_span,
        metavar="A-B",
        help="input from second A to second B",
    )

    identify = _command(commands, "identify", "recordings:identify", "say who is in photos or videos")
    identify.add_argument("paths", nargs="+", type=Path, metavar="PATH")
    _command(commands, "verify", "running:verify", "succeed if a live enrolled person is at the camera")

    evaluate = _command(
        commands, "evaluate", "evaluate:evaluate", "measure error rates on a folder per person"
    )
    evaluate.add_argument("folder", type=Path, metavar="DIR")
    evaluate.add_argument("--plot", type=Path, metavar="PNG", help="also draw the error curve")

    _add_people(commands)
    _add_config(commands, keys)
    _add_models(commands)
    _add_autostart(commands)
    _add_system(commands)
    _command(commands, "cameras", "cameras:listing", "the cameras, and who is enrolled on each")
    log = _command(commands, "log", "log:show", "the access log")
    log.add_argument("--follow", action="store_true", help="go on to print each new entry")
    log.add_argument(
        "--since", type=_date, default=0.0, metavar="DATE", help="an ISO date or time, today or yesterday"
    )
    _command(commands, "status", "running:status", "what the running app is doing").add_argument(
        "--watch", action="store_true", help="go on to print a line at each change"
    )
    _command(commands, "lock", "running:lock", "lock now").add_argument(
        "--until-password", action="store_true", help="let no face unlock this time"
    )
    pause = _command(commands, "pause", "running:pause", "stop guarding").add_mutually_exclusive_group()
    pause.add_argument("minutes", nargs="?", type=_minutes, help="for this long; by default until resumed")
    pause.add_argument("--until-call-ends", action="store_true", help="until this call or film ends")
    _command(commands, "resume", "running:resume", "guard again")
    _command(commands, "quit", "running:stop", "end the running app")
    _command(
        commands, "doctor", "doctor:doctor", "check the camera, locker, keyring and the rest"
    ).add_argument(
        "--report", action="store_true", help="add the system, settings and recent log, for a bug report"
    )
    _command(
        commands, "demo", "windows:demo", "watch it work on a built-in recording, with no camera"
    ).add_argument("--text", action="store_true", help="no window, even where there is a display")
    _command(
        commands, "completion", "completion:script", "print a script that completes commands"
    ).add_argument("shell", choices=("bash", "zsh"))
    return root
