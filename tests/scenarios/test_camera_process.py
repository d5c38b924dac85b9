"""The real camera process, told what to do as the guard would, at slow webcams and beside other programs."""

import os
import signal
import time
from dataclasses import replace

import pytest

from bananalock.camera.frames import CameraBusy, CameraMissing
from bananalock.perception.measurements import Attention, Observation
from bananalock.runtime.messages import CameraProblem, CameraRequest, OpenedByOther, Opening
from bananalock.runtime.vision_client import ANSWER_S
from bananalock.session.camera_schedule import YIELD_S
from bananalock.session.events import CameraOpened, Connected
from tests import lab
from tests.scenarios.rig import camera_process

pytestmark = pytest.mark.slow

ON = CameraRequest(Attention.UNLOCK)
YIELDING = replace(ON, may_yield=True)
NEVER_S = 1000


@pytest.fixture
def process(webcam):
    with camera_process() as process:
        yield process


def test_each_camera_is_listed_opened_and_missed(webcam, process):
    (first,) = process.next(Connected).devices
    process.ask(ON)
    assert process.next(CameraOpened).camera == first == process.next(Observation).camera
    dock = webcam.another(2, "DOCK", "Dock camera")
    _, second = process.next(Connected).devices
    process.ask(replace(ON, camera=second.id))
    assert process.next(CameraOpened).camera.name == "Dock camera"
    assert not webcam.held()
    dock.unplug()
    assert process.next(Connected).devices == (first,)
    problem = process.next(CameraProblem)
    assert (type(problem.error), problem.camera) == (CameraMissing, second.id)
    assert not process.all(OpenedByOther), "our own opens are not another program's"


def test_a_slow_camera_is_waited_for_but_only_while_it_is_wanted(webcam, process):
    webcam.delay_first_frame(NEVER_S)
    quick = webcam.another(2, "QUICK")
    for change in (CameraRequest(), replace(ON, camera=str(quick.node))):
        process.ask(ON)
        process.next(Opening)
        lab.wait_until(webcam.held)
        process.ask(change)
        lab.wait_until(lambda: not webcam.held())
    process.next(CameraOpened)
    webcam.delay_first_frame(ANSWER_S + 2)
    process.ask(ON)
    process.next(Opening)
    webcam.node.open().close()
    assert process.next(CameraOpened).took_s > ANSWER_S + 2
    assert not process.all(CameraProblem)


@pytest.mark.parametrize("doing", ["waiting", "settling", "stuck"])
def test_another_program_gets_the_stream_whatever_we_are_doing(webcam, process, doing):
    webcam.delay_first_frame(NEVER_S if doing == "waiting" else 0)
    webcam.show("black" if doing == "settling" else "owner")
    process.ask(YIELDING)
    lab.wait_until(webcam.held)
    if doing == "stuck":  # which is all that a call into dlib is to the rest of the process
        process.next(Observation)
        os.kill(process.pid, signal.SIGSTOP)
    called_at = time.monotonic()
    with webcam.in_a_call():
        os.kill(process.pid, signal.SIGCONT)
        process.next(OpenedByOther)
        lab.wait_until(lambda: not webcam.held())
        assert type(process.next(CameraProblem).error) is CameraBusy
        assert type(process.all(CameraProblem)[0].error) is CameraBusy
        assert time.monotonic() - called_at >= YIELD_S, (
            "letting go is no problem; only the next open finds one"
        )


def test_the_stream_is_kept_unless_we_may_yield(webcam, process):
    process.ask(ON)
    process.next(Observation)
    webcam.node.open().close()
    process.next(OpenedByOther)
    for _ in range(5):
        process.next(Observation)
    assert (len(process.all(CameraOpened)), process.all(CameraProblem)) == (1, [])


def test_a_listing_while_the_camera_is_off_holds_back_our_next_open(webcam, process):
    process.ask(YIELDING)
    process.next(Observation)
    process.turn_off()
    listed_at = time.monotonic()
    webcam.node.open().close()
    process.ask(YIELDING)
    process.next(OpenedByOther)
    process.next(CameraOpened)
    assert time.monotonic() - listed_at >= YIELD_S
