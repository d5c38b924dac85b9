"""Reads many photos of one person each, on every core, and scores them by the product's own rule."""

import multiprocessing
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from bananalock.auth.enrolment import FaceSample, template_of, templates_from
from bananalock.auth.evaluation import Distances, Scores, Trial
from bananalock.auth.matching import distances_to
from bananalock.auth.people import Person
from bananalock.camera.photos import read_photo
from bananalock.errors import UserError
from bananalock.models.describer import describe_photo
from bananalock.models.preload import load_all
from bananalock.perception.finder import faces_in_photo
from bananalock.perception.quality import quality_of

PHOTOS_PER_TASK = 16
MAX_PROCESSES = 8
LEAST_WEIGHT = 0.01


def read_portrait(path: Path) -> FaceSample | None:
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
    return FaceSample(
        describe_photo(picture.bgr, face.shape), max(quality_of(face).overall, LEAST_WEIGHT), path
    )


def read_portraits(paths: Sequence[Path], extra_folder: Path | None) -> Iterator[FaceSample | None]:
    """In order."""
    processes = min(os.cpu_count() or 1, MAX_PROCESSES, 1 + len(paths) // PHOTOS_PER_TASK)
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), load_all, (extra_folder,))
    try:
        yield from pool.map(read_portrait, paths, chunksize=PHOTOS_PER_TASK)
    finally:
        pool.shutdown(cancel_futures=True)


def score(trial: Trial[FaceSample]) -> Scores:
    probes = np.array([portrait.embedding for portrait in trial.found])

    def distances_from(enrolled: list[FaceSample]) -> Distances:
        try:
            templates = templates_from(enrolled, "")
        except UserError:  # leaving out someone who is hard to enrol would flatter the figures
            templates = [template_of(enrolled)]
        return distances_to(Person("", tuple(templates)), probes)

    return trial.scores(distances_from)
