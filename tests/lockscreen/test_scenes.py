"""What the screen shows for what the guard knows."""

import numpy as np
import pytest
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QLabel

from bananalock.auth.attempts import Progress
from bananalock.desktop.builtin.protocol import Cue, Scene
from bananalock.lockscreen.preview import ARROW_ROOM_PX, Preview
from bananalock.lockscreen.windows import MainWindow
from bananalock.perception.steps import Step
from bananalock.reasons import Reason
from bananalock.runtime.lock_screen_state import REFUSAL_SHOWN_S, LockScreenState
from bananalock.session.events import Act, Decision
from bananalock.session.status import State, Status
from bananalock.settings.schema import UnlockMode

EYES, MOUTH = Step.EYES_SHUT, Step.MOUTH_OPEN


def scene_of(state, t, *steps, prompt=None, mode=UnlockMode.GESTURE):
    status = Status(State.LOCKED, camera_on=True)
    return state.scene(t, status, Progress(steps, prompt), mode, no_camera=False)


def pixels(widget):
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits(), int).reshape(image.height(), image.width(), 4)[..., :3]


def shown(qtbot, scene):
    qtbot.addWidget(window := MainWindow(takes_password=True))
    window.show_scene(scene)
    return window


def test_no_step_can_be_told_from_another():
    assert {scene_of(LockScreenState(), 0, step) for step in Step} == {Scene(Cue.GESTURE, landed=1)}


@pytest.mark.parametrize("kept", [(MOUTH, EYES), ()], ids=["the standard gesture", "a private one"])
def test_a_wrong_gesture_is_shown_as_refused_and_counting_starts_again(kept):
    state = LockScreenState()
    state.note(10, Decision(Act.REFUSE, Reason.WRONG_GESTURE))
    assert scene_of(state, 10, *kept) == scene_of(state, 11, *kept) == Scene(Cue.REFUSED)
    assert scene_of(state, 10 + REFUSAL_SHOWN_S, *kept) == Scene(Cue.GESTURE)
    assert scene_of(state, 13, *kept, MOUTH).landed == 1
    assert scene_of(state, 20).landed == 0
    assert scene_of(state, 22, MOUTH, EYES).landed == 2


def test_a_refusal_gives_way_to_the_next_prompt():
    state, prompts = LockScreenState(), UnlockMode.CHALLENGE
    state.note(0, Decision(Act.REFUSE, Reason.MISTIMED))
    assert scene_of(state, 0, mode=prompts) == Scene(Cue.REFUSED, Reason.MISTIMED)
    assert scene_of(state, 1, prompt=EYES, mode=prompts).prompt is EYES


@pytest.mark.parametrize(
    "scene",
    [Scene(Cue.GESTURE, landed=2), Scene(Cue.CHALLENGE, None, 3, EYES), Scene(Cue.REFUSED)],
    ids=lambda s: s.cue,
)
def test_the_ring_is_never_green_and_is_red_only_for_a_refusal(qtbot, scene):
    red, green, blue = pixels(shown(qtbot, scene).findChild(Preview)).T
    assert not ((green > red + 40) & (green > blue + 40)).any()
    assert ((red > green + 80) & (red > blue + 80)).any() == (scene.cue is Cue.REFUSED)


def test_it_says_what_the_standard_gesture_is_and_ticks_nothing(qtbot):
    words = " ".join(
        label.text() for label in shown(qtbot, Scene(Cue.GESTURE, landed=1)).findChildren(QLabel)
    )
    assert words.index("standard") < words.index("shut your eyes") < words.index("open your mouth")
    assert "✓" not in words


@pytest.mark.parametrize(
    ("prompt", "sides"), [(Step.TURN_LEFT, "left"), (Step.TURN_RIGHT, "right"), (EYES, "")]
)
def test_an_arrow_points_the_way_to_turn(qtbot, prompt, sides):
    red, _, blue = pixels(shown(qtbot, Scene(Cue.CHALLENGE, prompt=prompt)).findChild(Preview)).T
    heights = (red > blue + 80).sum(axis=1)
    from_the_edge = {"left": heights[: ARROW_ROOM_PX - 1], "right": heights[::-1][: ARROW_ROOM_PX - 1]}
    assert "".join(side for side, columns in from_the_edge.items() if columns.any()) == sides
    if sides:
        assert from_the_edge[sides].argmax() < ARROW_ROOM_PX / 2  # its head is at the outer end
