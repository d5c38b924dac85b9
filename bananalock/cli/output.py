"""Results for people or for programs, and remarks beside them."""

import json
import os
import select
import sys
import threading
from argparse import Namespace
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from bananalock.errors import Refused, UserError

T = TypeVar("T")
CANCELLED = "Cancelled. Nothing was changed."


def printable(text: str) -> str:
    """Names and paths may hold anything, and a terminal would obey some of it."""
    encoding = sys.stdout.encoding
    if not text.isprintable():
        text = "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
    return text.encode(encoding, "backslashreplace").decode(encoding)


def remark(text: str) -> None:
    print(f"bananalock: {printable(text)}", file=sys.stderr)


def can_ask() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


def agrees(question: str) -> bool:
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    with suppress(EOFError, UnicodeDecodeError):
        return input().strip().lower() in ("y", "yes")
    return False


def confirm(given: Namespace, question: str) -> None:
    """Raises Refused. A script has no terminal to answer in, and is not asked."""
    if can_ask() and not given.yes and not agrees(question):
        raise Refused(CANCELLED)


def end_with_reader() -> None:
    """For a command that may write nothing for hours, and so would not notice that its pipe has closed."""
    if sys.platform == "linux":
        output = select.poll()
        output.register(sys.stdout, 0)  # errors and hang-ups are reported unasked

        def wait() -> None:
            output.poll()
            os._exit(0)

        threading.Thread(target=wait, daemon=True).start()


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
            remark(f"Skipped a file: {error}")


def say(given: Namespace, text: str, fields: Mapping[str, object]) -> None:
    print(json.dumps(fields) if given.json else printable(text), flush=True)
