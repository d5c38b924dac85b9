"""Takes what is private out of values that may end up in a bug report."""

import getpass
import platform
import re
import threading
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from enum import Enum
from numbers import Integral, Real
from pathlib import Path

from bananalock.camera.device import CAMERA_ID, Device
from bananalock.errors import UserError
from bananalock.runtime.options import Options

PATH = re.compile(
    r"""(?<![\w>:/.~])
    (?: ~(?=[/\\][^.]) | [A-Za-z]:\\ | \\\\ | /(?=\w)(?!(?:bin|dev|etc|lib|proc|sys|usr)/) )
    (?: \S*\ (?=[^\s/\\]+[/\\]) )*  # a folder with a space in its name
    \S*[^\s,.:)]""",
    re.VERBOSE,
)
OWNERS_NAME = re.compile(r"\b(?!BananaLock)[A-Z]\w*(?=['\N{RIGHT SINGLE QUOTATION MARK}]s\b)")
"""A phone that serves as a camera is called "Alex's iPhone"."""
QUOTED = re.compile(r"""(?<!\w)(['"]).*\1(?!\w)""", re.DOTALL)
"""Errors quote the input that they refuse."""
NUMBERS = re.compile(r"(?:-?\d+\.\d+(?:e-?\d+)?[\s,]*){8,}|[\w+/]{60,}")
"""An embedding, a picture or a key, as a list or in Base64."""
PRIVATE_FIELDS = frozenset({"person", "performer", "name", "label", "networks", "gesture"})
MAX_ITEMS = 16
"""Fewer than an embedding has."""
MAX_TEXT_CHARACTERS = 1000

_hidden: frozenset[str] = frozenset()
_hiding = threading.Lock()


def hide(words: Iterable[str]) -> None:
    """From now on this process takes these names of people or networks out of text."""
    global _hidden
    with _hiding:
        _hidden |= set(filter(None, words))


class Redactor:
    def __init__(self, options: Options) -> None:
        places = {
            str(options.home.config): "<settings folder>",
            str(options.home.data): "<data folder>",
            str(Path.home()): "~",
        }
        if isinstance(options.camera, Path):
            places[str(options.camera)] = "The recording"
        self._places = {path: places[path] for path in sorted(places.keys() - {"/"}, key=len, reverse=True)}
        hide([platform.node()])
        with suppress(KeyError, OSError):  # a user with no name
            hide([getpass.getuser()])

    def text(self, text: str) -> str:
        """A message of ours, which may have names, paths and camera ids in it."""
        for path, placeholder in self._places.items():
            text = text.replace(path, placeholder)
        text = PATH.sub("<path>", CAMERA_ID.sub("<id>", text))
        if words := "|".join(map(re.escape, sorted(_hidden, key=len, reverse=True))):
            text = re.sub(rf"(?<![a-z])(?:{words})(?![a-z])", "<name>", text, flags=re.IGNORECASE)
        return NUMBERS.sub("<numbers>", OWNERS_NAME.sub("<name>", text))

    def value(self, value: object) -> object:
        """A number, or text. Of a type that is not known to be harmless, only the type is given."""
        match value:
            case Enum():
                return value.value if isinstance(value, str) else f"{type(value).__name__}.{value.name}"
            case None | Integral():
                return value
            case Real():
                return round(float(value), 4)
            case str() | UserError():
                return self.text(QUOTED.sub("<quoted>", str(value)))[:MAX_TEXT_CHARACTERS]
            case OSError(strerror=str(cause)):
                return self.value(cause)
            case Device():
                return self.value(value.name)
            case tuple() | list() | set() | frozenset() if len(value) <= MAX_ITEMS:
                return f"[{', '.join(str(self.value(item)) for item in value)}]"
            case Mapping() if len(value) <= MAX_ITEMS:
                return self.value(list(value.items()))
            case _ if is_dataclass(value):
                names = (field.name for field in fields(value) if field.name not in PRIVATE_FIELDS)
                shown = (f"{n}={self.value(v)}" for n in names if (v := getattr(value, n, None)) is not None)
                return f"{type(value).__name__}({', '.join(shown)})"
        return f"<{type(value).__name__}>"
