"""The Hungarian algorithm, from dlib."""

import numpy as np
from numpy.typing import NDArray

from bananalock.models.checked_dlib import dlib


def best_assignment(worth: NDArray[np.float64]) -> list[int]:
    """For each row of a square matrix, its column in the pairing with the highest total."""
    return list(dlib.max_cost_assignment(dlib.matrix(worth.tolist())))
