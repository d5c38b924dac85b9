"""Describes faces with every model in use, and runs the costly ones only when they are needed."""

import numpy as np
from numpy.typing import NDArray

from bananalock.camera.frames import Pixels
from bananalock.models.active import extra
from bananalock.models.embedding import embeddings
from bananalock.models.fusion import Rows, normalised
from bananalock.models.landmarks import Shape

UNCHANGED_DISTANCE = 0.21
"""In dlib's row, from the track's running mean. Look-alikes are 0.25 or more from it."""
RUNNING_SHARE = 0.25


def describe_photo(bgr: Pixels, shape: Shape) -> Rows:
    """The mean of several views, which a video gets from successive frames."""
    rows = [embeddings(bgr, shape).mean(axis=0)]
    if models := extra():
        rows.append(sum(models.embed(bgr, shape.points, mirrored) for mirrored in (False, True)))
    return normalised(np.array(rows))


def describe_frame(bgr: Pixels, shape: Shape, view: int) -> Rows:
    return TrackDescriber().describe(bgr, shape, view, thorough=True)


def live_score(bgr: Pixels, shape: Shape) -> float | None:
    """From 0 for a print or a screen to 1 for a real face. None without the spoof model."""
    return models.live_score(bgr, shape.box) if (models := extra()) else None


class TrackDescriber:
    """SFace costs three times what dlib does. Its row is reused while dlib sees the same face."""

    def __init__(self) -> None:
        self.was_thorough = False
        """Whether every model saw the latest picture."""
        self._running: NDArray[np.float32] | None = None
        self._costly: NDArray[np.float32] | None = None
        self._mirrored = False

    def describe(self, bgr: Pixels, shape: Shape, view: int, *, thorough: bool) -> Rows:
        cheap = embeddings(bgr, shape, [view])[0]
        if (models := extra()) is None:
            self.was_thorough = True
            return np.array([cheap])
        running = cheap if self._running is None else self._running
        self.was_thorough = bool(
            thorough or self._costly is None or np.linalg.norm(cheap - running) > UNCHANGED_DISTANCE
        )
        if self.was_thorough:
            self._costly = models.embed(bgr, shape.points, self._mirrored)
            self._mirrored = not self._mirrored
        self._running = normalised(running + RUNNING_SHARE * (cheap - running))
        return np.array([cheap, self._costly])
