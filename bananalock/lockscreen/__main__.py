"""The lock screen process. Only the app and another lock screen start it."""

import argparse
import os
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bananalock.desktop.builtin import launch
from bananalock.desktop.builtin.instance_lock import InstanceLock
from bananalock.lockscreen import windows
from bananalock.lockscreen.grab import Grab
from bananalock.lockscreen.screen import LockScreen
from bananalock.ui.common import application

INSTANCE_LOCK_TIMEOUT_S = 1.0
SESSION_BUS = "DBUS_SESSION_BUS_ADDRESS"


def _crash(kind: type[BaseException], error: BaseException, trace: object) -> None:
    """Qt would print it and carry on, perhaps without a grab. The standby starts afresh."""
    traceback.print_exception(error)
    os._exit(1)


@contextmanager
def _hiding_a_hung_bus() -> Iterator[None]:
    """Qt would wait for it before showing anything. It is needed again to hand over."""
    address = os.environ.get(SESSION_BUS)
    if sys.platform == "linux":
        from bananalock.desktop.linux.bus import session_bus_hangs

        if address and session_bus_hangs():
            os.environ[SESSION_BUS] = "disabled:"
    yield
    if address:
        os.environ[SESSION_BUS] = address


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(launch.HAND_OVER_AT, type=float, help="when the system's lock takes over")
    parser.add_argument(launch.STANDBY, action="store_true", help="wait until the running screen dies")
    arguments = parser.parse_args()
    sys.excepthook = _crash

    make_grab = Grab
    check: Callable[[str], bool] | None = None
    if sys.platform == "linux" and arguments.hand_over_at is None:
        from bananalock.desktop.linux.password import is_right
        from bananalock.lockscreen.grab_x11 import X11Grab

        make_grab, check = X11Grab, is_right

    with _hiding_a_hung_bus():
        qt = application.create()
    windows.apply_dark_theme(qt)
    instance_lock = InstanceLock()
    screen = LockScreen(instance_lock, make_grab, check, arguments.hand_over_at)
    if not instance_lock.acquire(None if arguments.standby else INSTANCE_LOCK_TIMEOUT_S):
        return 1
    screen.start(is_standby=arguments.standby)
    return qt.exec()


if __name__ == "__main__":
    sys.exit(main())
