"""Turns pictures of mostly one person into that person's looks."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from bananalock.errors import UserError
from bananalock.identity.evidence import CLEAR_QUALITY
from bananalock.identity.matching import Embeddings, distances, mean_of
from bananalock.identity.people import Embedding, Look, Person

SAME_PERSON = 0.36
MAIN_SHARE = 0.55
"""Of the pictures with a face in them."""
RIVAL_SHARE = 0.67
"""If someone else has this share of the main person's pictures, it is unclear who is meant."""
SAME_SITTING = 0.24
"""Within one recording a person's tracks are this close, which tells look-alikes apart too."""
LOOK_APART = (0.16, 0.28)
"""From the overall mean: nearer adds nothing, and further may be someone else."""
LOOK_PICTURES = 6
MAX_SPLIT_LOOKS = 3
MAX_LOOKS = 16
MAX_PEOPLE = 50
SOMEONE_ELSE = 0.45
SAME_FACE = 0.12


@dataclass(frozen=True, eq=False)
class Shot:
    """One face in the foreground of one picture."""

    embedding: Embedding
    quality: float
    source: Hashable
    t: float = 0.0
    track: int = 0


def _around(embeddings: Embeddings, weights: NDArray[np.float64], reach: float) -> NDArray[np.bool_]:
    """The members of the densest cluster."""
    # One shot is a noisier centre than a mean, so this reaches further, by the square root of 2.
    near = embeddings @ embeddings.T > 1 - reach**2
    members = near[np.argmax(near @ weights)]
    for _ in range(3):
        apart = distances(embeddings, mean_of(embeddings[members], weights[members]))
        members = apart <= max(reach, apart.min())
    return np.asarray(members)


def _arrays(shots: Sequence[Shot]) -> tuple[Embeddings, NDArray[np.float64]]:
    """Embeddings and weights. Clear pictures count alike, since a spread of poses makes a better look."""
    weights = np.minimum([shot.quality for shot in shots], CLEAR_QUALITY)
    return np.array([shot.embedding for shot in shots]), weights


def _pictures(shots: Sequence[Shot]) -> int:
    return len({(shot.source, shot.t) for shot in shots})


def _split(shots: Sequence[Shot], reach: float) -> tuple[list[Shot], list[Shot]]:
    if not shots:
        return [], []
    members = _around(*_arrays(shots), reach)
    return list(compress(shots, members)), list(compress(shots, ~members))


def _without_look_alikes(shots: Sequence[Shot]) -> list[Shot]:
    tracks: defaultdict[tuple[Hashable, int], list[Shot]] = defaultdict(list)
    for shot in shots:
        tracks[shot.source, shot.track].append(shot)
    means = {key: mean_of(*_arrays(track)) for key, track in tracks.items()}
    lengths = Counter({key: len(track) for key, track in tracks.items()})
    longest = {source: means[source, track] for (source, track), _ in reversed(lengths.most_common())}
    return [
        shot
        for shot in shots
        if distances(means[shot.source, shot.track], longest[shot.source]) <= SAME_SITTING
    ]


def looks_in(shots: Sequence[Shot], where: str) -> list[Embedding]:
    """The main person's overall look, then any that stand apart. Raises UserError, naming `where`."""
    if not shots:
        raise UserError(f"No face was found in {where}. Use a well-lit face that looks towards the camera.")
    main, rest = _split(shots, SAME_PERSON)
    rival, _ = _split(rest, SAME_PERSON)
    if _pictures(main) < MAIN_SHARE * _pictures(shots) or _pictures(rival) >= RIVAL_SHARE * _pictures(main):
        raise UserError(f"There is no clear main person in {where}. Use pictures of one person alone.")
    main = _without_look_alikes(main)
    looks = [mean_of(*_arrays(main))]
    while len(looks) <= MAX_SPLIT_LOOKS:
        main = [shot for shot in main if distances(np.array(looks), shot.embedding).min() > LOOK_APART[0]]
        group, main = _split(main, LOOK_APART[0])
        if len(group) < LOOK_PICTURES:
            break
        if LOOK_APART[0] <= distances(look := mean_of(*_arrays(group)), looks[0]) <= LOOK_APART[1]:
            looks.append(look)
    return looks


def _apart(person: Person, looks: Sequence[Look]) -> float:
    enrolled = np.array([look.embedding for look in person.looks if not look.learned])
    return float(distances(enrolled, looks[0].embedding).min())


def with_person(people: Sequence[Person], new: Person) -> tuple[Person, ...]:
    """`people` with `new` added, or with `new`'s looks added to the person of that name."""
    for other in people:
        if other.name != new.name and _apart(other, new.looks) < SAME_FACE:
            raise UserError(f"This face is already enrolled as {other.name}. Use that name to add a look.")
    known = next((person for person in people if person.name == new.name), None)
    if known is None:
        if len(people) >= MAX_PEOPLE:
            raise UserError(f"At most {MAX_PEOPLE} people can be enrolled. Remove someone first.")
        return (*people, new)
    if _apart(known, new.looks) > SOMEONE_ELSE:
        raise UserError(
            f"This is not the face enrolled as {known.name}. Use another name, or remove them first."
        )
    if sum(not look.learned for look in known.looks) + len(new.looks) > MAX_LOOKS:
        raise UserError(f"{known.name} can have at most {MAX_LOOKS} looks. Delete one first.")
    merged = replace(
        known,
        looks=(*known.looks, *new.looks),
        camera=new.camera or known.camera,
        calibration=new.calibration or known.calibration,
    )
    return tuple(merged if person is known else person for person in people)
