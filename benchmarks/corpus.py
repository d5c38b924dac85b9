"""Reading the evaluation corpus, and the two things that every benchmark does with a recording."""

import csv
import json
import math
import os
from functools import cache
from pathlib import Path

from bananalock.auth.enrolment import templates_from
from bananalock.auth.media import samples_in
from bananalock.auth.people import Person
from bananalock.camera.recording import Recording
from bananalock.home import Home
from bananalock.models.preload import load_all
from bananalock.runtime.replay import Replay
from bananalock.session.events import Act
from bananalock.settings.schema import DEFAULTS

MODELS = Path(folder) if (folder := os.environ.get("BANANALOCK_BENCHMARK_MODELS")) else None
"""The extra models' folder. Without it, dlib's run alone."""


def use_models_in(home: Home) -> None:
    """Makes the app and the commands of that home run the same models."""
    if MODELS:
        home.settings.parent.mkdir(parents=True, exist_ok=True)
        home.settings.write_text(f"models_dir = {json.dumps(str(MODELS.resolve()))}\n")


def enrolled(*paths: Path, first_s: float = float("inf"), name: str = "owner") -> Person:
    """Also puts the models in use."""
    load_all(MODELS)
    return _enrolled(paths, first_s, name, MODELS)


@cache
def _enrolled(paths: tuple[Path, ...], first_s: float, name: str, _models: Path | None) -> Person:
    samples = [sample for path in paths for sample in samples_in(path) if sample.t <= first_s]
    return Person(name, tuple(templates_from(samples, str(paths[0]))))


class SlowCamera(Recording):
    """The first frame of a recording after each tick of a slower camera. `phase` is a share of one tick."""

    def __init__(self, path: Path, fps: float, phase: float) -> None:
        self._fps, self._phase, self._tick = fps, phase, -1
        super().__init__(path)

    def _grab(self) -> bool:
        while super()._grab():
            if (tick := math.floor(self._timeline.t * self._fps - self._phase + 1e-6)) > self._tick:
                self._tick = tick
                return True
        return False


def replayed(
    video: Path, person: Person, settings=DEFAULTS, camera=Recording, **options
) -> list[tuple[float, Act]]:
    """Every lock and unlock."""
    with camera(video) as recording:
        decisions = Replay(recording, [person], settings, **options).run()
    return [(t, decision.act) for t, decision in decisions if decision.act in (Act.LOCK, Act.UNLOCK)]


def scenes(corpus: Path, folder: str = "scenes") -> list[dict]:
    return [
        {**scene, "folder": folder} for scene in json.loads((corpus / folder / f"{folder}.json").read_text())
    ]


def play_scene(
    corpus: Path, scene: dict, person=None, camera=Recording
) -> tuple[bool, list[tuple[float, Act]]]:
    """Whether it got its right answer, and what happened."""
    folder = corpus / scene["folder"]
    typing = [tuple(map(float, span.split("-"))) for span in scene.get("typing", ())]
    person = person or enrolled(folder / scene["enroll"])
    acts = replayed(folder / scene["video"], person, camera=camera, locked=scene["locked"], typing=typing)
    if scene["expect"] is None:
        return not acts, acts
    start, end = scene["between"]
    return [(act, start <= t <= end) for t, act in acts] == [(scene["expect"], True)], acts


def live_clips(corpus: Path) -> dict[Path, str]:
    """Each clip that has a main person, and who that is."""
    with (corpus / "live" / "clips.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["face_px"] != "0"]
    return {corpus / "live" / row["file"]: row["person"].split("+")[0] for row in rows}


def performed(corpus: Path) -> list[dict]:
    """Clips of people making steps, each with the steps' names and times."""
    return json.loads((corpus / "performed" / "steps.json").read_text())
