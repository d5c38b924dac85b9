"""The commands with the real extra models."""

import cv2
import numpy as np
import pytest

from bananalock.demo import footage
from bananalock.models.extra import files
from bananalock.settings import file
from tests.cli.test_commands import ENROLL, photo  # noqa: F401
from tests.footage_fixtures import stranger_sitting
from tests.outside_data import linked_models, needs_models

pytestmark = needs_models


@pytest.fixture
def folder(home, tmp_path):
    file.save(home, {"models_dir": str(folder := linked_models(tmp_path / "models"))})
    return folder


def gesture():
    return footage.owner(footage.gesture())


def grey(frames):
    return (cv2.cvtColor(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR) for frame in frames)


def strobed(frames):
    return (frame // 8 if number % 2 else frame for number, frame in enumerate(grey(frames)))


def on_a_phone(frames):
    """Small and pale, in a black frame before the room."""
    for frame in frames:
        picture = footage.room().copy()
        picture[60:440, 190:470] = 15
        picture[80:420, 205:455] = cv2.addWeighted(
            frame[110:450, 180:430], 0.6, np.full((340, 250, 3), (255, 215, 190), np.uint8), 0.4, 0
        )
        yield picture


def events(run, *arguments):
    status, lines, _ = run("replay", *arguments)
    assert status == 0
    return [(line["event"], line["reason"]) for line in lines]


def test_the_owner_unlocks_and_the_same_gesture_on_a_phone_is_refused(run, folder, film):
    assert run(*ENROLL, film(footage.owner(footage.talking(2))))[0] == 0
    real, shown, other = film(gesture()), film(on_a_phone(gesture())), film(stranger_sitting(1))
    assert events(run, real, "--locked") == [("unlock", "gesture")]
    assert events(run, shown, "--locked") == [("refuse", "fake")]
    assert ("step", "fake") in events(run, shown, "--trace")
    found = [(line["person"], line["live"]) for line in run("identify", real, shown, other)[1]]
    assert found[:2] == [("Alex", True), ("Alex", False)] and found[2][0] is None
    assert events(run, film(grey(on_a_phone(gesture()))), "--locked") == [("refuse", "fake")]


@pytest.mark.parametrize("camera", [grey, strobed], ids=["monochrome", "infrared"])
def test_a_camera_with_no_colour_does_not_shut_its_owner_out(run, folder, film, camera):
    assert run(*ENROLL, film(camera(footage.owner(footage.talking(2)))))[0] == 0
    video = film(camera(gesture()))
    assert events(run, video, "--locked") == [("unlock", "gesture")]
    assert [line["live"] for line in run("identify", video)[1]] == [None]


def test_dim_light_does_not_shut_the_owner_out(run, folder, film):
    assert run(*ENROLL, film(footage.owner(footage.talking(2))))[0] == 0
    assert events(run, film(frame // 4 for frame in gesture()), "--locked") == [("unlock", "gesture")]


def test_a_missing_or_damaged_file_means_that_no_face_unlocks(run, folder, film):
    assert run(*ENROLL, film(footage.owner(footage.talking(2))))[0] == 0
    video = film(gesture())
    for model in files.FILES:
        path = folder / model.name
        original = path.resolve()
        path.unlink()
        if model in files.FILES[::2]:
            path.write_bytes(original.read_bytes()[:-1] + b"?")
        _, lines, err = run("replay", video, "--locked")
        assert "unlock" not in [line["event"] for line in lines] and "models install" in err
        path.unlink(missing_ok=True)
        path.symlink_to(original)
    assert events(run, video, "--locked") == [("unlock", "gesture")]
