"""The real app and a real mate-screensaver, with no logind and no tray."""

from pathlib import Path

from bananalock.demo import footage
from tests import lab
from tests.scenarios.rig import unlocks_by_gesture

GESTURE_AND_REST = [*footage.gesture(), *footage.held(footage.MOUTH_CLOSING[-1], 2)]


def vision_libraries(pid):
    maps = Path(f"/proc/{pid}/maps").read_text()
    return [name for name in ("/cv2/", "/_dlib", "/onnxruntime/") if name in maps]


def test_leaving_locks_the_gesture_unlocks_and_a_stranger_locks_for_good(mate_screensaver, webcam, app):
    webcam.show("empty")
    app.reaches("locked")
    assert lab.mate_is_active(mate_screensaver)
    unlocks_by_gesture(app, webcam)
    assert len(vision_libraries(app.camera_process())) == 3
    assert vision_libraries(app.pid) == []

    webcam.show("stranger")
    assert app.reaches("locked")["reason"] == "stranger"
    app.stays("locked", seconds=4)
    app.reload()
    assert [entry for entry in app.log() if entry[0] not in ("refuse", "visitor")] == [
        ("tie-camera", "seen"),
        ("lock", "absent"),
        ("unlock", "gesture"),
        ("lock", "stranger"),
    ]
    app.kill()
    assert lab.mate_is_active(mate_screensaver)


def test_a_recording_given_as_the_camera_drives_the_real_desktop(mate_screensaver, film, launch):
    """A recording does not wait. This one only repeats the gesture, so it may be joined at any point."""
    video = film(list(footage.owner(GESTURE_AND_REST)) * 12)
    app = launch("--set", "always_watch=true", "--camera", video)
    app.reaches("guarding")
    assert app.run("lock").returncode == 0
    app.logs("unlock", "gesture")
    app.reaches("guarding")
    assert not lab.mate_is_active(mate_screensaver)
