"""Does to the desktop what the guard decides, on a thread of its own since a locker may take seconds."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from bananalock import clock
from bananalock.desktop.awake import KeepAwake
from bananalock.desktop.detect import find_idleness, find_locker, find_session
from bananalock.desktop.protocols import DesktopError, Locker, LockState
from bananalock.errors import UserError
from bananalock.guard.events import Event, Failure
from bananalock.settings.schema import Settings

UNLOCK_WITHIN_S = 1.0
"""An unlock that had to wait longer than this for its turn is dropped."""


class Hands:
    def __init__(self, post: Callable[[Event], None]) -> None:
        """Outcomes, and whatever else happens on the desktop, go to `post`."""
        self.locker: Locker | None = None
        self.problem: str | None = None
        self.idleness = find_idleness()
        self._post = post
        self._chosen: tuple[str, tuple[str, ...], tuple[str, ...]] = ("auto", (), ())
        self._session = find_session()
        self._session.watch(post)
        self._awake = KeepAwake()
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="desktop")

    def find_locker(self, settings: Settings) -> LockState:
        """Blocks. Changes are posted from then on."""
        self._chosen = (settings.locker, settings.lock_command, settings.unlock_command)
        return self._attach()

    def follow(self, settings: Settings) -> None:
        """Take up a locker that was missing, or that the settings now name."""
        chosen = (settings.locker, settings.lock_command, settings.unlock_command)
        if chosen != self._chosen or self.locker is None:
            self._chosen = chosen
            self._thread.submit(
                lambda: self._post(LockState.LOCKED if self._attach() is LockState.LOCKED else None)
            )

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

    def allow_sleep(self, first: Callable[[], object]) -> None:
        """After whatever has been asked so far, and then `first`."""
        self._thread.submit(first)
        self._thread.submit(self._session.ready_to_sleep)

    def keep_awake(self, awake: bool) -> None:
        self._awake.hold(awake)

    def close(self) -> None:
        self._thread.shutdown()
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
            self.locker, self.problem = None, str(error)
            return LockState.UNKNOWN
        locker.watch(self._post)
        self.locker, self.problem = locker, None
        return locker.state()

    def _attempt(self, action: Callable[[], None], done: LockState, failed: Failure) -> None:
        try:
            action()
        except Exception as error:  # whatever it was, the guard must hear that it did not happen
            if not isinstance(error, UserError):
                logging.getLogger(__name__).exception("The locker failed")
            self.problem = str(error)
            self._post(failed)
        else:
            self.problem = None
            self._post(done)
