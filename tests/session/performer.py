"""People at the locked desk, made of real frames and seen through the real analyser."""

import copy
import itertools
from collections import deque
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache
from random import Random
from unittest import mock

import cv2
import numpy as np

from bananalock.auth.counters import Counters
from bananalock.camera.frames import Frame
from bananalock.demo import footage
from bananalock.models import describer
from bananalock.models.embedding import VIEWS
from bananalock.models.landmarks import Shape
from bananalock.perception import analyser, finder
from bananalock.perception.finder import faces_in_photo
from bananalock.perception.picture import Picture
from bananalock.perception.steps import DEFAULT_GESTURE, Step
from bananalock.reasons import Reason
from bananalock.runtime.recogniser import Recogniser
from bananalock.session.events import Act
from bananalock.session.guard import Guard
from bananalock.session.guard_state import LockerAbilities
from bananalock.settings.schema import DEFAULTS, UnlockMode
from tests.footage_fixtures import TURN, owner_person

SETTINGS = replace(DEFAULTS, unlock_mode=UnlockMode.CHALLENGE)
LONGEST_TRY_S = 25.0
REACTION_S = (0.25, 0.8)
HOLD_S = (0.5, 0.9)
PAUSE_S = (0.5, 2.0)
AHEAD = 73
AT_REST = (AHEAD, AHEAD + 1, 0.5)
FURTHEST_LEFT, FURTHEST_RIGHT = 88, -90
"""His furthest turn is only a tenth more than counts, so he must rest squarely between the two."""
JOIN_FRAMES = 7
MIRROR_SHIFT_PX = -60
SAME_BOX_PX = 3


@cache
def picture(number):
    """A frame of the clip, mirrored if `number` is negative, or a (from, to, share) between two."""
    if isinstance(number, tuple):
        return _between(*number)
    frame = footage.seated(footage.carphone()[abs(number)])
    return np.ascontiguousarray(np.roll(frame[:, ::-1], MIRROR_SHIFT_PX, axis=1)) if number < 0 else frame


@cache
def _box(number):
    return faces_in_photo(picture(number))[1][0].shape.box


def _between(first, last, share):
    """A dissolve, with both faces moved to the same place."""
    start, end = _box(first), _box(last)
    centre, axis = (a + share * (b - a) for a, b in ((start.centre, end.centre), (start.axis, end.axis)))

    def moved(number):
        turn = axis / _box(number).axis
        shift = centre - turn * _box(number).centre
        place = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
        size = (footage.WIDTH_PX, footage.HEIGHT_PX)
        return cv2.warpAffine(picture(number), place, size, borderMode=cv2.BORDER_REPLICATE)

    return cv2.addWeighted(moved(first), 1 - share, moved(last), share, 0)


def _from_rest(frames):
    """A cut would end the track, as it should, so frames that are not neighbours in the clip are joined."""
    join = [(AHEAD, frames[0], n / JOIN_FRAMES) for n in range(1, JOIN_FRAMES)]
    return [*join, *frames, *reversed(join)]


def frames_of(step, hold_s):
    def there_and_back(way):
        return [*way, *footage.held(way[-1], hold_s), *reversed(way)]

    if step is Step.EYES_SHUT:
        return _from_rest([*footage.held(footage.RESTING, 0.1), *footage.eyes_shut(hold_s), footage.RESTING])
    if step is Step.MOUTH_OPEN:
        return there_and_back(range(AHEAD, footage.MOUTH_OPENING[-1] - 1, -1))
    turning = range(AHEAD, max(TURN), 2)  # the clip drifts round, and a prompted head turns briskly
    if step is Step.TURN_LEFT:
        return there_and_back([*turning, FURTHEST_LEFT])
    return _from_rest(there_and_back([*(-number for number in turning), FURTHEST_RIGHT]))


class Follower:
    """Makes each step that is prompted, after a reaction time."""

    def __init__(self, rng):
        self._rng, self._coming, self._prompt = rng, deque(), None

    def next_frame(self, prompt):
        if prompt and prompt is not self._prompt:
            reacting = footage.held(AT_REST, self._rng.uniform(*REACTION_S))
            self._coming += reacting[len(self._coming) :] + frames_of(prompt, self._rng.uniform(*HOLD_S))
        self._prompt = prompt
        return self._coming.popleft() if self._coming else AT_REST


class Looped:
    """The default gesture, played over and over with a pause of its own and from any point."""

    def __init__(self, rng):
        frames = [frame for step in DEFAULT_GESTURE for frame in frames_of(step, rng.uniform(*HOLD_S))]
        frames += footage.held(AT_REST, rng.uniform(*PAUSE_S))
        self._frames = itertools.islice(itertools.cycle(frames), rng.randrange(len(frames)), None)

    def next_frame(self, prompt):
        return next(self._frames)


def try_once(kind, seed, settings=SETTINGS):
    """The reason of the first unlock or refusal."""
    people, player = [owner_person()], kind(Random(f"player {seed}"))
    guard = Guard(0.0, settings, people, Counters(password_at=0.0), rng=Random(seed))
    guard.locker = LockerAbilities(can_prompt=True)
    guard.start_locked(Reason.ABSENT)
    guard.handle(0.0, None, None)
    recogniser = Recogniser(people, settings)
    for index in range(round(LONGEST_TRY_S * footage.FPS)):
        t = index / footage.FPS
        number = player.next_frame(guard.progress and guard.progress.prompt)
        if t >= recogniser.next_due:
            for decision in guard.handle(
                t, recogniser.observe(Frame(t, picture(number)), guard.attention), None
            ):
                if decision.act in (Act.UNLOCK, Act.REFUSE):
                    return str(decision.reason)
    return "no attempt"


def _key(value):
    match value:
        case Shape(box=box):
            return tuple(round(n / SAME_BOX_PX) for n in (box.centre.real, box.centre.imag, box.size))
        case np.ndarray():
            return id(value)
        case [int(view)]:
            return view % len(VIEWS)
    return value


def _remembered(function):
    known = {}

    def remembering(*arguments):
        key = tuple(map(_key, arguments))
        if key not in known:
            known[key] = function(*arguments), arguments  # kept alive, so that no id comes to mean another
        return known[key][0]

    return remembering


@contextmanager
def remembering_vision():
    """Whole-frame scans and embeddings are made once. Not landmarks, whose jitter decides a close step."""

    @_remembered
    def prepared(bgr):
        made = Picture(Frame(0.0, bgr))
        assert made.level  # and its thumbnail, before it is copied
        return made

    def picture_of(frame):
        made = copy.copy(prepared(frame.bgr))
        made.t = frame.t
        return made

    work = {describer: ("embeddings",), finder: ("scan_frontal", "scan_any_pose")}
    with ExitStack() as stack:
        stack.enter_context(mock.patch.object(analyser, "Picture", picture_of))
        for module, names in work.items():
            for name in names:
                stack.enter_context(mock.patch.object(module, name, _remembered(getattr(module, name))))
        yield
