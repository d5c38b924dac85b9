"""`bananalock --camera CLIP` and a real mate-screensaver, with no logind and no tray."""

from pathlib import Path

from bananalock.demo import footage
from tests import lab
from tests.footage_fixtures import stranger_sitting

GESTURE_AND_REST = [*footage.gesture(), *footage.held(footage.MOUTH_CLOSING[-1], 2)]
SITTING = footage.talking(5)
"""A recording does not wait, so this leaves a busy machine time to recognise the owner."""


def test_it_locks_when_the_owner_leaves_and_unlocks_at_the_gesture(mate_screensaver, film, launch):
    # The gesture is repeated, since a busy machine may miss some.
    clip = film(
        footage.owner(SITTING),
        footage.leaving(footage.carphone()[SITTING[-1]]),
        footage.empty(14),
        footage.arriving(footage.carphone()[footage.RESTING]),
        footage.owner(GESTURE_AND_REST * 7),
    )
    app = launch("--set", "always_watch=true", "--camera", clip)
    app.reaches("locked")
    assert lab.mate_is_active(mate_screensaver)
    app.reaches("guarding")
    assert not lab.mate_is_active(mate_screensaver)
    app.logs("unlock", "gesture")
    assert [entry for entry in app.log() if entry[0] != "refuse"] == [
        ("lock", "absent"),
        ("unlock", "gesture"),
    ]

    def vision_libraries(pid):
        maps = Path(f"/proc/{pid}/maps").read_text()
        return [name for name in ("/cv2/", "/_dlib", "/onnxruntime/") if name in maps]

    assert len(vision_libraries(app.camera_process())) == 3
    assert vision_libraries(app.process.pid) == []


def test_it_stays_locked_for_a_stranger_and_when_killed(mate_screensaver, film, launch):
    clip = film(footage.owner(SITTING), footage.empty(1), stranger_sitting(12))
    app = launch("--set", "always_watch=true", "--camera", clip)
    assert app.reaches("locked")["reason"] == "stranger"
    app.stays("locked", seconds=4)
    app.kill()
    assert lab.mate_is_active(mate_screensaver)
