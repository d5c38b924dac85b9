"""dlib's 68-point predictor, evaluated a whole forest at a time from 16-bit tables.

It needs half the memory of dlib's own, loads ten times sooner and waits less on the memory bus. Rounding
moves the landmarks by 0.2% of the face's width on average, as a little sensor noise would.
"""

import io
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, BinaryIO

import cv2
import numpy as np
from numpy.typing import NDArray

from bananalock.camera.frames import Pixels
from bananalock.models.dlib_file import COORDINATES, LEAVES, Forest, PredictorFile

Points = NDArray[np.complex128]

FORKS = LEAVES - 1


@dataclass(frozen=True, eq=False)
class _Round:
    """A `Forest`, laid out for speed."""

    anchors: NDArray[np.intp]
    offsets: Points
    compared: NDArray[np.intp]
    """All the first pixels, then all the second. Each tree has a spare fork, so that it fills 16 bits."""
    thresholds: NDArray[np.int16]
    leaves: NDArray[np.int16]
    unit: NDArray[np.float64]
    """Of `leaves`, in face widths: about a millionth."""


def _laid_out(forest: Forest) -> tuple[NDArray[Any], ...]:
    """The fields of a `_Round` from `compared` on."""
    unit = np.abs(forest.leaves).max().astype(np.float64) / np.iinfo(np.int16).max
    return (
        np.pad(forest.compared, ((0, 0), (0, 1), (0, 0))).reshape(-1, 2).T.copy(),
        np.floor(np.pad(forest.thresholds, ((0, 0), (0, 1)))).astype(np.int16).ravel(),
        np.rint(forest.leaves / unit).astype(np.int16).reshape(-1, COORDINATES),
        np.asarray(unit),
    )


def tables(dat: BinaryIO) -> bytes:
    """What `Predictor` loads, from dlib's model file."""
    model, parts, file = PredictorFile(dat), [], io.BytesIO()
    forests = [_laid_out(forest) for forest in model.forests()]
    for (anchors, offsets), forest in zip(model.pixels(), forests, strict=True):
        parts += [anchors, offsets[:, 0] + 1j * offsets[:, 1], *forest]
    np.savez(file, *parts, mean=model.mean)
    return file.getvalue()


def _leaf_by_forks() -> NDArray[np.uint8]:
    """The leaf reached for each way that the forks can go, as bits. Fork n leads to 2n + 1 or 2n + 2."""
    lefts = np.arange(2**FORKS)
    fork = np.zeros_like(lefts)
    while fork[0] < FORKS:
        fork = 2 * fork + 2 - (lefts >> fork & 1)
    return np.asarray(fork - FORKS, np.uint8)


class Predictor:
    def __init__(self, saved: Path | bytes) -> None:
        with np.load(saved if isinstance(saved, Path) else io.BytesIO(saved)) as file:
            self._mean: Points = file["mean"].view(np.complex128)
            parts = [file[f"arr_{n}"] for n in range(len(file) - 1)]
        each = len(fields(_Round))
        self._rounds = [_Round(*parts[n : n + each]) for n in range(0, len(parts), each)]
        centred = self._mean - self._mean.mean()
        self._pose_fit = centred.conj() / np.vdot(centred, centred)
        self._leaf_by_forks = _leaf_by_forks()
        self._first_leaves = np.arange(0, len(self._rounds[0].leaves), LEAVES)

    def __call__(self, grey: Pixels, corner: complex, side: int) -> Points:
        """The landmarks of the face in the square of that `side` from that `corner`."""
        face = self._mean * side + corner
        coordinates = face.view(np.float64)
        for each in self._rounds:
            places = (face.take(each.anchors) + each.offsets * (self._pose_fit @ face)).astype(np.complex64)
            levels = cv2.remap(grey, places.view(np.float32).reshape(1, -1, 2), None, cv2.INTER_NEAREST)
            first, second = levels.astype(np.int16).take(each.compared)
            lefts = np.packbits(first - second > each.thresholds, bitorder="little").view("<u2")
            moves = each.leaves.take(self._first_leaves + self._leaf_by_forks.take(lefts), axis=0)
            coordinates += cv2.reduce(moves, 0, cv2.REDUCE_SUM, dtype=cv2.CV_32F)[0] * (each.unit * side)
        return face
