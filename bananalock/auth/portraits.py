"""Reads many photos of one person each, on every core, and scores them by the product's own rule."""

import multiprocessing
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bananalock.auth.enrolment import FaceSample, templates_from
from bananalock.auth.evaluation import Distances, Scores, Trial
from bananalock.auth.matching import Probe, mean_of
from bananalock.camera.photos import read_photo
from bananalock.errors import UserError
from bananalock.models.embedding import embeddings
from bananalock.models.preload import load_all
from bananalock.perception.finder import faces_in_photo
from bananalock.perception.quality import quality_of

PHOTOS_PER_TASK = 16
MAX_PROCESSES = 8
LEAST_WEIGHT = 0.01


@dataclass(frozen=True, eq=False)
class Portrait:
    probe: Probe
    quality: float


def read_portrait(path: Path) -> Portrait | None:
    """The face nearest the centre. None if there is none, or if the file is damaged."""
    try:
        bgr = read_photo(path)
    except UserError:
        return None
    picture, faces = faces_in_photo(bgr)
    if not faces:
        return None
    centre = complex(*picture.grey.shape[::-1]) / 2
    face = min(faces, key=lambda face: abs(face.shape.box.centre - centre))
    return Portrait(Probe.of_photo(embeddings(picture.bgr, face.shape)), quality_of(face).overall)


def read_portraits(paths: Sequence[Path]) -> Iterator[Portrait | None]:
    """In order."""
    processes = min(os.cpu_count() or 1, MAX_PROCESSES, 1 + len(paths) // PHOTOS_PER_TASK)
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), load_all)
    try:
        yield from pool.map(read_portrait, paths, chunksize=PHOTOS_PER_TASK)
    finally:
        pool.shutdown(cancel_futures=True)


def score(trial: Trial[Portrait]) -> Scores:
    probes = np.array([portrait.probe.embedding for portrait in trial.found])
    scales = np.array([portrait.probe.scale for portrait in trial.found], np.float32)

    def distances_from(enrolled: list[Portrait]) -> Distances:
        samples = [
            FaceSample(p.probe.embedding, max(p.quality, LEAST_WEIGHT), n) for n, p in enumerate(enrolled)
        ]
        try:
            templates = templates_from(samples, "")
        except UserError:  # leaving out someone who is hard to enrol would flatter the figures
            templates = [mean_of(np.array([sample.embedding for sample in samples]))]
        # Between unit vectors one product gives every distance, many times faster than subtracting.
        nearest = (probes @ np.array(templates).T).max(axis=1)
        return np.asarray(np.sqrt(np.maximum(2 - 2 * nearest, 0)) * scales)

    return trial.scores(distances_from)
