"""Turns pictures of mostly one person into that person's templates."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from statistics import fmean, median, mode

import numpy as np
from numpy.typing import NDArray

from bananalock.auth.evidence import CLEAR_QUALITY
from bananalock.auth.matching import Embeddings, mean_of
from bananalock.auth.people import Person, Template
from bananalock.errors import UserError
from bananalock.models import fusion
from bananalock.perception.measurements import Embedding

SAME_PERSON = 0.36
MAIN_SHARE = 0.55
"""Of the pictures with a face in them."""
RIVAL_SHARE = 0.67
"""If someone else has this share of the main person's pictures, it is unclear who is meant."""
SAME_RECORDING = 0.24
"""Within one recording a person's tracks are this close, which tells look-alikes apart too."""
EXTRA_TEMPLATE_DISTANCE = (0.16, 0.28)
"""From the overall mean: nearer adds nothing, and further may be someone else."""
EXTRA_TEMPLATE_PICTURES = 6
MAX_EXTRA_TEMPLATES = 3
MAX_TEMPLATES = 16
MAX_PEOPLE = 50
SOMEONE_ELSE = 0.45
SAME_FACE = 0.12
SMALLEST_FACE_PX = 50
"""Gesture steps are missed on a smaller face."""


@dataclass(frozen=True, eq=False)
class FaceSample:
    """One face in the foreground of one picture."""

    embedding: Embedding
    quality: float
    source: Hashable
    t: float = 0.0
    track: int = 0
    size_px: float = math.inf
    live_score: float | None = None
    light: float = math.inf
    monochrome: bool = False
    rotation: int = 0
    succeeds: int | None = None
    """On a track's first sample, the track that had just ended in its place."""


def dlib_distances(embeddings: Embeddings, to: Embedding) -> NDArray[np.float32]:
    """By dlib's row alone, which spreads one person's poses and lights enough to group them."""
    return fusion.distances(fusion.built_in(embeddings), to)


def _around(embeddings: Embeddings, weights: NDArray[np.float64], reach: float) -> NDArray[np.bool_]:
    """The members of the densest cluster."""
    # One shot is a noisier centre than a mean, so this reaches further, by the square root of 2.
    near = embeddings[:, 0] @ embeddings[:, 0].T > 1 - reach**2
    members = near[np.argmax(near @ weights)]
    for _ in range(3):
        apart = dlib_distances(embeddings, mean_of(embeddings[members], weights[members]))
        members = apart <= max(reach, apart.min())
    return np.asarray(members)


def _arrays(samples: Sequence[FaceSample]) -> tuple[Embeddings, NDArray[np.float64]]:
    """Embeddings and weights. Clear pictures count alike, since a spread of poses makes a better template."""
    weights = np.minimum([sample.quality for sample in samples], CLEAR_QUALITY)
    return np.array([sample.embedding for sample in samples]), weights


def _comparable(samples: Sequence[FaceSample]) -> list[FaceSample]:
    """Those by the same models as the latest. The extra ones may be installed during an enrolment."""
    return [sample for sample in samples if sample.embedding.shape == samples[-1].embedding.shape]


def upright_only(samples: Sequence[FaceSample]) -> list[FaceSample]:
    """Leaves out those that were taken from a video before its rotation was found."""
    found = {sample.source: sample.rotation for sample in samples}
    return [sample for sample in samples if sample.rotation == found[sample.source]]


def _pictures(samples: Sequence[FaceSample]) -> int:
    return len({(sample.source, sample.t) for sample in samples})


def _split(samples: Sequence[FaceSample], reach: float) -> tuple[list[FaceSample], list[FaceSample]]:
    if not samples:
        return [], []
    members = _around(*_arrays(samples), reach)
    return list(compress(samples, members)), list(compress(samples, ~members))


def _without_look_alikes(samples: Sequence[FaceSample]) -> list[FaceSample]:
    tracks: defaultdict[tuple[Hashable, int], list[FaceSample]] = defaultdict(list)
    for sample in samples:
        tracks[sample.source, sample.track].append(sample)
    means = {key: mean_of(*_arrays(track)) for key, track in tracks.items()}
    lengths = Counter({key: len(track) for key, track in tracks.items()})
    longest = {source: means[source, track] for (source, track), _ in reversed(lengths.most_common())}
    return [
        sample
        for sample in samples
        if dlib_distances(means[sample.source, sample.track], longest[sample.source]) <= SAME_RECORDING
    ]


def templates_from(samples: Sequence[FaceSample], where: str) -> list[Template]:
    """The main person's overall template, then any that stand apart. Raises UserError, naming `where`."""
    if not samples:
        raise UserError(
            f"No face was found in {where}. The face must be well lit, close to the camera and facing it."
        )
    samples = _comparable(upright_only(samples))
    main, rest = _split(samples, SAME_PERSON)
    rival, _ = _split(rest, SAME_PERSON)
    if _pictures(main) < MAIN_SHARE * _pictures(samples) or _pictures(rival) >= RIVAL_SHARE * _pictures(main):
        raise UserError(
            f"Cannot tell whom to enrol, because there are several people in {where}. "
            "Use pictures of one person alone."
        )
    main = _without_look_alikes(main)
    if (size_px := median(sample.size_px for sample in main)) < SMALLEST_FACE_PX:
        raise UserError(
            f"The face in {where} is {size_px:.0f} pixels wide, which is too small to unlock. "
            f"It must be at least {SMALLEST_FACE_PX}. Sit closer, or use larger pictures."
        )
    templates = [template_of(main)]
    nearest, furthest = EXTRA_TEMPLATE_DISTANCE
    while len(templates) <= MAX_EXTRA_TEMPLATES:
        known = np.array([template.embedding for template in templates])
        group, main = _split(
            [sample for sample in main if dlib_distances(known, sample.embedding).min() > nearest], nearest
        )
        if len(group) < EXTRA_TEMPLATE_PICTURES:
            break
        if nearest <= dlib_distances((template := template_of(group)).embedding, known[0]) <= furthest:
            templates.append(template)
    return templates


def template_of(samples: Sequence[FaceSample]) -> Template:
    scores = [
        sample.live_score for sample in samples if sample.live_score is not None and not sample.monochrome
    ]
    return Template(
        "",
        mean_of(*_arrays(_comparable(samples))),
        0.0,
        live_score=fmean(scores) if scores else None,
        rotation=mode(sample.rotation for sample in samples),
    )


def _apart(person: Person, templates: Sequence[Template]) -> float:
    enrolled = (template for template in person.templates if not template.learned)
    return min(float(dlib_distances(template.embedding, templates[0].embedding)) for template in enrolled)


def with_person(people: Sequence[Person], new: Person) -> tuple[Person, ...]:
    """`people` with `new` added, or with `new`'s templates added to the person of that name."""
    for other in people:
        if other.name != new.name and _apart(other, new.templates) < SAME_FACE:
            raise UserError(f"This face is already enrolled as {other.name}. Use that name to add a look.")
    known = next((person for person in people if person.name == new.name), None)
    if known is None:
        if len(people) >= MAX_PEOPLE:
            raise UserError(f"At most {MAX_PEOPLE} people can be enrolled. Remove someone first.")
        return (*people, new)
    if _apart(known, new.templates) > SOMEONE_ELSE:
        raise UserError(
            f"This is not the face enrolled as {known.name}. Use another name, or remove that person first."
        )
    if sum(not template.learned for template in known.templates) + len(new.templates) > MAX_TEMPLATES:
        raise UserError(f"{known.name} can have at most {MAX_TEMPLATES} looks. Delete one first.")
    if known.needs_extra_models and not new.needs_extra_models:
        raise UserError(
            f"{known.name} was enrolled with the extra models, which are missing. "
            "Run `bananalock models install` first."
        )
    merged = replace(
        known,
        templates=(*known.templates, *new.templates),
        calibration=new.calibration or known.calibration,
    )
    return tuple(merged if person is known else person for person in people)
