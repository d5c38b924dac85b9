"""Reads the grace period of hyprlock and swaylock-effects, during which any input unlocks them."""

import sys

assert sys.platform == "linux"

import re
from contextlib import suppress
from pathlib import Path

import platformdirs

from bananalock.desktop.linux.processes import Process

OPTION = re.compile(r"--grace[= ](\d+(?:\.\d+)?)")
SETTING = re.compile(r"^\s*(?:general:)?grace\s*=\s*(\d+(?:\.\d+)?)", re.MULTILINE)
CONFIG_OPTION = re.compile(r"(?:^|\0)(?:-[cC]|--config)[\0=]([^\0]+)")


def seconds(process: Process) -> float:
    """The longest that its arguments or its configuration name. Newer hyprlocks ignore the latter."""
    arguments = process.arguments()
    values = OPTION.findall(" ".join(arguments))
    for path in _config_files(process.name, arguments):
        with suppress(OSError):
            values += SETTING.findall(path.read_text("utf-8", "replace"))
    return max(map(float, values), default=0.0)


def _config_files(program: str, arguments: list[str]) -> list[Path]:
    folder = platformdirs.user_config_path()
    defaults = {
        "hyprlock": [folder / "hypr/hyprlock.conf"],
        "swaylock": [Path.home() / ".swaylock/config", folder / "swaylock/config"],
    }
    if program not in defaults:
        return []
    return [*defaults[program], *map(Path, CONFIG_OPTION.findall("\0".join(arguments)))]
