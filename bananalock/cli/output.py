"""One line of results, for people or for programs."""

import json
import sys
from argparse import Namespace
from collections.abc import Mapping


def printable(text: str) -> str:
    """Names and paths may hold anything, and a terminal would obey some of it."""
    encoding = sys.stdout.encoding
    plain = "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
    return plain.encode(encoding, "backslashreplace").decode(encoding)


def say(given: Namespace, text: str, fields: Mapping[str, object]) -> None:
    print(json.dumps(fields) if given.json else printable(text), flush=True)
