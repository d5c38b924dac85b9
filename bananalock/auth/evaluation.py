"""Error rates on a folder of photos per person."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from bananalock.camera.files import is_photo, media_in
from bananalock.errors import UserError

OWNER_PHOTOS = 10
ENROLLED_PHOTOS = 5
PROBE_PHOTOS = 20
MAX_PHOTOS = 200_000
MAX_TRIES = 300_000_000
"""Owners times photos, which take 8 bytes of memory each. All of LFW makes 2 million."""

Reading = TypeVar("Reading")
Distances = NDArray[np.float32]


def photos_by_person(folder: Path) -> dict[str, list[Path]]:
    if folder.is_file():
        raise UserError(f"{folder} is a file. Name a folder that holds a folder of photos for each person.")
    people: dict[str, list[Path]] = {}
    photos = list(filter(is_photo, media_in([folder])))
    if len(photos) > MAX_PHOTOS:
        raise UserError(f"{folder} holds {len(photos):,} photos. At most {MAX_PHOTOS:,} can be evaluated.")
    for photo in photos:
        if len(parts := photo.relative_to(folder).parts) > 1:
            people.setdefault(parts[0], []).append(photo)
    owners = sum(len(own) >= OWNER_PHOTOS for own in people.values())
    if owners * len(photos) > MAX_TRIES:
        raise UserError(
            f"{folder} would take {owners * len(photos):,} comparisons, and the limit is {MAX_TRIES:,}. "
            "Leave some people out."
        )
    if len(people) < 2 or not owners:
        raise UserError(
            f"{folder} must hold one folder of photos per person, for two or more people. "
            f"At least one of them needs {OWNER_PHOTOS} photos."
        )
    return people


@dataclass(frozen=True, eq=False)
class Scores:
    genuine: Distances
    impostor: Distances
    """Sorted."""

    def far(self, threshold: float) -> float:
        return float(np.mean(self.impostor <= threshold))

    def frr(self, threshold: float) -> float:
        return float(np.mean(self.genuine > threshold))

    def frr_at(self, far: float) -> float:
        """At the loosest threshold that accepts no more than that share of impostors."""
        return float(
            np.mean(self.genuine >= self.impostor[min(int(far * len(self.impostor)), len(self.impostor) - 1)])
        )


@dataclass(frozen=True)
class Trial(Generic[Reading]):
    """The protocol, whatever a photo is read as. None is a photo in which no face was found."""

    readings: Mapping[str, Sequence[Reading | None]]

    @property
    def found(self) -> list[Reading]:
        return [reading for own in self.readings.values() for reading in own if reading is not None]

    def scores(self, distances_from: Callable[[list[Reading]], Distances]) -> Scores:
        """`distances_from` enrols some readings, and gives the distance to each of `found`."""
        places = [
            (name, n) for name, own in self.readings.items() for n, r in enumerate(own) if r is not None
        ]
        names, numbers = np.array([name for name, _ in places]), np.array([number for _, number in places])
        probed = (numbers >= ENROLLED_PHOTOS) & (numbers < ENROLLED_PHOTOS + PROBE_PHOTOS)
        genuine, impostor = [], []
        for name, own in self.readings.items():
            enrolled = [reading for reading in own[:ENROLLED_PHOTOS] if reading is not None]
            if len(own) >= OWNER_PHOTOS and enrolled:
                apart, theirs = distances_from(enrolled), names == name
                genuine.append(apart[theirs & probed])
                impostor.append(apart[~theirs])
        if not any(map(len, genuine)) or not any(map(len, impostor)):
            raise UserError("Too few faces were found in those photos to compare any.")
        strangers = np.concatenate(impostor)
        strangers.sort()  # in place, since there may be a gigabyte of them
        return Scores(np.concatenate(genuine), strangers)
