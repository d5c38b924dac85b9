"""Signs of life in real frames, and none in a flat picture however it is moved."""

import cv2
import numpy as np
import pytest

from bananalock.camera.frames import Frame
from bananalock.demo import footage
from bananalock.demo.footage import RESTING, held
from bananalock.errors import UserError
from bananalock.perception.finder import FaceFinder
from bananalock.perception.picture import Picture
from bananalock.perception.signs.blink_timing import BlinkTiming
from bananalock.perception.signs.detector import SignDetector
from bananalock.perception.signs.holds import enough, reach
from bananalock.perception.signs.signals import Sample
from bananalock.perception.steps import Step, checked_gesture
from tests.footage_fixtures import TURN

STILL = held(RESTING, 0.6)


def signs_in(frames, fps=30):
    finder, liveness, signs = FaceFinder(), SignDetector(), []
    for number, bgr in enumerate(frames):
        for face in finder.faces(Picture(Frame(number / fps, bgr)), searching=not signs)[:1]:
            signs.append(liveness.feed(Sample.of(number / fps, face.shape)))
    assert len(signs) > 10
    return signs


def steps_in(numbers):
    return [signs.step for signs in signs_in(footage.owner(numbers)) if signs.step]


def test_a_real_blink_and_real_speech_are_seen():
    signs = signs_in(footage.owner(range(20, 110)))
    assert any(s.blinked for s in signs)
    assert any(s.lips_moved for s in signs)
    assert not any(s.step in (Step.EYES_SHUT, Step.MOUTH_OPEN) for s in signs)


def test_held_steps_are_seen_in_order():
    assert steps_in(footage.gesture()) == [Step.EYES_SHUT, Step.MOUTH_OPEN]


@pytest.mark.parametrize(("shut_s", "steps"), [(2.5, [Step.EYES_SHUT]), (4.8, [Step.EYES_SHUT]), (6, [])])
def test_eyes_may_stay_shut_for_five_seconds(shut_s, steps):
    assert steps_in([*STILL, *footage.eyes_shut(shut_s), *STILL]) == steps


def test_relaxing_from_a_stare_does_not_shut_the_eyes():
    def eyes(opening):
        return Sample(0.0, opening, 0.0, 0.0, None, None, None)

    needed = enough(Step.EYES_SHUT, 1.0, None)
    assert (
        reach(Step.EYES_SHUT, eyes(0.25), rest=0.45) < needed < reach(Step.EYES_SHUT, eyes(0.18), rest=0.45)
    )


@pytest.mark.parametrize("stills", [(52, 60, 52), (52, 56, 60, 56, 52)])
def test_cutting_between_stills_opens_no_mouth(stills):
    assert steps_in([number for still in stills for number in held(still, 0.6)]) == []


def test_a_turn_of_the_head_is_a_step():
    assert steps_in([*held(69, 0.6), *TURN]) == [Step.TURN_LEFT]
    mirrored = (cv2.flip(frame, 1) for frame in footage.owner([*held(69, 0.6), *TURN]))
    assert [signs.step for signs in signs_in(mirrored) if signs.step] == [Step.TURN_RIGHT]


def tilted(photo, degrees):
    """Turned about its upright axis, at arm's length."""
    angle, focal = np.radians(degrees), 500
    centred = np.array([[1, 0, -320], [0, 1, -260], [0, 0, 1]])
    turn = np.array([[np.cos(angle), 0, 0], [0, 1, 0], [np.sin(angle) / focal, 0, 1]])
    return cv2.warpPerspective(
        photo, np.linalg.inv(centred) @ turn @ centred, (640, 480), borderMode=cv2.BORDER_REPLICATE
    )


def bent(photo, phase):
    y, x = np.mgrid[:480, :640].astype(np.float32)
    return cv2.remap(
        photo,
        x + 8 * np.sin(phase / 2) * np.sin(x / 60),
        y + 14 * np.sin(phase) * np.sin(y / 70),
        cv2.INTER_LINEAR,
    )


@pytest.mark.parametrize(("still", "way"), [(RESTING, -1), (RESTING, 1), (30, 1)])
def test_a_tilted_photo_makes_no_turn(still, way):
    photo = footage.seated(footage.carphone()[still])
    angles = [*[0] * 15, *range(0, 56, 7), *[56] * 18, *range(56, 0, -7), *[0] * 8]
    assert not any(s.step or s.alive for s in signs_in(tilted(photo, way * angle) for angle in angles))


def test_a_bent_photo_shows_no_life():
    photo = footage.seated(footage.carphone()[57])
    assert not any(s.alive for s in signs_in(bent(photo, np.float32(n / 3)) for n in range(70)))


@pytest.mark.parametrize("fps", [15, 30])
@pytest.mark.parametrize("open_level", [0.22, 0.42])
def test_blinks_are_judged_against_the_eyes_own_level_and_looking_down_is_none(fps, open_level):
    def dips(shut_s):
        timing = BlinkTiming()
        times = np.arange(0, 4, 1 / fps)
        return sum(bool(timing.feed(t, open_level * (0.55 if 1 <= t < 1 + shut_s else 1))) for t in times)

    assert (dips(0.15), dips(1.5)) == (1, 0)


@pytest.mark.parametrize("fps", [6, 7, 7.5, 8, 9, 10, 12, 20, 24])
def test_there_is_no_frame_rate_at_which_blinks_vanish(fps):
    for phase in np.arange(0, 1, 0.1):
        timing, times = BlinkTiming(), np.arange(phase, 4 * fps) / fps
        openings = np.interp(times, [2, 2.08, 2.15, 2.33], [0.3, 0.15, 0.16, 0.3])
        assert sum(bool(timing.feed(*pair)) for pair in zip(times, openings, strict=True)) == 1


@pytest.mark.parametrize("every", [3, 4, 5])
def test_a_real_blink_is_seen_by_a_slow_camera(every):
    numbers = range(footage.BLINK[2] % every, 70, every)
    assert any(signs.blinked for signs in signs_in(footage.owner(numbers), fps=footage.FPS / every))


@pytest.mark.parametrize(
    "steps", [["eyes-shut"], ["eyes-shut", "wink"], ["turn-left"] * 2, ["turn-left", "eyes-shut"] * 3]
)
def test_an_unusable_gesture_is_refused(steps):
    with pytest.raises(UserError):
        checked_gesture(steps)
