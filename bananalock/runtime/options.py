"""What `--home`, `--set` and `--camera` choose for one run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from bananalock.home import Home


@dataclass(frozen=True)
class Options:
    home: Home
    overrides: Mapping[str, object] = field(default_factory=dict)
    camera: str | Path | None = None
    """What `find_device` takes, or a recording."""
