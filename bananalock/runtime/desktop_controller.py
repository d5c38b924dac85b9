"""Does to the desktop what the guard decides, on a thread of its own since a locker may take seconds."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from bananalock import clock
from bananalock.desktop.builtin.locker import BuiltinLocker
from bananalock.desktop.detect import KeepAwake, find_idleness, find_locker, find_session
from bananalock.desktop.protocols import DesktopError, Locker, LockState
from bananalock.errors import UserError
from bananalock.session.events import Event, Failure
from bananalock.settings.schema import Settings

UNLOCK_WITHIN_S = 1.0
"""An unlock that had to wait longer than this for its turn is dropped."""

Choice = tuple[str, tuple[str, ...], tuple[str, ...]]


def _choice(settings: Settings) -> Choice:
    return settings.locker, settings.lock_command, settings.unlock_command


class DesktopController:
    def __init__(self, post: Callable[[Event], None], found_locked: Callable[[], None]) -> None:
        """What happens on the desktop goes to `post`, but for a locker that is locked when found."""
        self.locker: Locker | None = None
        self.problem: str | None = None
        self.idleness = find_idleness()
        self._post = post
        self._found_locked = found_locked
        self._chosen: Choice = ("auto", (), ())
        self._state = LockState.UNKNOWN
        self._reporting = threading.Lock()
        self._attaching: Future[LockState] | None = None
        self._session = find_session()
        self._session.watch(post)
        self._awake, self._keeping_awake = KeepAwake(), False
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="desktop")
        # Apart from the other: letting go can wait seconds for a bus, and no lock may wait for that.
        self._inhibitor = ThreadPoolExecutor(1, thread_name_prefix="awake")

    @property
    def ready(self) -> bool:
        """Whether there is a locker, and it answers."""
        return self._state is not LockState.UNKNOWN

    @property
    def builtin(self) -> BuiltinLocker | None:
        return locker if isinstance(locker := self.locker, BuiltinLocker) else None

    def find_locker(self, settings: Settings) -> LockState:
        """Blocks. Changes are posted from then on."""
        self._chosen = _choice(settings)
        return self._attach()

    def follow(self, settings: Settings) -> None:
        """Take up a locker that was missing, or that the settings now name."""
        free = self._attaching is None or self._attaching.done()
        if free and (_choice(settings) != self._chosen or not self.ready):
            self._chosen = _choice(settings)
            self._attaching = self._thread.submit(self._attach)

    def lock(self, hint: str) -> None:
        def lock() -> None:
            if self.locker is None:
                self._attach()
            self._locker().lock(hint)

        self._thread.submit(self._attempt, lock, LockState.LOCKED, Failure.LOCK)

    def unlock(self, decided_at: float) -> None:
        def unlock() -> None:
            if clock.now() - decided_at > UNLOCK_WITHIN_S:
                raise DesktopError("The desktop was too slow to unlock. Try again, or type your password.")
            self._locker().unlock()

        self._thread.submit(self._attempt, unlock, LockState.UNLOCKED, Failure.UNLOCK)

    def before_sleep(self) -> None:
        """Comes ahead of the guard's own lock, which still follows if this fails."""
        if builtin := self.builtin:
            self._thread.submit(builtin.before_sleep)

    def allow_sleep(self, first: Callable[[], object]) -> None:
        """After whatever has been asked so far, and then `first`."""
        self._thread.submit(first)
        self._thread.submit(self._session.ready_to_sleep)

    def keep_awake(self, awake: bool) -> None:
        if awake != self._keeping_awake:
            self._keeping_awake = awake
            self._inhibitor.submit(self._awake.hold, awake)

    def close(self) -> None:
        self._thread.shutdown()
        self._inhibitor.shutdown()
        for part in (self.locker, self.idleness, self._session, self._awake):
            if part:
                part.close()

    def _locker(self) -> Locker:
        if self.locker is None:
            raise DesktopError(self.problem)
        return self.locker

    def _attach(self) -> LockState:
        if old := self.locker:
            old.close()
        try:
            locker = find_locker(*self._chosen)
        except DesktopError as error:
            self.locker, self.problem, self._state = None, str(error), LockState.UNKNOWN
            self._post(LockState.UNKNOWN)
            return LockState.UNKNOWN
        with self._reporting:
            self.locker = locker
            locker.watch(self._changed)
            self._note(locker.state())
            if self._state is LockState.LOCKED:
                self._found_locked()
            else:  # a lock that has ended unseen is no sign of the password
                self._post(LockState.UNKNOWN)
            return self._state

    def _note(self, state: LockState) -> None:
        self._state, self.problem = state, None
        if state is LockState.UNKNOWN and self.locker:
            self.problem = f"{self.locker.name} has gone or does not answer. Start it again."

    def _changed(self, state: LockState) -> None:
        with self._reporting:
            self._note(state)
            self._post(state)

    def _attempt(self, action: Callable[[], None], done: LockState, failed: Failure) -> None:
        try:
            action()
        except Exception as error:  # whatever it was, the guard must hear that it did not happen
            if not isinstance(error, UserError):
                logging.getLogger(__name__).exception("The locker failed")
            self.problem = str(error)
            self._post(failed)
            return
        # A change is reported by the locker, and may have been undone since. No change is not reported.
        with self._reporting:
            if self._state is done:
                self.problem = None
                self._post(done)
