"""Fills in what a person's templates lack: a camera, the extra embedder's row, or a usual live score."""

from dataclasses import dataclass, replace

import numpy as np

from bananalock.auth.people import Person, Template
from bananalock.camera.device import Device, same_camera
from bananalock.models.fusion import is_complete
from bananalock.perception.measurements import Embedding


@dataclass(frozen=True, eq=False)
class Appearance:
    """A person as one track showed them."""

    embedding: Embedding
    camera: Device | None
    live_score: float | None


def tied_to(person: Person, camera_id: str, rotation: int) -> Person:
    """For someone enrolled from files. The files' live score and rotation say nothing about this camera."""
    if person.cameras:
        return person
    templates = (
        replace(template, camera=camera_id, live_score=None, rotation=rotation)
        for template in person.templates
    )
    return replace(person, templates=tuple(templates))


def completed(person: Person, seen: Appearance) -> Person:
    """`person` itself if nothing is lacking. What was enrolled is never changed, so nothing can drift."""
    templates = tuple(_completed(template, seen) for template in person.templates)
    return person if templates == person.templates else replace(person, templates=templates)


def _completed(template: Template, seen: Appearance) -> Template:
    if is_complete(seen.embedding) and not is_complete(template.embedding):
        rows = np.concatenate([template.embedding, seen.embedding[len(template.embedding) :]])
        template = replace(template, embedding=rows)
    here = seen.camera is None or same_camera(template.camera or "", seen.camera)
    if template.live_score is None and seen.live_score is not None and here and not template.learned:
        template = replace(template, live_score=seen.live_score)
    return template
