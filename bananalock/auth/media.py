"""Faces in photos and recordings, for enrolling and for `identify`."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from pathlib import Path

from bananalock.auth.enrolment import FaceSample
from bananalock.auth.evidence import USABLE_QUALITY, Evidence
from bananalock.auth.matching import Gallery, Probe, mean_of
from bananalock.camera.files import is_photo
from bananalock.camera.frames import Frame
from bananalock.camera.photos import read_photo
from bananalock.camera.recording import Recording
from bananalock.models.embedding import embeddings
from bananalock.perception.finder import FaceFinder, faces_in_photo
from bananalock.perception.measurements import Match, MatchLevel
from bananalock.perception.picture import Picture
from bananalock.perception.quality import quality_of
from bananalock.perception.tracking import Face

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


def samples_of(
    picture: Picture, faces: Sequence[Face], source: Hashable, view: int | None
) -> list[FaceSample]:
    """`view` is the one to take of a video frame. A photo, with None, is taken in all."""
    samples = []
    for face in foreground(faces):
        if (quality := quality_of(face).overall) >= USABLE_QUALITY:
            rows = embeddings(picture.bgr, face.shape, None if view is None else [view])
            samples.append(FaceSample(mean_of(rows), quality, source, picture.t, face.track))
    return samples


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


def samples_in(path: Path) -> list[FaceSample]:
    if is_photo(path):
        return samples_of(*faces_in_photo(read_photo(path)), path, None)
    samples: list[FaceSample] = []
    for view, (picture, faces) in enumerate(_sampled(path, LONGEST_ENROLMENT_S)):
        samples += samples_of(picture, faces, path, view)
        if len(samples) >= MAX_SHOTS_PER_VIDEO:
            break
    return samples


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


def embedded_tracks(video: Path) -> Iterator[FaceSample]:
    for view, (picture, faces) in enumerate(_sampled(video)):
        for face in faces:
            embedding = embeddings(picture.bgr, face.shape, [view])[0]
            yield FaceSample(embedding, quality_of(face).overall, video, picture.t, face.track)


def best_of_tracks(samples: Iterable[FaceSample], gallery: Gallery) -> list[Match]:
    evidence: defaultdict[int, Evidence] = defaultdict(lambda: Evidence(gallery))
    best: dict[int, Match] = {}
    for sample in samples:
        evidence[sample.track].add(sample.embedding, sample.quality)
        match = evidence[sample.track].match
        best[sample.track] = min(match, best.get(sample.track, match), key=_rank)
    judged = [match for match in best.values() if match.level is not MatchLevel.UNJUDGED]
    return judged or list(best.values())[:1]


def _rank(match: Match) -> tuple[int, float]:
    return list(MatchLevel).index(match.level), match.distance or 0.0
