"""Where BananaLock keeps its files, and the one way it reads and writes them."""

import os
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import platformdirs

from bananalock.errors import UserError

APP_NAME = "bananalock"
APP_ID = "org.bananalock.BananaLock"
LOCK_WAIT_S = 20.0
"""Long enough for another writer's calls to an unresponsive keyring to time out."""
LOCK_POLL_S = 0.01
TEMPORARY_SUFFIX = ".draft"


@dataclass(frozen=True)
class Home:
    config: Path
    data: Path

    @classmethod
    def at(cls, folder: Path | None) -> Self:
        """Everything in `folder`, or in the platform's own folders if it is None. Creates nothing."""
        if folder is None:
            return cls(
                platformdirs.user_config_path(APP_NAME, appauthor=False),
                platformdirs.user_data_path(APP_NAME, appauthor=False),
            )
        folder = folder.expanduser().resolve()
        return cls(folder, folder)

    @property
    def settings(self) -> Path:
        return self.config / "settings.toml"

    @property
    def faces(self) -> Path:
        return self.data / "faces.bin"

    @property
    def key(self) -> Path:
        return self.data / "faces.key"

    @property
    def key_name(self) -> Path:
        return self.data / "faces.key-name"

    @property
    def counters(self) -> Path:
        return self.data / "counters.json"

    @property
    def log(self) -> Path:
        return self.data / "access.log"

    @property
    def cameras(self) -> Path:
        return self.data / "cameras.json"

    @property
    def camera_offers(self) -> Path:
        return self.data / "camera-offers.json"

    @property
    def diagnostics(self) -> Path:
        return self.data / "diagnostic.log"


Stamp = tuple[int, int, int] | None


def stamp_of(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


def read_bounded(path: Path, limit_bytes: int) -> bytes | None:
    """The content of `path`, or None if there is no such file."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise UserError(f"{path} is not an ordinary file. Move or delete it.")
        if status.st_size > limit_bytes:
            raise UserError(f"{path} is larger than the {limit_bytes:,} bytes allowed. Move or delete it.")
        return path.read_bytes()
    except OSError as error:
        # A dangling symlink is an error, not a missing file: its target may only be unmounted.
        if isinstance(error, FileNotFoundError) and not path.is_symlink():
            return None
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error


def write_private(path: Path, content: bytes) -> None:
    """Replace `path` atomically, with a file that only this user can read."""
    target = path.resolve()  # a symlink into someone's dotfiles stays a symlink
    with _writing(path):
        _make_folder(target.parent)
        descriptor, temporary = tempfile.mkstemp(
            dir=target.parent, prefix=f".{target.name}.", suffix=TEMPORARY_SUFFIX
        )
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(content)
                file.flush()
                os.fsync(descriptor)
            Path(temporary).replace(target)
        finally:
            Path(temporary).unlink(missing_ok=True)
    _sync_folder(target.parent)


def remove(path: Path) -> None:
    """Delete `path`, if it exists, and its temporary files. Call it inside `exclusive`."""
    with _writing(path):
        _remove_temporaries(path)
        path.resolve().unlink(missing_ok=True)
        path.unlink(missing_ok=True)


def check_writable(folder: Path) -> None:
    """Raise UserError unless files could be made in `folder`. Leaves nothing behind."""
    with _writing(folder):
        nearest = next(path for path in (folder, *folder.parents) if path.exists())
        with tempfile.TemporaryFile(dir=nearest, buffering=0) as probe:
            probe.write(b"\0")


@contextmanager
def exclusive(path: Path) -> Iterator[None]:
    """Lock `path` against other threads and processes. The system releases the lock if its holder dies."""
    import filelock  # slow to import, and `status` never needs it

    with ExitStack() as stack:
        with _writing(path):
            _make_folder(path.parent)
            lock = filelock.FileLock(path.with_name(f".{path.name}.lock"), mode=0o600)
            try:
                stack.enter_context(lock.acquire(timeout=LOCK_WAIT_S, poll_interval=LOCK_POLL_S))
            except filelock.Timeout as error:
                raise UserError(f"Another BananaLock process is still changing {path}. Try again.") from error
            _remove_temporaries(path)
        yield


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}. It was not changed.") from error


def _make_folder(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)


def _remove_temporaries(path: Path) -> None:
    """A writer that was killed leaves its temporary file behind."""
    target = path.resolve()
    for temporary in target.parent.glob(f".{target.name}.*{TEMPORARY_SUFFIX}"):
        temporary.unlink(missing_ok=True)


def _sync_folder(folder: Path) -> None:
    """Make a rename survive a power cut. Errors are ignored, since the write itself has succeeded."""
    if sys.platform != "win32":
        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
