"""When the spoof model's scores call a face fake."""

import numpy as np
import pytest

from bananalock.auth.people import Person, Template
from bananalock.auth.spoof import CERTAIN_FOR_S, LiveScores, usual_score
from bananalock.camera.device import Device


def scored(*values, light=120, earlier=None, start=0.0):
    scores = LiveScores()
    if earlier:
        scores.inherit(earlier)
    for number, value in enumerate(values):
        scores.add(start + number / 4, value, light)
    return scores


def test_a_score_counts_against_the_usual_one_on_that_camera():
    assert not scored(0.3, 0.3).live(usual=0.95)
    assert scored(0.3, 0.3).live(usual=0.5)


def test_dim_light_lowers_the_limit_but_lets_no_print_through():
    assert scored(0.3, 0.3, light=30).live(0.95)
    assert not scored(0.1, 0.1, light=30).live(0.95)


def test_one_bad_picture_of_a_real_face_is_outweighed():
    assert not scored(0.0).live(0.95)
    assert scored(0.0, 0.9, 0.9).live(0.95)


def test_a_screen_that_finds_a_good_angle_stays_fake_for_a_while_even_on_a_new_track():
    screen = scored(0.0, 0.0, 0.0)
    assert not scored(0.0, 0.0, 0.0, *[1.0] * 20).live(0.95)
    assert not scored(1.0, 1.0, earlier=screen, start=1).live(0.95)
    assert scored(1.0, earlier=screen, start=1 + CERTAIN_FOR_S).live(0.95)


def test_a_new_track_gains_nothing_from_a_real_face_before_it():
    assert not scored(0.1, earlier=scored(*[1.0] * 12), start=3).live(0.95)


def test_enrolling_a_look_that_scores_low_ends_its_refusals():
    templates = (Template("", np.eye(128)[:1], 0, live_score=score) for score in (0.99, 0.98, 0.3))
    assert scored(0.3, 0.3).live(usual_score(Person("Ann", tuple(templates)), None))


@pytest.mark.parametrize(("camera", "usual"), [("colour", 0.9), ("infrared", None), ("poor", None)])
def test_the_check_applies_only_on_a_camera_that_scored_the_owner_as_real(camera, usual):
    scores = {"colour": 0.9, "infrared": None, "poor": 0.1}
    templates = (Template("", np.eye(128)[:1], 0, False, name, score) for name, score in scores.items())
    assert (
        usual_score(Person("Ann", tuple(templates)), Device(camera, camera, "", camera == "infrared"))
        == usual
    )
