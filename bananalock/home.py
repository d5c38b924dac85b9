"""Where BananaLock keeps its files, and the one way it writes them."""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import platformdirs

from bananalock.errors import UserError

APP_NAME = "bananalock"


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
        return cls(folder.resolve(), folder.resolve())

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
    def counters(self) -> Path:
        return self.data / "counters.json"

    @property
    def log(self) -> Path:
        return self.data / "access.log"


def write_private(path: Path, content: bytes) -> None:
    """Replace `path` whole or not at all, with a file that only this user can read."""
    target = path.resolve()  # a symlink into someone's dotfiles stays a symlink
    try:
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(content)
                file.flush()
                os.fsync(descriptor)
            Path(draft).replace(target)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}. The file is unchanged.") from error
