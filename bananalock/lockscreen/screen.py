"""The lock screen's conduct. It ends itself in `_leave` and nowhere else."""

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
from bananalock.desktop.builtin.protocol import HandOver, Lift, Order, Scene, Thumbnail, Word, decode
from bananalock.desktop.detect import find_system_locker
from bananalock.desktop.protocols import DesktopError, Locker, LockState
from bananalock.errors import UserError
from bananalock.lockscreen.hold import Hold
from bananalock.lockscreen.standby import Standby
from bananalock.lockscreen.windows import Cover, Front
from bananalock.ui.common.background import in_background, post

CHECK_EVERY_MS = 100
REGAIN_WITHIN_S = 0.3
FIRST_HOLD_WITHIN_S = 2.0
"""The keys that asked for the lock may still be down, and the window manager's grab with them."""
HAND_OVER_EVERY_S = 10.0
HUNG_AFTER_S = 10.0
FROM_APP, TO_APP = 0, 1


class LockScreen(QObject):
    def __init__(
        self,
        place: InstanceLock,
        make_hold: type[Hold],
        is_right: Callable[[str], bool] | None,
        guest_until: float | None,
    ) -> None:
        """Shows nothing until `cover`. Without `is_right`, the password is the system locker's to take."""
        super().__init__()
        self._post, self._make_hold, self._guest_until = place, make_hold, guest_until
        self._front = Front(takes_password=is_right is not None)
        self._covers: list[Cover] = []
        self._said: Word | None = None
        self._handing_over = self._yielding = False
        self._tried_at = -math.inf
        if is_right:
            self._front.typed.connect(partial(self._check, is_right))
        self._front.password_wanted.connect(self._hand_over)

    def cover(self, *, after_a_death: bool) -> None:
        # On X11, a grab that keeps this screen from starting would defeat any other locker too.
        self._may_start_locker = after_a_death or self._guest_until is not None
        self._hold_by = clock.now() + FIRST_HOLD_WITHIN_S
        self._hold = self._make_hold(self._keep)
        self._keep()
        self._spare = Standby(self._guest_until)
        threading.Thread(target=self._listen, name="orders", daemon=True).start()
        timer = QTimer(self, interval=CHECK_EVERY_MS)
        timer.timeout.connect(self._tick)
        timer.start()
        if after_a_death:
            self._hand_over()

    # Staying up

    def _tick(self) -> None:
        # A hung screen would keep the keyboard and take no password. This ends it, and the spare steps in.
        faulthandler.dump_traceback_later(HUNG_AFTER_S, exit=True)
        self._keep()
        now = clock.now()
        if lost := now > self._hold_by:
            self._say(Word.LOST)
        overstayed = self._guest_until is not None and now >= self._guest_until
        if (lost or overstayed) and now - self._tried_at >= HAND_OVER_EVERY_S:
            self._hand_over()

    def _keep(self) -> None:
        if self._yielding:  # the system's locker needs the top as well as the grabs
            self._hold_by = clock.now() + FIRST_HOLD_WITHIN_S
        elif self._hold.keep(self._fitted(), grab=True):
            self._hold_by = clock.now() + REGAIN_WITHIN_S
            self._may_start_locker = True
            self._say(Word.COVERING)

    def _fitted(self) -> list[Cover]:
        """A window on each monitor there is now, the front one last."""
        monitors = QGuiApplication.screens()[::-1]  # the primary one is listed first
        while len(self._covers) < len(monitors) - 1:
            self._covers.append(Cover())
        while len(self._covers) > max(len(monitors) - 1, 0):
            self._covers.pop().deleteLater()
        windows = [*self._covers, self._front]
        for window, monitor in zip(windows, monitors, strict=False):
            if window.geometry() != monitor.geometry():
                window.setScreen(monitor)
                window.setFixedSize(monitor.size())
                window.setGeometry(monitor.geometry())
            window.show_time()
            window.show()
        return windows

    # The app

    def _say(self, word: Word) -> None:
        if word is not self._said:
            self._said = word
            with suppress(OSError):  # the app has gone
                os.write(TO_APP, f"{word}\n".encode())

    def _listen(self) -> None:
        with suppress(OSError), os.fdopen(FROM_APP, "rb", closefd=False) as orders:
            for line in orders:
                post(self, partial(self._obey, decode(line)))
        post(self, partial(self._obey, Scene()))

    def _obey(self, order: Order | None) -> None:
        match order:
            case Scene():
                self._front.show_scene(order)
            case Thumbnail():
                self._front.show_glimpse(order)
            case HandOver():
                self._hand_over()
            case Lift(until) if clock.now() <= until and not self._handing_over:
                self._leave(Word.OPENED)

    # Ways out

    def _check(self, is_right: Callable[[str], bool], password: str) -> None:
        def checked(right: bool) -> None:
            if right:
                self._leave(Word.OPENED)
            self._front.refuse(self.tr("That is not the password."))

        in_background(self, partial(is_right, password), checked, self._failed_to_check)

    def _failed_to_check(self, error: UserError) -> None:
        self._front.refuse(self.tr("The password could not be checked. Try again."))

    def _hand_over(self) -> None:
        def lock(locker: Locker) -> None:
            with closing(locker):
                if not self._may_start_locker and locker.state() is not LockState.LOCKED:
                    raise DesktopError(f"{locker.name} is not locked.")
                locker.lock("")

        def found(locker: Locker) -> None:
            self._yielding = True
            self._hold.keep(self._fitted(), grab=False)
            in_background(self, partial(lock, locker), lambda _: self._leave(Word.HANDED_OVER), failed)

        def failed(error: UserError) -> None:
            self._handing_over = self._yielding = False
            self._tried_at = clock.now()
            self._keep()
            if self._guest_until is not None:
                self._front.refuse(str(error))

        if not self._handing_over:
            self._handing_over = True
            in_background(self, find_system_locker, found, failed)

    def _leave(self, word: Word) -> NoReturn:
        self._spare.dismiss()
        self._post.leave(opened=word is Word.OPENED)
        self._say(word)
        os._exit(0)  # threads may be inside PAM or a read, and the windows go with the process
