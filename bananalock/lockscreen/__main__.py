"""The lock screen process. Only the app and another lock screen start it."""

import argparse
import os
import sys
import traceback
from collections.abc import Callable

from bananalock.desktop.builtin import launch
from bananalock.desktop.builtin.instance_lock import InstanceLock
from bananalock.lockscreen import windows
from bananalock.lockscreen.hold import Hold
from bananalock.lockscreen.screen import LockScreen
from bananalock.ui.common import application

POST_FREE_WITHIN_S = 1.0


def _crash(kind: type[BaseException], error: BaseException, trace: object) -> None:
    """Qt would print it and carry on, perhaps without a grab. The spare starts afresh."""
    traceback.print_exception(error)
    os._exit(1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(launch.GUEST, type=float, help="when the system's lock takes over")
    parser.add_argument(launch.SPARE, action="store_true", help="wait for the screen that is up to die")
    arguments = parser.parse_args()
    sys.excepthook = _crash

    make_hold = Hold
    check: Callable[[str], bool] | None = None
    if sys.platform == "linux" and arguments.guest_until is None:
        from bananalock.desktop.linux.password import is_right
        from bananalock.lockscreen.hold_x11 import X11Hold

        make_hold, check = X11Hold, is_right

    qt = application.create()
    windows.dress(qt)
    place = InstanceLock()
    screen = LockScreen(place, make_hold, check, arguments.guest_until)
    if not place.take(None if arguments.spare else POST_FREE_WITHIN_S):
        return 1
    screen.cover(after_a_death=arguments.spare)
    return qt.exec()


if __name__ == "__main__":
    sys.exit(main())
