"""Which models this process uses: always dlib's, and the extra ones if their files are intact."""

from pathlib import Path

from bananalock.errors import UserError
from bananalock.models.extra.loading import ExtraModels, load

_extra: ExtraModels | None = None


def extra() -> ExtraModels | None:
    return _extra


def use_extra(folder: Path | None) -> str | None:
    """Returns why they cannot be used, in which case dlib's run alone. So they do with no folder."""
    global _extra
    _extra = None
    try:
        _extra = load(folder) if folder else None
    except UserError as error:
        return str(error)
    return None
