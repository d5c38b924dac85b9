"""Results for people or for programs, and remarks beside them."""

import json
import sys
from argparse import Namespace
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TypeVar

from bananalock.errors import UserError

T = TypeVar("T")


def printable(text: str) -> str:
    """Names and paths may hold anything, and a terminal would obey some of it."""
    encoding = sys.stdout.encoding
    plain = "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
    return plain.encode(encoding, "backslashreplace").decode(encoding)


def remark(text: str) -> None:
    print(f"bananalock: {printable(text)}", file=sys.stderr)


def each_readable(
    files: Iterable[Path], named: Container[Path], read: Callable[[Path], T]
) -> Iterator[tuple[Path, T]]:
    """A file that was `named` must be readable. One that merely lies in a folder is passed over."""
    for file in files:
        try:
            yield file, read(file)
        except UserError as error:
            if file in named:
                raise
            remark(f"passed over: {error}")


def say(given: Namespace, text: str, fields: Mapping[str, object]) -> None:
    print(json.dumps(fields) if given.json else printable(text), flush=True)
