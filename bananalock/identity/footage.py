"""Faces in photos and recordings, for enrolling and for `identify`."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from pathlib import Path

from bananalock.camera.files import is_photo
from bananalock.camera.frames import Frame
from bananalock.camera.photos import read_photo
from bananalock.camera.recording import Recording
from bananalock.identity.enrolment import Shot
from bananalock.identity.evidence import USABLE_QUALITY, Evidence
from bananalock.identity.matching import Gallery, Match, Probe, Verdict, mean_of
from bananalock.vision.embedding import embeddings
from bananalock.vision.finder import FaceFinder, faces_in_photo
from bananalock.vision.picture import Picture
from bananalock.vision.quality import quality_of
from bananalock.vision.tracking import Face

FOREGROUND_SHARE = 0.75
"""Of the largest face's width."""
BRISK_FOR_S = 3.0
BRISK_EVERY_S = 0.09
SAMPLE_EVERY_S = 0.19
MAX_SHOTS_PER_VIDEO = 240
LONGEST_ENROLMENT_S = 180.0


def foreground(faces: Sequence[Face]) -> list[Face]:
    """Of faces sorted largest first."""
    return [face for face in faces if face.shape.box.size >= FOREGROUND_SHARE * faces[0].shape.box.size]


def shots_of(picture: Picture, faces: Sequence[Face], source: Hashable, view: int | None) -> list[Shot]:
    """`view` is the one to take of a video frame. A photo, with None, is taken in all."""
    shots = []
    for face in foreground(faces):
        if (quality := quality_of(face).overall) >= USABLE_QUALITY:
            rows = embeddings(picture.bgr, face.shape, None if view is None else [view])
            shots.append(Shot(mean_of(rows), quality, source, picture.t, face.track))
    return shots


def _sampled(path: Path, until_s: float = math.inf) -> Iterator[tuple[Picture, list[Face]]]:
    finder = FaceFinder()
    due = 0.0
    frame: Frame | None
    with Recording(path) as recording:
        while (frame := recording.read(due)) and frame.t <= until_s:
            picture = Picture(frame)
            if not finder.unlit(picture):
                due = frame.t + (BRISK_EVERY_S if frame.t < BRISK_FOR_S else SAMPLE_EVERY_S)
                yield picture, finder.faces(picture, searching=True)


def shots_in(path: Path) -> list[Shot]:
    if is_photo(path):
        return shots_of(*faces_in_photo(read_photo(path)), path, None)
    shots: list[Shot] = []
    for view, (picture, faces) in enumerate(_sampled(path, LONGEST_ENROLMENT_S)):
        shots += shots_of(picture, faces, path, view)
        if len(shots) >= MAX_SHOTS_PER_VIDEO:
            break
    return shots


def identify(path: Path, gallery: Gallery) -> list[Match]:
    """For each face in a photo; for each track in a video, the best that it ever matched."""
    if is_photo(path):
        picture, faces = faces_in_photo(read_photo(path))
        return [
            gallery.match(Probe.of_photo(embeddings(picture.bgr, face.shape)))
            if quality_of(face).overall >= USABLE_QUALITY
            else Match()
            for face in faces
        ]
    return best_of_tracks(embedded_tracks(path), gallery)


def embedded_tracks(video: Path) -> Iterator[Shot]:
    for view, (picture, faces) in enumerate(_sampled(video)):
        for face in faces:
            embedding = embeddings(picture.bgr, face.shape, [view])[0]
            yield Shot(embedding, quality_of(face).overall, video, picture.t, face.track)


def best_of_tracks(shots: Iterable[Shot], gallery: Gallery) -> list[Match]:
    evidence: defaultdict[int, Evidence] = defaultdict(Evidence)
    best: dict[int, Match] = {}
    for shot in shots:
        match = evidence[shot.track].add(gallery, shot.embedding, shot.quality)
        best[shot.track] = min(match, best.get(shot.track, match), key=_rank)
    judged = [match for match in best.values() if match.verdict is not Verdict.UNSEEN]
    return judged or list(best.values())[:1]


def _rank(match: Match) -> tuple[int, float]:
    return list(Verdict).index(match.verdict), match.distance or 0.0
