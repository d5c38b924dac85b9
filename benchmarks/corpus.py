"""Reading the evaluation corpus, and the two things that every benchmark does with a recording."""

import csv
import json
from functools import cache
from pathlib import Path

from bananalock.camera.recording import Recording
from bananalock.guard.events import Act
from bananalock.guard.replay import Replay
from bananalock.identity.enrolment import looks_in
from bananalock.identity.footage import shots_in
from bananalock.identity.people import Look, Person
from bananalock.settings.schema import DEFAULTS
from bananalock.vision import models


@cache
def enrolled(*paths: Path, first_s: float = float("inf"), name: str = "owner") -> Person:
    models.load_all()
    shots = [shot for path in paths for shot in shots_in(path) if shot.t <= first_s]
    return Person(name, tuple(Look("", embedding, 0.0) for embedding in looks_in(shots, str(paths[0]))))


def replayed(video: Path, person: Person, settings=DEFAULTS, **options) -> list[tuple[float, Act]]:
    """Every lock and unlock."""
    with Recording(video) as recording:
        decisions = Replay(recording, [person], settings, **options).run()
    return [(t, decision.act) for t, decision in decisions if decision.act in (Act.LOCK, Act.UNLOCK)]


def scenes(corpus: Path) -> list[dict]:
    return json.loads((corpus / "scenes" / "scenes.json").read_text())


def play_scene(corpus: Path, scene: dict) -> tuple[bool, list[tuple[float, Act]]]:
    """Whether it got its right answer, and what happened."""
    folder = corpus / "scenes"
    acts = replayed(folder / scene["video"], enrolled(folder / scene["enroll"]), locked=scene["locked"])
    if scene["expect"] is None:
        return not acts, acts
    start, end = scene["between"]
    return [(act, start <= t <= end) for t, act in acts] == [(scene["expect"], True)], acts


def live_clips(corpus: Path) -> dict[Path, str]:
    """Each clip that has a main person, and who that is."""
    with (corpus / "live" / "clips.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["face_px"] != "0"]
    return {corpus / "live" / row["file"]: row["person"].split("+")[0] for row in rows}
