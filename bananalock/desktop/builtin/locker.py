"""The built-in lock screen as a Locker. The system's own locker, if there is one, stands behind it."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress

from bananalock.clock import now
from bananalock.desktop.builtin.client import Inherited, Screen, Started
from bananalock.desktop.builtin.instance_lock import InstanceLock
from bananalock.desktop.builtin.protocol import HandOver, Lift, Scene, Thumbnail, Word
from bananalock.desktop.protocols import DesktopError, Locker, LockState

NAME = "BananaLock's lock screen"
GUEST_S = 15 * 60.0
COVER_WITHIN_S = 10.0
LIFT_WITHIN_S = 2.0
CONFIRM_WITHIN_S = 4.0
SEEK_EVERY_S = 10.0


class BuiltinLocker:
    def __init__(
        self,
        find_system: Callable[[], Locker],
        *,
        stand_in: bool = False,
        guest_s: float | None = None,
        prefix: Callable[[], Sequence[str]] = tuple,
        wake: Callable[[], None] = lambda: None,
    ) -> None:
        """A `stand_in` locks only while there is no system locker.

        With `guest_s` it cannot hold the screen as the system can: the system's lock takes the password,
        and takes over after that long and before sleep.
        """
        self._find_system, self._stand_in, self._guest_s = find_system, stand_in, guest_s
        self._prefix, self._wake = prefix, wake
        self._news = threading.Condition()
        self._seeking = threading.Lock()
        self._closed = threading.Event()
        self._changed: Callable[[LockState], None] | None = None
        self._system: Locker | None = None
        self._system_state = LockState.UNKNOWN
        self._screen: Screen | None = None
        self._covering = False
        self._holder: object = None
        """The screen or the locker that last held the lock. Only that one can vouch for an unlock."""
        self._state = LockState.UNLOCKED
        self._scene = Scene()
        try:
            with self._news:
                if (place := InstanceLock()).occupied():
                    self._screen, self._covering = Inherited(self._heard, place), True
                    self._judge()
        except OSError as error:
            raise DesktopError(f"{NAME} cannot write {error.filename}: {error.strerror}.") from error
        self._seek()

    @property
    def name(self) -> str:
        return system.name if (system := self._in_charge) else NAME

    @property
    def can_unlock(self) -> bool:
        return system.can_unlock if (system := self._in_charge) else True

    @property
    def can_prompt(self) -> bool:
        return self._in_charge is None

    @property
    def showing(self) -> bool:
        return self._covering and isinstance(self._screen, Started)

    def state(self) -> LockState:
        return self._state

    def lock(self, hint: str) -> None:
        if self._stand_in:
            self._seek()
        if self._screen is None and (system := self._in_charge):
            system.lock(hint)
        else:
            self._start()
        with self._news:
            self._news.wait_for(
                lambda: self._state is LockState.LOCKED or not (self._screen or self._in_charge),
                COVER_WITHIN_S,
            )
            if self._state is not LockState.LOCKED:
                remedy = "Close any open menu." if self._screen else "Run `bananalock doctor`."
                raise DesktopError(f"{NAME} could not take the screen. {remedy}")

    def unlock(self) -> None:
        if self._screen is None and (system := self._in_charge):
            system.unlock()
        elif (screen := self._screen) and self._covering:
            screen.send(Lift(now() + LIFT_WITHIN_S))
        with self._news:
            if not self._news.wait_for(lambda: self._state is LockState.UNLOCKED, CONFIRM_WITHIN_S):
                raise DesktopError(f"{NAME} did not unlock. Type your password.")
        self._wake()

    def before_sleep(self) -> None:
        """Blocks. Raises DesktopError."""
        if self._guest_s is None or self._system is None:
            return
        if isinstance(screen := self._screen, Started):
            screen.send(HandOver())
        else:
            self._system.lock("")
        self._await_system()

    def show(self, sight: Scene | Thumbnail) -> None:
        """Never waits."""
        if isinstance(sight, Scene):
            if sight == self._scene:
                return
            self._scene = sight
        if screen := self._screen:
            screen.send(sight)

    def watch(self, changed: Callable[[LockState], None]) -> None:
        self._changed = changed
        threading.Thread(target=self._keep_seeking, name="system-locker", daemon=True).start()

    def close(self) -> None:
        self._changed = None
        self._closed.set()
        if screen := self._screen:
            screen.let_go()
        with self._seeking:
            if self._system:
                self._system.close()

    # The screen

    def _start(self) -> None:
        prefix = self._prefix()
        with self._news:
            if self._screen is None:
                guest_until = None if self._guest_s is None else now() + self._guest_s
                try:
                    self._screen = Started(self._heard, guest_until, prefix)
                except OSError as error:
                    raise DesktopError(f"{NAME} cannot start: {error.strerror}.") from error

    def _heard(self, screen: Screen, word: Word | None) -> None:
        if word is Word.HANDED_OVER:
            self._seek()
            self._await_system()
        with self._news:
            if screen is not self._screen:
                return
            self._covering = word is Word.COVERING
            if self._covering:
                screen.send(self._scene)  # it may be the spare, which has been told nothing
            elif word is not Word.LOST:
                self._screen = None
            if word is Word.OPENED:
                self._holder = None
            self._judge()

    # The system's locker

    @property
    def _in_charge(self) -> Locker | None:
        preferred = self._stand_in and self._screen is None and self._system_state is LockState.UNLOCKED
        return self._system if preferred or self._system_state is LockState.LOCKED else None

    def _keep_seeking(self) -> None:
        """A desktop's screensaver may start after us, or be restarting."""
        while not self._closed.wait(SEEK_EVERY_S):
            self._seek()

    def _seek(self) -> None:
        with self._seeking, suppress(DesktopError):
            if self._system_state is not LockState.UNKNOWN or self._closed.is_set():
                return
            gone, self._system = self._system, None
            if gone:
                gone.close()
            self._system = system = self._find_system()
            system.watch(self._system_changed)
            with self._news:  # a change that comes meanwhile is then heard after this, not before
                self._system_changed(system.state())

    def _system_changed(self, state: LockState) -> None:
        with self._news:
            self._system_state = state
            if state is LockState.LOCKED and self._screen:
                self._screen.send(HandOver())
            self._judge()

    def _await_system(self) -> None:
        with self._news:
            self._news.wait_for(lambda: self._system_state is LockState.LOCKED, CONFIRM_WITHIN_S)

    def _judge(self) -> None:
        if self._covering:
            self._holder = self._screen
        elif self._system_state is LockState.LOCKED:
            self._holder = self._system
        elif self._holder is self._system and self._system_state is LockState.UNLOCKED:
            self._holder = None
        if self._covering or self._system_state is LockState.LOCKED:
            state = LockState.LOCKED
        else:
            state = LockState.UNKNOWN if self._holder else LockState.UNLOCKED
        if state is not self._state:
            self._state = state
            if changed := self._changed:
                changed(state)
        self._news.notify_all()
