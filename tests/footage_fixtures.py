"""Real faces for every test: carphone's passenger as the owner, and NASA's astronaut as the stranger."""

import subprocess
import sys
from functools import cache

import cv2
import numpy as np
import pytest
import skimage.data

from bananalock.auth import counters
from bananalock.auth.enrolment import templates_from
from bananalock.auth.media import samples_in
from bananalock.auth.store.file import Store
from bananalock.camera.recording import Recording
from bananalock.demo import footage
from bananalock.home import Home
from bananalock.models.preload import load_all
from bananalock.runtime.admin import new_person
from bananalock.runtime.replay import Replay
from bananalock.session.events import Act
from bananalock.settings.schema import DEFAULTS, KeyStorage

TURN = [*range(69, 89), *footage.held(89, 0.5), *range(89, 68, -1), *footage.held(69, 0.3)]
"""Frames of the owner turning to his left and back."""


def astronaut():
    return np.ascontiguousarray(skimage.data.astronaut()[:, :, ::-1])


@cache
def stranger():
    """Framed like a picture of the owner, for `footage.seated`."""
    return cv2.resize(astronaut()[20:250, 100:381], (176, 144), interpolation=cv2.INTER_AREA)


def stranger_sitting(seconds):
    return footage.sitting([stranger()] * round(seconds * footage.FPS))


@cache
def owner_person():
    """Enrolled with dlib's models alone."""
    load_all()
    return new_person("Alex", templates_from(samples_in(footage.carphone_path()), "carphone"), None)


def replay(video, people=None, settings=DEFAULTS, **options):
    """Each decision, with its time."""
    with Recording(video) as recording:
        return Replay(recording, people or [owner_person()], settings, **options).run()


def locks_and_unlocks(decisions):
    return [(t, decision) for t, decision in decisions if decision.act in (Act.LOCK, Act.UNLOCK)]


def command_line(home, *arguments):
    return [sys.executable, "-m", "bananalock", "--home", str(home.data), *map(str, arguments)]


def bananalock(home, *arguments, timeout=90):
    return subprocess.run(command_line(home, *arguments), capture_output=True, text=True, timeout=timeout)


@pytest.fixture
def home(tmp_path):
    return Home.at(tmp_path / "home")


@pytest.fixture
def enrolled_home(home):
    """Alex is enrolled, with the key in a file."""
    Store(home, KeyStorage.FILE).update(lambda _: (owner_person(),))
    counters.note_enrolment(home, first=True)
    return home


@pytest.fixture
def film(tmp_path):
    """`film(part, ...)` joins runs of frames into a video."""
    count = iter(range(1000))

    def film(*parts, fps=footage.FPS):
        frames = (frame for part in parts for frame in part)
        return footage.write(tmp_path / f"scene{next(count)}.mp4", frames, fps)

    return film
