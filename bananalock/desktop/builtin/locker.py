"""The built-in lock screen as a Locker."""

import threading
from collections.abc import Callable, Sequence

from bananalock.clock import now
from bananalock.desktop.builtin.client import ChildScreen, InheritedScreen, Screen
from bananalock.desktop.builtin.instance_lock import InstanceLock
from bananalock.desktop.builtin.protocol import HandOver, Scene, ScreenMessage, Thumbnail, Unlock
from bananalock.desktop.protocols import DesktopError, LockerReport, LockState

NAME = "The built-in lock screen"
TIME_LIMIT_S = 15 * 60.0
LOCK_WITHIN_S = 10.0
UNLOCK_WITHIN_S = 2.0
CONFIRM_WITHIN_S = 4.0


class BuiltinLocker:
    """Follows the screen alone. After a hand-over its state is UNKNOWN, and LockerChain follows the lock."""

    name = NAME
    can_unlock = True
    can_prompt = True
    fault: str | None = None
    warning: str | None = None

    def __init__(
        self,
        *,
        time_limit_s: float | None = None,
        prefix: Callable[[], Sequence[str]] = tuple,
        wake: Callable[[], None] = lambda: None,
    ) -> None:
        """`time_limit_s` is for systems where a window cannot hold the screen securely.

        There the system's lock takes the password, and takes over after that long and before sleep.
        """
        self.last_report = LockerReport.UNLOCKED
        self.handed_over = False
        """Whether the last screen ended because the system's locker took over."""
        self.on_wrong_password: Callable[[], None] = lambda: None
        """Called on another thread, and must return quickly."""
        self._time_limit_s, self._prefix, self._wake = time_limit_s, prefix, wake
        self._mutex = threading.Condition()
        self._changed: Callable[[LockState], None] | None = None
        self._screen: Screen | None = None
        self._scene = Scene()
        try:
            with self._mutex:
                if (instance_lock := InstanceLock()).is_held():
                    self._screen = InheritedScreen(self._on_message, instance_lock)
                    self.last_report = LockerReport.FOUND_LOCKED
        except OSError as error:
            raise DesktopError(f"{NAME} cannot write {error.filename}: {error.strerror}.") from error

    @property
    def is_temporary(self) -> bool:
        return self._time_limit_s is not None

    @property
    def showing(self) -> bool:
        return self.state() is LockState.LOCKED and isinstance(self._screen, ChildScreen)

    def state(self) -> LockState:
        return self.last_report.state

    def lock(self, hint: str) -> None:
        prefix = self._prefix()
        with self._mutex:
            if self._screen is None:
                hand_over_at = None if self._time_limit_s is None else now() + self._time_limit_s
                try:
                    self._screen = ChildScreen(self._on_message, hand_over_at, prefix)
                except OSError as error:
                    raise DesktopError(f"{NAME} cannot start: {error.strerror}.") from error
            self._mutex.wait_for(lambda: self.state() is LockState.LOCKED or not self._screen, LOCK_WITHIN_S)
            if self.state() is not LockState.LOCKED:
                remedy = "Close any open menu." if self._screen else "Run `bananalock doctor`."
                raise DesktopError(f"{NAME} could not lock the screen. {remedy}")

    def unlock(self) -> None:
        with self._mutex:
            if self._screen and self.state() is LockState.LOCKED:
                self._screen.send(Unlock(now() + UNLOCK_WITHIN_S))
            self._mutex.wait_for(lambda: not self._screen, CONFIRM_WITHIN_S)
            if self.state() is not LockState.UNLOCKED:
                raise DesktopError(f"{NAME} did not unlock. Type your password.")
        self._wake()

    def hand_over(self) -> None:
        """Ask the screen, if one is up, to lock the system's locker and exit. Never waits."""
        if screen := self._screen:
            screen.send(HandOver())

    def before_sleep(self) -> None:
        """Hand a temporary screen over, and wait for it to exit."""
        with self._mutex:
            if self.is_temporary and isinstance(self._screen, ChildScreen):
                self.hand_over()
                self._mutex.wait_for(lambda: not self._screen, CONFIRM_WITHIN_S)

    def show(self, content: Scene | Thumbnail) -> None:
        """Never waits."""
        if isinstance(content, Scene):
            if content == self._scene:
                return
            self._scene = content
        if screen := self._screen:
            screen.send(content)

    def watch(self, changed: Callable[[LockState], None]) -> None:
        self._changed = changed

    def close(self) -> None:
        self._changed = None
        if screen := self._screen:
            screen.detach()

    def _on_message(self, screen: Screen, message: ScreenMessage | None) -> None:
        with self._mutex:
            if screen is not self._screen:
                return
            if message is ScreenMessage.WRONG_PASSWORD:
                self.on_wrong_password()
                return
            before = self.state()
            self.handed_over = message is ScreenMessage.HANDED_OVER
            if message is ScreenMessage.LOCKED:
                screen.send(self._scene)  # it may be the standby, which has not been sent one
                self.last_report = LockerReport.LOCKED
            elif message is ScreenMessage.UNLOCKED:
                self.last_report = LockerReport.UNLOCKED
            elif before is LockState.LOCKED:
                self.last_report = LockerReport.LOST
            if message not in (ScreenMessage.LOCKED, ScreenMessage.GRAB_LOST):
                self._screen = None
            if self.state() is not before and (changed := self._changed):
                changed(self.state())
            self._mutex.notify_all()
