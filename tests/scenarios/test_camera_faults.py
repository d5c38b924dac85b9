"""The real app and its real camera process, at a webcam that misbehaves or is wanted by others."""

import os
import signal

import pytest

from bananalock.settings import file
from tests import lab
from tests.scenarios.rig import command_of, unlocks_by_gesture

pytestmark = pytest.mark.slow

LONGER_THAN_A_LOCK_S = 6


@pytest.mark.parametrize("fault", ["unplugged", "silent", "frozen", "black"])
def test_a_useless_camera_locks_once_and_is_taken_up_again(app, webcam, mate_screensaver, fault):
    if fault == "unplugged":
        webcam.unplug()
    else:
        webcam.show(fault)
    assert app.reaches("locked")["reason"] == "absent"
    if words := {"unplugged": "Plug", "silent": "gives no picture"}.get(fault):
        app.complains(words)
    lab.unlock_mate(mate_screensaver)
    app.reaches("cannot-see-you")
    app.stays("cannot-see-you", seconds=LONGER_THAN_A_LOCK_S)
    app.logs("password", "password")
    assert [entry for entry in app.log() if entry[0] == "lock"] == [("lock", "absent")]
    if fault == "unplugged":
        webcam.plug(2)
    assert app.run("lock").returncode == 0
    unlocks_by_gesture(app, webcam)


def test_the_enrolled_camera_is_used_whatever_else_is_connected(app, webcam):
    app.logs("tie-camera", "seen")
    app.run("lock")
    webcam.unplug()
    webcam.plug(1, serial="built-in")
    lab.wait_until(lambda: app.status()["new_camera"], "the other camera to be noticed")
    webcam.show("gesture")
    app.stays("locked", seconds=5)
    webcam.plug(2)
    unlocks_by_gesture(app, webcam)
    assert webcam.held()


def test_a_first_frame_after_20_s_is_no_absence(mate_screensaver, webcam, start):
    webcam.delay_first_frame(20)
    app = start()
    app.ties_the_camera()
    app.is_well()
    assert app.log() == [("tie-camera", "seen")]


def test_a_camera_too_slow_to_show_a_gesture_unlocks_nothing(app, webcam):
    app.run("lock")
    webcam.show("slow")
    app.stays("locked", seconds=10)
    unlocks_by_gesture(app, webcam)


def test_the_camera_is_given_to_a_call_and_taken_back(app, webcam):
    with webcam.in_a_call():
        webcam.show("empty")
        app.reaches("camera-in-use")
        app.stays("camera-in-use", seconds=LONGER_THAN_A_LOCK_S)
        refused = app.run("verify")
        assert refused.returncode == 1
        assert "Another program" in refused.stderr
        assert app.run("pause").returncode == 1
        assert app.status()["state"] == "camera-in-use"
        webcam.show("owner")
    app.is_well()


def test_a_camera_that_is_busy_from_the_start_is_its_own_state(mate_screensaver, webcam, start):
    with webcam.in_a_call():
        status = start().reaches("camera-in-use")
        assert (status["camera_on"], status["problem"]) == (False, None)


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "hung"])
def test_a_failed_camera_process_is_replaced(app, webcam, ending):
    app.run("lock")
    child = app.camera_process()
    with webcam.stalling():
        os.kill(child, ending)
        if ending is signal.SIGSTOP:
            webcam.show("gesture")
            app.stays("locked", seconds=2)
            webcam.show("empty")
        app.complains("started again")
    lab.wait_until(lambda: not command_of(child))
    unlocks_by_gesture(app, webcam)


def test_typing_frees_the_camera(app, webcam, mate_screensaver):
    file.save(app.home, {"always_watch": False})
    app.reload()

    def typed():
        lab.xdotool(mate_screensaver, "key", "shift")
        return not app.status()["camera_on"] and not webcam.held()

    lab.wait_until(typed)
    lab.wait_until(webcam.held, "watching to resume after the quiet")
    lab.xdotool(mate_screensaver, "key", "shift")
    lab.wait_until(lambda: not webcam.held(), "one key to free the camera")


def test_only_the_owner_in_view_keeps_the_screen_awake(mate_screensaver, webcam, start):
    def awake():
        return lab.call(mate_screensaver, lab.MATE, "GetInhibitors")[0]

    webcam.show("empty")
    app = start("--set", "keep_awake=true", "--set", "lock_after=120")
    lab.wait_until(webcam.held)
    app.reaches("cannot-see-you")
    assert not awake()
    for scene, wanted in [("owner", True), ("empty", False), ("owner", True)]:
        webcam.show(scene)
        lab.wait_until(lambda wanted=wanted: bool(awake()) is wanted, scene)
    with webcam.in_a_call():
        lab.wait_until(lambda: not awake())


def test_a_processor_without_avx_is_named(mate_screensaver, webcam, start):
    (webcam.root / "cpuinfo").write_text("flags\t: fpu sse2 sse4_2\n")
    app = start()
    app.complains("lacks AVX")
    assert "lacks AVX" in app.run("verify").stderr


def test_a_program_that_only_lists_cameras_does_not_keep_the_desk_open(app, webcam):
    def locked_while_listing():
        webcam.node.open().close()
        return app.status()["state"] == "locked"

    webcam.show("empty")
    lab.wait_until(locked_while_listing, "the lock")
