"""The entry point. Each command's module is imported only when it is run, to keep `status` quick."""

import importlib
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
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
            raise UserError(f"--set needs KEY=VALUE, such as lock_after=10, but got {pair!r}.")
    split = (pair.partition("=") for pair in pairs)
    return {key.strip(): parse(key.strip(), value) for key, _, value in split}


def _camera(source: str | None, home: Home) -> str | Path | None:
    """A device's number, node or id stays text, and its name becomes its id. Anything else is a recording."""
    if source is None:
        return None
    path = Path(os.path.expanduser(source))  # noqa: PTH111, as Path's can raise
    exists = os.path.exists(path)  # noqa: PTH110, likewise
    if source.isdecimal() or source.startswith("/dev/video") or (exists and path.is_char_device()):
        return source
    if not exists:
        from bananalock.camera.device import CAMERA_ID
        from bananalock.runtime.camera_names import CameraNames

        if camera_id := source if CAMERA_ID.match(source) else CameraNames(home).id_of(source):
            return camera_id
        raise UserError(f"There is no camera or file called {source!r}. `bananalock cameras` lists cameras.")
    from bananalock.camera.files import open_media

    open_media(path).close()
    return path.resolve()


def _diagnostics(options: Options, given: Namespace) -> AbstractContextManager[None]:
    if not given.verbose and given.run != "windows:app":
        return nullcontext()
    from bananalock.runtime.diagnostics import recording

    return recording(options, verbose=given.verbose)


def _run(options: Options, given: Namespace) -> int:
    import logging  # not for --help

    log = logging.getLogger(__name__)
    if given.run != "windows:app":  # it logs its own start, once it has loaded Qt
        log.debug("Running %s, with --set for %s", given.run, list(options.overrides))
    module, _, function = given.run.partition(":")
    try:
        status = getattr(importlib.import_module(f"bananalock.cli.{module}"), function)(options, given)
    except UserError as error:  # whose message may name anyone
        log.debug("%s ended with status %d", given.run, error.exit_status)
        raise
    return int(status or 0)


def main(arguments: Sequence[str] | None = None) -> int:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # our arrays are tiny, and idle pool threads spin
    given = parser().parse_args(arguments)
    try:
        home = Home.at(given.home)
        options = Options(home, _overrides(given.set), _camera(given.camera, home))
        with _diagnostics(options, given):
            status = _run(options, given)
        if sys.stdout:  # pythonw has none
            sys.stdout.flush()
        return status
    except UserError as error:
        print(f"bananalock: {error}", file=sys.stderr)
        return error.exit_status
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Refused.exit_status if given.run == "running:verify" else 0  # there, 0 grants access
