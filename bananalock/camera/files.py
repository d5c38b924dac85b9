"""Telling photos from videos, and finding both in folders. Imports no decoder."""

import os
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from bananalock.errors import UserError

PHOTO_SUFFIXES = frozenset(
    {".avif", ".bmp", ".gif", ".heic", ".heif", ".hif", ".jfif", ".jpeg", ".jpg"}
    | {".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
)
VIDEO_SUFFIXES = frozenset(
    {".3gp", ".avi", ".flv", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".ogv", ".webm", ".wmv"}
)


def is_photo(path: Path) -> bool:
    """Whether the name is a photo's. Anything else is taken for a video."""
    return path.suffix.lower() in PHOTO_SUFFIXES


def media_in(paths: Iterable[Path]) -> list[Path]:
    """Each file as given, and for each folder the photos and videos anywhere below it, in name order."""
    media: list[Path] = []
    for path in paths:
        try:
            found = list(_media_below(path, set())) if stat.S_ISDIR(path.stat().st_mode) else [path]
        except OSError as error:
            raise UserError(f"Cannot read {error.filename}: {error.strerror}.") from error
        if not found:
            raise UserError(
                f"{path} has no photos or videos in a supported format, such as JPEG, PNG or MP4."
            )
        media += found
    return media


def open_media(path: Path) -> BinaryIO:
    """Open a regular, non-empty file. A pipe or a device could block for ever."""
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise UserError(f"{path} is a folder. Name a file in it.")
        if not stat.S_ISREG(status.st_mode):
            raise UserError(f"{path} is not an ordinary file. Name a saved photo or video.")
        if status.st_size == 0:
            raise UserError(f"{path} is empty.")
        return path.open("rb")
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error


def _media_below(folder: Path, visited: set[Path]) -> Iterator[Path]:
    if folder.resolve() in visited:  # a link back to a folder above
        return
    visited.add(folder.resolve())
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    for entry in entries:
        path = folder / entry.name
        if entry.name.startswith("."):
            continue
        if entry.is_dir():
            yield from _media_below(path, visited)
        elif entry.is_file() and path.suffix.lower() in PHOTO_SUFFIXES | VIDEO_SUFFIXES:
            yield path
