"""The kinds of value that a setting can take.

`read` takes a value from the settings file or text from the command line, and raises ValueError unless it is
one that `allowed` describes. `show` gives text that `read` takes back.
"""

import json
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar


@dataclass(frozen=True)
class Number:
    low: float
    high: float
    step: float
    """For sliders. Values between steps are allowed."""
    unit: str = ""

    @property
    def allowed(self) -> str:
        return f"a number from {self.low:g} to {self.high:g} {self.unit}".rstrip()

    def read(self, value: object) -> float:
        if isinstance(value, str):
            value = float(value.strip().removesuffix(self.unit))
        # Written so that NaN, which fails every comparison, is refused.
        if (
            isinstance(value, bool)
            or not isinstance(value, int | float)
            or not self.low <= value <= self.high
        ):
            raise ValueError(value)
        return float(value)

    def show(self, value: object) -> str:
        return str(value).removesuffix(".0")


@dataclass(frozen=True)
class Switch:
    allowed: ClassVar[str] = "true or false"

    def read(self, value: object) -> bool:
        word = str(value).strip().lower()
        if word in ("true", "yes", "on", "1"):
            return True
        if word in ("false", "no", "off", "0"):
            return False
        raise ValueError(value)

    def show(self, value: object) -> str:
        return str(value).lower()


@dataclass(frozen=True)
class Choice:
    choices: tuple[str, ...]

    @property
    def allowed(self) -> str:
        return f"one of {', '.join(self.choices)}"

    def read(self, value: object) -> str:
        """The member of `choices` itself, so an enum stays an enum."""
        return self.choices[self.choices.index(str(value).strip().lower().replace("_", "-"))]

    def show(self, value: object) -> str:
        return str(value)


@dataclass(frozen=True)
class Text:
    allowed: ClassVar[str] = "one line of text"

    def read(self, value: object) -> str:
        if not isinstance(value, str) or not value.isprintable():
            raise ValueError(value)
        return value.strip()

    def show(self, value: object) -> str:
        return str(value)


@dataclass(frozen=True)
class Folder(Text):
    """A relative path is made absolute, since the app may be started from anywhere."""

    def read(self, value: object) -> str:
        text = super().read(value)
        return str(Path(text).absolute()) if text and not text.startswith("~") else text


@dataclass(frozen=True)
class Command:
    allowed: ClassVar[str] = 'a program and its arguments, such as ["i3lock", "-n"]'

    def read(self, value: object) -> tuple[str, ...]:
        if isinstance(value, str):
            value = json.loads(value) if value.lstrip().startswith("[") else _words(value)
        if not isinstance(value, list | tuple) or (value and not value[0]):
            raise ValueError(value)
        if not all(isinstance(word, str) and word.isprintable() for word in value):
            raise ValueError(value)
        return tuple(value)

    def show(self, value: object) -> str:
        return shlex.join(self.read(value))


@dataclass(frozen=True)
class Names(Command):
    allowed: ClassVar[str] = 'a list of names, such as ["Home", "Office 5G"]'


Kind = Number | Switch | Choice | Text | Command


def _words(line: str) -> list[str]:
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    if sys.platform == "win32":
        lexer.escape = ""  # a backslash there separates folders
    return list(lexer)
