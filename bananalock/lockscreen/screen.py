"""The lock screen's behaviour. `_exit` is the only place where it ends itself."""

import faulthandler
import math
import os
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from typing import NoReturn

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QGuiApplication

from bananalock import clock
from bananalock.desktop.builtin.instance_lock import InstanceLock
from bananalock.desktop.builtin.protocol import (
    AppMessage,
    HandOver,
    Scene,
    ScreenMessage,
    Thumbnail,
    Unlock,
    decode,
)
from bananalock.desktop.detect import find_system_locker
from bananalock.desktop.protocols import DesktopError, Locker, LockState
from bananalock.errors import UserError
from bananalock.lockscreen.grab import Grab
from bananalock.lockscreen.standby import Standby
from bananalock.lockscreen.windows import ClockWindow, MainWindow
from bananalock.ui.common.background import in_background, post

CHECK_EVERY_MS = 100
REGAIN_WITHIN_S = 0.3
FIRST_GRAB_WITHIN_S = 2.0
"""The keys that asked for the lock may still be down, and the window manager's grab with them."""
HAND_OVER_EVERY_S = 10.0
HUNG_AFTER_S = 10.0
FROM_APP, TO_APP = 0, 1


def _tell_app(message: ScreenMessage) -> None:
    with suppress(OSError):  # the app has gone
        os.write(TO_APP, f"{message}\n".encode())


class LockScreen(QObject):
    def __init__(
        self,
        instance_lock: InstanceLock,
        make_grab: type[Grab],
        is_right: Callable[[str], bool] | None,
        hand_over_at: float | None,
    ) -> None:
        """Shows nothing until `start`. Without `is_right`, the system's locker takes the password."""
        super().__init__()
        self._instance_lock, self._make_grab, self._hand_over_at = instance_lock, make_grab, hand_over_at
        self._main_window = MainWindow(takes_password=is_right is not None)
        self._clock_windows: list[ClockWindow] = []
        self._last_sent: ScreenMessage | None = None
        self._handing_over = self._grab_released = False
        self._hand_over_failed_at = -math.inf
        if is_right:
            self._main_window.typed.connect(partial(self._check, is_right))
        self._main_window.password_wanted.connect(self._hand_over)

    def start(self, *, is_standby: bool) -> None:
        # On X11, a grab that keeps this screen from starting would defeat any other locker too.
        self._may_start_locker = is_standby or self._hand_over_at is not None
        self._grab_deadline = clock.now() + FIRST_GRAB_WITHIN_S
        self._grab = self._make_grab(self._maintain)
        self._maintain()
        self._standby = Standby(self._hand_over_at)
        threading.Thread(target=self._listen, name="messages", daemon=True).start()
        timer = QTimer(self, interval=CHECK_EVERY_MS)
        timer.timeout.connect(self._tick)
        timer.start()
        if is_standby:
            self._hand_over()

    # Keeping the grab

    def _tick(self) -> None:
        # A hung screen would keep the keyboard and take no password. This makes the standby take over.
        faulthandler.dump_traceback_later(HUNG_AFTER_S, exit=True)
        self._maintain()
        now = clock.now()
        if lost := now > self._grab_deadline:
            self._send(ScreenMessage.GRAB_LOST)
        time_is_up = self._hand_over_at is not None and now >= self._hand_over_at
        if (lost or time_is_up) and now - self._hand_over_failed_at >= HAND_OVER_EVERY_S:
            self._hand_over()

    def _maintain(self) -> None:
        if self._grab_released:  # the system's locker needs the top as well as the grabs
            self._grab_deadline = clock.now() + FIRST_GRAB_WITHIN_S
        elif self._grab.maintain(self._fit_windows(), grab=True):
            self._grab_deadline = clock.now() + REGAIN_WITHIN_S
            self._may_start_locker = True
            self._send(ScreenMessage.LOCKED)

    def _fit_windows(self) -> list[ClockWindow]:
        """A window on each monitor there is now, the main one last."""
        monitors = QGuiApplication.screens()[::-1]  # the primary one is listed first
        while len(self._clock_windows) < len(monitors) - 1:
            self._clock_windows.append(ClockWindow())
        while len(self._clock_windows) > max(len(monitors) - 1, 0):
            self._clock_windows.pop().deleteLater()
        windows = [*self._clock_windows, self._main_window]
        for window, monitor in zip(windows, monitors, strict=False):
            if window.geometry() != monitor.geometry():
                window.setScreen(monitor)
                window.setFixedSize(monitor.size())
                window.setGeometry(monitor.geometry())
            window.show_time()
            window.show()
        return windows

    # Messages

    def _send(self, message: ScreenMessage) -> None:
        if message is not self._last_sent:
            self._last_sent = message
            _tell_app(message)

    def _listen(self) -> None:
        with suppress(OSError), os.fdopen(FROM_APP, "rb", closefd=False) as messages:
            for line in messages:
                post(self, partial(self._handle, decode(line)))
        post(self, partial(self._handle, Scene()))

    def _handle(self, message: AppMessage | None) -> None:
        match message:
            case Scene():
                self._main_window.show_scene(message)
            case Thumbnail():
                self._main_window.show_thumbnail(message)
            case HandOver():
                self._hand_over()
            case Unlock(deadline) if clock.now() <= deadline and not self._handing_over:
                self._exit(ScreenMessage.UNLOCKED)

    # Unlocking and handing over

    def _check(self, is_right: Callable[[str], bool], password: str) -> None:
        def checked(right: bool) -> None:
            if right:
                self._exit(ScreenMessage.UNLOCKED)
            _tell_app(ScreenMessage.WRONG_PASSWORD)
            self._main_window.show_error(self.tr("Wrong password. Try again."))

        in_background(self, partial(is_right, password), checked, self._failed_to_check)

    def _failed_to_check(self, error: UserError) -> None:
        self._main_window.show_error(self.tr("The password could not be checked. Try again."))

    def _hand_over(self) -> None:
        def lock(locker: Locker) -> None:
            with closing(locker):
                if not self._may_start_locker and locker.state() is not LockState.LOCKED:
                    raise DesktopError(f"{locker.name} is not locked.")
                locker.lock("")

        def found(locker: Locker) -> None:
            self._grab_released = True
            self._grab.maintain(self._fit_windows(), grab=False)
            in_background(
                self, partial(lock, locker), lambda _: self._exit(ScreenMessage.HANDED_OVER), failed
            )

        def failed(error: UserError) -> None:
            self._handing_over = self._grab_released = False
            self._hand_over_failed_at = clock.now()
            self._maintain()
            if self._hand_over_at is not None:
                self._main_window.show_error(str(error))

        if not self._handing_over:
            self._handing_over = True
            in_background(self, find_system_locker, found, failed)

    def _exit(self, message: ScreenMessage) -> NoReturn:
        self._standby.stop()
        self._instance_lock.release(unlocked=message is ScreenMessage.UNLOCKED)
        self._send(message)
        os._exit(0)  # threads may be inside PAM or a read, and the windows go with the process
