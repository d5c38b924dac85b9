"""Faces in photos and recordings, for enrolling and for `identify`."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bananalock.auth.enrolment import FaceSample, upright_only
from bananalock.auth.evidence import KEPT, USABLE_QUALITY, Evidence
from bananalock.auth.matching import Gallery
from bananalock.auth.spoof import ANYONES_SCORE, LiveScores, usual_score
from bananalock.camera.files import is_photo
from bananalock.camera.frames import Frame, is_monochrome
from bananalock.camera.photos import read_photo
from bananalock.camera.recording import Recording
from bananalock.models.describer import describe_frame, describe_photo, live_score
from bananalock.perception.finder import FaceFinder, faces_in_photo
from bananalock.perception.measurements import Match, MatchLevel
from bananalock.perception.orientation import RotationSearch
from bananalock.perception.picture import Picture
from bananalock.perception.quality import faces_camera, quality_of
from bananalock.perception.succession import Succession
from bananalock.perception.tracking import Face

FOREGROUND_SHARE = 0.75
"""Of the largest face's width."""
BRISK_FOR_S = 3.0
BRISK_EVERY_S = 0.09
SAMPLE_EVERY_S = 0.19
KNOWN_TRACK_EVERY_S = 0.95
MAX_SHOTS_PER_VIDEO = 240
LONGEST_ENROLMENT_S = 180.0


def foreground(faces: Sequence[Face]) -> list[Face]:
    """Of faces sorted largest first."""
    return [face for face in faces if face.shape.box.size >= FOREGROUND_SHARE * faces[0].shape.box.size]


def samples_of(
    picture: Picture, faces: Sequence[Face], source: Hashable, view: int | None
) -> list[FaceSample]:
    """`view` is the one to take of a video frame. A photo, with None, is taken in all."""
    usable = (face for face in foreground(faces) if quality_of(face).overall >= USABLE_QUALITY)
    return [_sample(picture, face, source, view) for face in usable]


def _sample(picture: Picture, face: Face, source: Hashable, view: int | None) -> FaceSample:
    bgr, shape = picture.bgr, face.shape
    embedding = describe_photo(bgr, shape) if view is None else describe_frame(bgr, shape, view)
    score = live_score(bgr, shape) if (view is None or faces_camera(face)) and not picture.infrared else None
    quality = quality_of(face).overall
    return FaceSample(
        embedding,
        quality,
        source,
        picture.t,
        face.track,
        shape.box.size,
        score,
        shape.light,
        is_monochrome(bgr),
        picture.rotation,
    )


def _sampled(path: Path, until_s: float = math.inf) -> Iterator[tuple[Picture, list[Face]]]:
    finder, search = FaceFinder(), RotationSearch()
    due = 0.0
    frame: Frame | None
    with Recording(path) as recording:
        while (frame := recording.read(due)) and frame.t <= until_s:
            rotation, picture = search.rotation, Picture(search.upright(frame))
            if picture.rotation != rotation:
                finder.restart()
            if not finder.unlit(picture):
                due = frame.t + (BRISK_EVERY_S if frame.t < BRISK_FOR_S else SAMPLE_EVERY_S)
                yield picture, finder.faces(picture, searching=True)


def _photo(path: Path) -> tuple[Picture, list[Face]]:
    """A photo's rotation says nothing about any camera, so it is not kept."""
    return faces_in_photo(RotationSearch().upright(Frame(0.0, read_photo(path))).bgr)


def samples_in(path: Path) -> list[FaceSample]:
    if is_photo(path):
        return samples_of(*_photo(path), path, None)
    samples: list[FaceSample] = []
    for view, (picture, faces) in enumerate(_sampled(path, LONGEST_ENROLMENT_S)):
        samples += samples_of(picture, faces, path, view)
        if len(samples) >= MAX_SHOTS_PER_VIDEO:
            break
    return samples


@dataclass(frozen=True)
class Identified:
    match: Match
    live: bool | None
    """None if the spoof model is absent or does not apply."""


def identify(path: Path, gallery: Gallery) -> list[Identified]:
    """For each face in a photo; for each track in a video, the best that it ever matched."""
    if not is_photo(path):
        return best_of_tracks(embedded_tracks(path), gallery)
    picture, faces = _photo(path)
    found = []
    for sample in (_sample(picture, face, path, None) for face in faces):
        match = gallery.match(sample.embedding) if sample.quality >= USABLE_QUALITY else Match()
        found.append(Identified(match, _live(_live_scores([sample]), sample, match, gallery)))
    return found


def embedded_tracks(video: Path) -> Iterator[FaceSample]:
    """A track that has given enough samples is sampled less often, unless it may be a fake."""
    succession, counts = Succession[int](), Counter[int]()
    due: dict[int, float] = {}
    for view, (picture, faces) in enumerate(_sampled(video)):
        for face in faces:
            earlier = None if face.track in counts else succession.before(picture.t, face, faces)
            succession.note(picture.t, face, face.track)
            if picture.t < due.get(face.track, 0.0):
                continue
            sample = _sample(picture, face, video, view)
            counts[face.track] += 1
            suspect = (
                not sample.monochrome and sample.live_score is not None and sample.live_score < ANYONES_SCORE
            )
            if counts[face.track] >= KEPT and not suspect:
                due[face.track] = picture.t + KNOWN_TRACK_EVERY_S
            yield replace(sample, succeeds=earlier)


def best_of_tracks(samples: Iterable[FaceSample], gallery: Gallery) -> list[Identified]:
    tracks: defaultdict[int, list[FaceSample]] = defaultdict(list)
    for sample in upright_only(list(samples)):
        tracks[sample.track].append(sample)
    found = []
    scores: dict[int | None, LiveScores] = {}
    for number, track in tracks.items():
        best = _best_match(track, gallery)
        scores[number] = _live_scores(track, scores.get(track[0].succeeds))
        found.append(Identified(best, _live(scores[number], track[0], best, gallery)))
    return [each for each in found if each.match.level is not MatchLevel.UNJUDGED] or found[:1]


def _best_match(track: Sequence[FaceSample], gallery: Gallery) -> Match:
    evidence, best = Evidence(gallery), Match()
    for sample in track:
        evidence.add(sample.embedding, sample.quality)
        best = min(
            evidence.match, best, key=lambda match: (list(MatchLevel).index(match.level), match.distance or 0)
        )
    return best


def _live_scores(track: Sequence[FaceSample], earlier: LiveScores | None = None) -> LiveScores:
    """A recording is judged as a whole, so no score is forgotten."""
    scores = LiveScores(None, math.inf)
    if earlier:
        scores.inherit(earlier)
    for sample in track:
        if sample.live_score is not None:
            scores.add(sample.t, sample.live_score, sample.light)
    return scores


def _live(scores: LiveScores, sample: FaceSample, match: Match, gallery: Gallery) -> bool | None:
    person = gallery.people.get(match.person or "")
    anyones = None if sample.monochrome else ANYONES_SCORE  # the model calls every grey picture a print
    usual = usual_score(person, None) if person else anyones
    return scores.live(usual) if scores.mean is not None and usual else None
