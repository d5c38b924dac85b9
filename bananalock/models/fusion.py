"""How far apart two faces are, by every embedder that has described both. It imports no vision library.

An embedding has a unit row for each of `EMBEDDERS`, or for the first alone.
"""

import numpy as np
from numpy.typing import NDArray

EMBEDDERS = ("dlib", "sface")
ROW_LENGTH = 128

DLIB_WEIGHT = 0.8
FUSED_AT_DEFAULT = 1.145
DLIB_AT_DEFAULT = 0.24
FUSED_POWER = 3
"""With the two above, this puts the fused distance on dlib's scale, so that one threshold serves both."""

Rows = NDArray[np.float32]


def is_complete(embedding: Rows) -> bool:
    return bool(embedding.shape[-2] == len(EMBEDDERS))


def built_in(embeddings: Rows) -> Rows:
    """Only the row that needs no download."""
    return embeddings[..., :1, :]


def normalised(embeddings: Rows) -> Rows:
    return np.asarray(embeddings / np.linalg.norm(embeddings, axis=-1, keepdims=True), np.float32)


def distances(embeddings: Rows, to: Rows) -> NDArray[np.float32]:
    """From one embedding or a stack of them, to one. 0 is the same picture."""
    rows = range(min(embeddings.shape[-2], len(to)))
    apart = [np.sqrt(np.maximum(2 - 2 * (embeddings[..., row, :] @ to[row]), 0)) for row in rows]
    if len(apart) == 1:
        return np.asarray(apart[0], np.float32)
    fused = (DLIB_WEIGHT * apart[0] + apart[1]) / FUSED_AT_DEFAULT
    return np.asarray(DLIB_AT_DEFAULT * fused**FUSED_POWER, np.float32)
