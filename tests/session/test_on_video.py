"""The whole engine, from real frames to decisions."""

from collections import Counter
from dataclasses import replace
from unittest import mock

import cv2
import numpy as np
import pytest

from bananalock.auth.enrolment import template_of, templates_from
from bananalock.auth.media import samples_in
from bananalock.camera.recording import Recording
from bananalock.demo import footage
from bananalock.demo.footage import RESTING, carphone, empty, gesture, held, leaving, owner, talking
from bananalock.desktop.protocols import Sound
from bananalock.models.preload import load_all
from bananalock.perception.measurements import SeatState
from bananalock.perception.seat import Seat
from bananalock.perception.signs.detector import SignDetector
from bananalock.perception.steps import Step
from bananalock.perception.track_state import TrackState
from bananalock.reasons import Reason
from bananalock.runtime.admin import new_person
from bananalock.runtime.replay import Replay
from bananalock.session.events import Act
from bananalock.settings.schema import DEFAULTS, changed
from tests.footage_fixtures import TURN, locks_and_unlocks, owner_person, replay, stranger, stranger_sitting
from tests.outside_data import MODELS, needs_models

CHECK_IDENTITY = TrackState._check_identity
HANDS_FREE = changed(DEFAULTS, {"unlock_mode": "hands-free"})


def outcome(video, **options):
    return [(decision.act, decision.reason) for _, decision in locks_and_unlocks(replay(video, **options))]


def strobed(frames):
    for number, frame in enumerate(frames):
        yield cv2.cvtColor(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR) // (
            30 if number % 2 else 1
        )


@pytest.mark.parametrize(
    ("camera", "fps"),
    [(list, 30), (lambda frames: [frame // 4 for frame in frames][::2], 15), (strobed, 30)],
    ids=["ordinary", "dim and slow", "infrared"],
)
def test_the_gesture_unlocks(film, camera, fps):
    video = film(camera([*empty(0.3), *owner(gesture())]), fps=fps)
    assert outcome(video, locked=True) == [(Act.UNLOCK, Reason.GESTURE)]


def test_the_gesture_counts_for_someone_who_has_only_just_turned_to_the_camera(film):
    frames = [*range(42), *held(42, 0.55), *range(43, 60), *held(60, 0.55), *range(60, 70)]
    assert outcome(film(owner(frames)), locked=True) == [(Act.UNLOCK, Reason.GESTURE)]


@pytest.mark.parametrize("fps", [15, 30])
def test_the_gesture_counts_after_sitting_a_long_while(film, fps):
    sitting = list(owner([*range(30, 40), *range(40, 30, -1)])) * 25
    video = film([*sitting, *owner([*range(30, 39), *gesture()])][:: 30 // fps], fps=fps)
    assert outcome(video, locked=True) == [(Act.UNLOCK, Reason.GESTURE)]


@pytest.mark.parametrize("seconds_later", [0.3, 0.33])
def test_the_gesture_counts_beside_someone_else_who_is_looked_at_no_more_for_it(film, seconds_later):
    numbers = [*[None] * round(seconds_later * footage.FPS), *gesture()]
    beside = footage.seated(stranger(), 160)
    video = film(beside if n is None else footage.seated(carphone()[n], -160, beside) for n in numbers)
    with mock.patch.object(SignDetector, "feed", autospec=True, side_effect=SignDetector.feed) as feed:
        assert outcome(video, locked=True) == [(Act.UNLOCK, Reason.GESTURE)]
    first_owner_frame = numbers.index(RESTING) / footage.FPS
    looks = Counter(track for (track, sample, _), _ in feed.call_args_list if sample.t >= first_owner_frame)
    assert min(looks.values()) < 0.85 * max(looks.values())


def test_a_private_gesture_with_a_turn_unlocks(film):
    private = [replace(owner_person(), gesture=(Step.MOUTH_OPEN, Step.TURN_LEFT))]
    video = film(owner([*held(44, 0.8), *footage.mouth_open(), 67, 68, *held(69, 0.4), *TURN]))
    assert outcome(video, people=private, locked=True) == [(Act.UNLOCK, Reason.GESTURE)]
    assert outcome(film(owner(gesture())), people=private, locked=True) == []


def test_an_ordinary_video_unlocks_only_hands_free():
    assert outcome(footage.carphone_path(), locked=True) == []
    assert outcome(footage.carphone_path(), locked=True, settings=HANDS_FREE) == [
        (Act.UNLOCK, Reason.HANDS_FREE)
    ]


def test_a_photo_unlocks_in_neither_mode(film):
    video = film(owner(held(RESTING, 3)))
    assert outcome(video, locked=True) == outcome(video, locked=True, settings=HANDS_FREE) == []


def test_someone_else_making_the_gesture_is_a_failed_attempt(film):
    astronaut = new_person("Eileen", [template_of(samples_in(film(stranger_sitting(0.2))))], None)
    decisions = replay(film(owner(gesture())), [astronaut], locked=True)
    assert [(d.act, d.reason) for _, d in decisions] == [(Act.REFUSE, Reason.STRANGER)]


def test_a_taped_lens_locks_and_never_unlocks(film):
    black = [np.zeros_like(footage.room())] * 30 * 10
    assert outcome(film(owner(talking(1)), black), settings=HANDS_FREE) == [(Act.LOCK, Reason.ABSENT)]


def test_a_frozen_picture_of_the_owner_locks(film):
    frozen = [footage.seated(carphone()[RESTING])] * 10 * 13
    assert outcome(film(list(owner(talking(1)))[::3], frozen, fps=10)) == [(Act.LOCK, Reason.ABSENT)]


def test_stepping_aside_does_not_lock(film):
    sitter = carphone()[RESTING]
    assert (
        outcome(
            film(owner(talking(1)), leaving(sitter), empty(4), footage.arriving(sitter), owner(talking(5)))
        )
        == []
    )


def test_an_infrared_cameras_dark_frames_are_not_absence(film):
    assert [decision for _, decision in replay(film(strobed(owner(talking(7)))))] == []


def test_a_stranger_taking_over_is_locked_out(film):
    video = film(
        owner(talking(1)), leaving(carphone()[RESTING]), footage.arriving(stranger()), stranger_sitting(4)
    )
    assert outcome(video) == [(Act.LOCK, Reason.STRANGER)]


def slowly(frames):
    return list(frames)[::6]


def test_a_typing_owner_has_the_camera_free(film):
    decisions = replay(film(slowly(owner(talking(4))) * 16, fps=5), typing=[(0, 64)])
    assert {decision.act for _, decision in decisions} == {Act.CAMERA_ON, Act.CAMERA_OFF}
    on_s = sum(t if decision.act is Act.CAMERA_OFF else -t for t, decision in decisions)
    assert on_s < 0.2 * 64


def test_a_presence_check_of_the_same_face_needs_one_embedding(film):
    video, people = film(slowly(owner(held(RESTING, 4))) * 8, fps=5), [owner_person()]
    with mock.patch.object(TrackState, "_check_identity", autospec=True) as check:
        check.side_effect = CHECK_IDENTITY
        decisions = replay(video, people, typing=[(0, 32)])
    assert [decision.act for _, decision in decisions] == [Act.CAMERA_OFF, Act.CAMERA_ON, Act.CAMERA_OFF]
    assert sum(call.args[1].t > 30 for call in check.call_args_list) == 1


def test_talking_at_a_locked_desk_brings_few_identity_checks_and_the_gesture_still_counts(film):
    chat = [*range(39, 70), *range(70, 39, -1)] * 4
    video, people = film(owner([*chat, *gesture()])), [owner_person()]
    with mock.patch.object(TrackState, "_check_identity", autospec=True) as check:
        check.side_effect = CHECK_IDENTITY
        assert outcome(video, people=people, locked=True) == [(Act.UNLOCK, Reason.GESTURE)]
    assert sum(4 < call.args[1].t < 8 for call in check.call_args_list) <= 4


@needs_models
def test_a_stranger_who_passed_through_the_owners_place_is_not_taken_for_them(film):
    def scene(t):
        sitter, sway = carphone()[30 + round(10 * t) % 10], 2 * np.sin(3 * t)
        if t < 2.8:
            return footage.seated(sitter, sway - 130) if t < 2 else footage.room()
        other = footage.seated(stranger(), sway + np.interp(t, (3.2, 4.2), (-130, 160)))
        return footage.seated(sitter, sway - 130, other) if 4.2 <= t < 12 else other

    load_all(MODELS)
    try:
        person = new_person("Alex", templates_from(samples_in(film(owner(talking(1)))), "the video"), None)
        with Recording(film(map(scene, np.arange(0, 16, 0.1)), fps=10)) as recording:
            ((t, decision),) = locks_and_unlocks(Replay(recording, [person], DEFAULTS).run())
    finally:
        load_all()
    assert (decision.reason, t > 12) == (Reason.STRANGER, True)


def test_the_shortest_step_counts_on_a_slow_camera_after_a_blink(film):
    blinking = [*range(28, 40), *range(39, 28, -1), *range(28, 47), *range(46, 30, -1), *range(30, 39)]
    steps = [*held(RESTING, 0.8), 40, 41, *held(42, 0.4), 43, 44, *footage.mouth_open(), *held(66, 0.4)]
    video = film(list(owner([*blinking, RESTING, RESTING, *steps]))[::2], fps=15)
    assert outcome(video, locked=True) == [(Act.UNLOCK, Reason.GESTURE)]


def test_a_stranger_who_keeps_typing_is_locked_out_within_36_seconds(film):
    video = film(slowly(owner(talking(1))), slowly(stranger_sitting(4)) * 10, fps=5)
    ((t, decision),) = locks_and_unlocks(replay(video, typing=[(0, 41)]))
    assert decision.act is Act.LOCK
    assert t - 1 <= 36


def test_a_camera_that_freezes_between_checks_is_noticed(film):
    frozen = [footage.seated(carphone()[RESTING])] * 5 * 70
    video = film(slowly(owner(talking(1))), frozen, fps=5)
    assert outcome(video, typing=[(0.8, 71)]) == [(Act.LOCK, Reason.ABSENT)]


def test_a_hand_over_the_mouth_is_not_leaving(film):
    def covered(frames):
        for number, frame in enumerate(frames):
            rise = min(number * 12, 120)
            yield cv2.ellipse(frame, (300, 440 - rise), (55, 45), 0, 0, 360, (105, 120, 150), -1)

    hidden = covered(slowly(owner([*range(4, 40), *range(40, 4, -1)] * 8)))
    assert outcome(film(slowly(owner(range(40, 4, -1))), hidden, fps=5)) == []


@pytest.mark.parametrize("skipped", [0, 1])
def test_the_steps_in_the_wrong_order_are_a_failed_attempt(film, skipped):
    frames = [*held(RESTING, 0.4), *gesture()][::-1]
    frames = [*held(frames[0], 0.5), *frames]
    decisions = replay(film(owner(frames[skipped:])), locked=True)
    assert [decision.reason for _, decision in decisions] == [Reason.WRONG_GESTURE]


def hung_on_the_wall(frames, scale):
    portrait = cv2.resize(carphone()[RESTING][10:125, 35:135], None, fx=scale, fy=scale)
    for frame in frames:
        frame = frame.copy()
        frame[8 : 8 + portrait.shape[0], 8 : 8 + portrait.shape[1]] = portrait
        yield frame


def noisy(frames):
    rng = np.random.default_rng(0)
    return (cv2.add(frame, rng.integers(0, 8, frame.shape, np.uint8)) for frame in frames)


@pytest.mark.parametrize("scale", [1.3, 1.8])
def test_a_portrait_of_the_owner_counts_for_nothing(film, scale):
    def scene(*parts, **options):
        frames = [frame for part in parts for frame in part][::3]
        return outcome(film(noisy(hung_on_the_wall(frames, scale)), fps=10), **options)

    assert scene(owner(talking(5)), empty(10)) == [(Act.LOCK, Reason.ABSENT)]
    assert scene(owner(talking(5)), empty(1), stranger_sitting(4)) == [(Act.LOCK, Reason.STRANGER)]
    assert scene(empty(3), owner([*held(RESTING, 0.5), *gesture()]), locked=True) == [
        (Act.UNLOCK, Reason.GESTURE)
    ]


def test_a_photo_fixed_in_the_owners_place_is_absence(film):
    fixed = [footage.seated(carphone()[RESTING], 60)] * 5 * 14
    assert outcome(film(slowly(owner(talking(2))), slowly(empty(1)), flickering(fixed, "lamp"), fps=5)) == [
        (Act.LOCK, Reason.ABSENT)
    ]


def flickering(frames, kind):
    rows, columns = (axis[..., None] for axis in np.ogrid[:480, :640])
    gain = {
        "lamp": lambda number: 1 + 0.2 * np.sin(2.1 * number),
        "bands": lambda number: 1 + 0.15 * np.sin(rows / 20 + 1.3 * number),
        "shadow": lambda number: np.where((columns + rows / 2 + 9 * number) % 300 < 120, 0.7, 1.0),
    }[kind]
    for number, frame in enumerate(frames):
        yield np.clip(frame * np.float32(gain(number)), 0, 255).astype(np.uint8)


@pytest.mark.parametrize("light", ["lamp", "bands", "shadow"])
def test_a_headrest_is_no_turned_head_whatever_the_light_does(film, light):
    sitter = footage.seated(carphone()[RESTING])
    head = np.zeros((480, 640), np.uint8)
    cv2.ellipse(head, (300, 260), (85, 125), 0, 0, 360, 1, -1)
    headrest = np.where(head[..., None], cv2.flip(cv2.GaussianBlur(sitter, (0, 0), 14), 0), footage.room())
    video = film(flickering([*slowly(owner(held(RESTING, 2))), *[headrest] * 5 * 16], light), fps=5)
    states = set()
    with mock.patch.object(
        Seat, "state", lambda *given, real=Seat.state: states.add(state := real(*given)) or state
    ):
        assert outcome(video) == [(Act.LOCK, Reason.ABSENT)]
    assert SeatState.STILL in states


@pytest.mark.parametrize("typing", [[], [(0.5, 45)]], ids=["still", "typing"])
def test_a_mask_is_not_leaving(film, typing):
    masked = [
        cv2.ellipse(frame, (297, 318), (62, 50), 0, 0, 360, (230, 205, 165), -1)
        for frame in slowly(owner([*range(4, 40), *range(40, 4, -1)] * 2))
    ]
    assert outcome(film(slowly(owner(range(40, 4, -1))), masked * 9, fps=5), typing=typing) == []


def test_a_stranger_is_whoever_logged_in_only_at_the_start(film):
    assert outcome(film(slowly(stranger_sitting(14)), fps=5)) == []
    late = film(noisy(slowly(empty(11))), slowly(stranger_sitting(5)), fps=5)
    assert outcome(late, typing=[(12, 20)]) == [(Act.LOCK, Reason.STRANGER)]


def test_a_stranger_who_swaps_in_during_a_pause_is_locked_out_within_15_seconds(film):
    video = film(slowly(owner(talking(2))), slowly(stranger_sitting(15)), fps=5)
    assert outcome(video, typing=[(0, 1.5), (5, 20)]) == [(Act.LOCK, Reason.STRANGER)]


def test_at_five_frames_a_second_the_gesture_is_refused_with_the_reason(film):
    video = film(slowly(owner([*held(RESTING, 1), *gesture(), *held(66, 1)])), fps=5)
    assert [(d.act, d.reason) for _, d in replay(video, locked=True)] == [(Act.REFUSE, Reason.TOO_FEW_FRAMES)]


@pytest.mark.parametrize("rotation", [90, *(pytest.param(n, marks=pytest.mark.slow) for n in (180, 270))])
def test_a_turned_camera_enrols_unlocks_and_locks_on_a_stranger(film, rotation):
    def askew(*parts):
        return film(np.ascontiguousarray(np.rot90(frame, rotation // 90)) for part in parts for frame in part)

    person = new_person("Alex", templates_from(samples_in(askew(owner(talking(1)))), "the video"), None)
    assert {template.rotation for template in person.templates} == {rotation}
    upright = film(owner([*held(RESTING, 0.5), *gesture()]))
    assert outcome(upright, people=[person], locked=True) == [(Act.UNLOCK, Reason.GESTURE)]
    video = askew(owner(gesture()), stranger_sitting(3.5))
    assert outcome(video, people=[person], locked=True) == [
        (Act.UNLOCK, Reason.GESTURE),
        (Act.LOCK, Reason.STRANGER),
    ]


def test_the_sound_for_shut_eyes_comes_while_they_are_still_shut(film):
    video = film(owner([*held(RESTING, 0.8), *footage.eyes_shut(2.0), *footage.mouth_open(), *held(66, 0.3)]))
    with mock.patch("bananalock.runtime.replay.UNREPORTED", ()):
        cues = [(t, decision.sound) for t, decision in replay(video, locked=True) if decision.act is Act.CUE]
    assert [sound for _, sound in cues] == [Sound.SEEN, Sound.STEP, Sound.STEP]
    assert 1.1 < cues[1][0] < 1.6
