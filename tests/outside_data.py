"""Files that cannot be shipped. $BANANALOCK_MODELS and $BANANALOCK_CORPUS name their folders."""

import os
from pathlib import Path

import pytest

from bananalock.models.extra import files

_BESIDE = Path(__file__).parents[2] / "shared"
MODELS = Path(os.environ.get("BANANALOCK_MODELS", _BESIDE / "models"))
CORPUS = Path(os.environ.get("BANANALOCK_CORPUS", _BESIDE / "corpus"))

needs_models = pytest.mark.skipif(not MODELS.is_dir(), reason="the extra models are not here")
needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="there is no corpus")


def linked_models(folder):
    """Fills the folder with links, which a test may replace."""
    folder.mkdir(parents=True, exist_ok=True)
    for file in files.FILES:
        (folder / file.name).symlink_to((MODELS / file.name).resolve())
    return folder
