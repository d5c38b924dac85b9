"""Loads the extra models, and is the one interface to them."""

import zlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bananalock.camera.frames import Pixels
from bananalock.models.box import Box
from bananalock.models.cache import cached
from bananalock.models.extra import files, minifasnet, sface, yunet
from bananalock.models.extra.yunet import YuNetFace
from bananalock.models.loading import CACHE_VERSION, Network, convert, network
from bananalock.models.predictor import Points


@dataclass(frozen=True)
class ExtraModels:
    _sface: Network
    _yunet: Network
    _minifasnet: Network

    def embed(self, bgr: Pixels, points: Points, mirrored: bool = False) -> NDArray[np.float32]:
        """128 numbers of unit length, for the face with those 68 landmarks of dlib's. About 7 ms."""
        return sface.embedding(self._sface, bgr, sface.five_points(points), mirrored)

    def detect(self, bgr: Pixels, min_score: float) -> list[YuNetFace]:
        """Every face, the surest first. The cost follows the picture's area: about 1.3 ms at 320x240."""
        return yunet.faces(self._yunet, bgr, min_score)

    def live_score(self, bgr: Pixels, box: Box) -> float:
        """From 0 for a print or a screen to 1 for a real face. Give the whole frame. About 2 ms."""
        return minifasnet.live_score(self._minifasnet, bgr, box)


def load(folder: Path) -> ExtraModels:
    """Raises UserError if a file is missing or damaged. Every call checks them, so keep the result."""
    files.check(folder)
    return _loaded(folder)


@lru_cache(maxsize=1)
def _loaded(folder: Path) -> ExtraModels:
    embedder, detector, spoof = [_graph(name, folder) for name in ("sface", "yunet", "minifasnet")]
    # One allocation would keep 10 MB more in the heap.
    return ExtraModels(network(embedder, one_allocation=False), network(detector), network(spoof))


def _graph(name: str, folder: Path) -> Path | bytes:
    sources = zlib.crc32("".join(file.sha256 for file in files.NETWORKS[name]).encode())
    shown_name = " and ".join(file.model for file in files.NETWORKS[name])
    return cached(name, f"{CACHE_VERSION}-{sources:08x}", lambda: convert(name, folder, shown_name))
