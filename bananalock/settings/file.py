"""settings.toml, which people also edit by hand. A broken file is reported, never used and never replaced."""

import io
import os
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import MappingProxyType

from bananalock.errors import UserError
from bananalock.home import Home, exclusive, read_bounded, write_private
from bananalock.settings.schema import DEFAULTS, SETTINGS, Settings, changed, parse

MAX_FILE_BYTES = 256 * 1024


def load(home: Home, overrides: Mapping[str, object] = MappingProxyType({})) -> Settings:
    """The defaults, then the file, then `overrides`, which may be values or the text for them."""
    _, stored = _read(home.settings)
    return changed(stored, overrides)


def save(home: Home, changes: Mapping[str, object]) -> None:
    """Store `changes`, and keep the rest of the file as it is written."""
    _edit(home.settings, {key: parse(key, value) for key, value in changes.items()}, add=True)


def restore_defaults(home: Home, keys: Iterable[str] = SETTINGS) -> None:
    """Lines are reset rather than removed, which would take their comments along."""
    _edit(home.settings, {key: getattr(DEFAULTS, key) for key in keys}, add=False)


def _read(path: Path) -> tuple[str, Settings]:
    try:
        text = io.TextIOWrapper(io.BytesIO(read_bounded(path, MAX_FILE_BYTES) or b""), "utf-8-sig").read()
        table = tomllib.loads(text)
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise UserError(
            f'{path} is not valid TOML: {error}. Lines look like lock_after = 8 or unlock_mode = "off".'
        ) from error
    try:
        return text, changed(DEFAULTS, table)
    except UserError as error:
        raise UserError(f"{path}: {error}") from error


def _edit(path: Path, values: Mapping[str, object], add: bool) -> None:
    import tomlkit  # keeps comments, but is slower to import than tomllib

    with exclusive(path):
        text, _ = _read(path)
        document = tomlkit.parse(text)
        for key, value in values.items():
            if add or key in document:
                document[key] = _plain(value)
        if (edited := document.as_string()) != text:
            write_private(path, edited.replace("\n", os.linesep).encode())


def _plain(value: object) -> object:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, tuple):
        return list(value)
    return str(value) if isinstance(value, str) else value
