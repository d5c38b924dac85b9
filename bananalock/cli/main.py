"""The entry point. Each command's module is imported only when it is run, to keep `status` quick."""

import importlib
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from bananalock.cli.arguments import parser
from bananalock.errors import Refused, UserError
from bananalock.home import Home
from bananalock.runtime.options import Options

INTERRUPTED = 130


def _overrides(pairs: Sequence[str]) -> dict[str, object]:
    if not pairs:
        return {}
    from bananalock.settings.schema import parse

    for pair in pairs:
        if "=" not in pair:
            raise UserError(f"--set takes KEY=VALUE, not {pair!r}.")
    split = (pair.partition("=") for pair in pairs)
    return {key.strip(): parse(key.strip(), value) for key, _, value in split}


def _camera(source: str | None) -> str | Path | None:
    """A device's number, node or id stays text. Anything else is a recording."""
    if source is None:
        return None
    path = Path(source).expanduser()
    if source.isdecimal() or path.is_char_device() or source.startswith("/dev/video"):
        return source
    if not path.exists() and ":" in source and not path.suffix:
        return source
    from bananalock.camera.files import open_media

    open_media(path).close()
    return path.resolve()


def main(arguments: Sequence[str] | None = None) -> int:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # our arrays are tiny, and idle pool threads spin
    os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")  # or opening takes Windows seconds
    given = parser().parse_args(arguments)
    try:
        options = Options(Home.at(given.home), _overrides(given.set), _camera(given.camera))
        module, _, function = given.run.partition(":")
        status = getattr(importlib.import_module(f"bananalock.cli.{module}"), function)(options, given)
        if sys.stdout:  # pythonw has none
            sys.stdout.flush()
        return int(status or 0)
    except UserError as error:
        print(f"bananalock: {error}", file=sys.stderr)
        return error.exit_status
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Refused.exit_status if given.run == "running:verify" else 0  # there, 0 grants access
