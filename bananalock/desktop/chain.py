"""Several lockers as one: if the preferred locker fails or dies, the next one that works is used."""

import logging
import math
from collections.abc import Callable, Iterable, Iterator, Sequence

from bananalock.clock import now
from bananalock.desktop import detect
from bananalock.desktop.builtin.locker import BuiltinLocker
from bananalock.desktop.lock_tracker import LockTracker
from bananalock.desktop.protocols import NO_LOCKER, DesktopError, Locker, LockerReport

SEARCH_EVERY_S = 10.0
"""A search reads the whole process table, so it is not repeated at every refresh."""
BUILTIN = "builtin"

log = logging.getLogger(__name__)


class LockerChain:
    """Call the methods from one thread. The properties never block, and may be read from any thread.

    `changed` is called on any thread, one call at a time. It must return quickly and call no method.
    So must `wrong_password`, which only the built-in screen can report.
    """

    def __init__(
        self,
        choice: str,
        lock_command: Sequence[str],
        unlock_command: Sequence[str],
        changed: Callable[[LockerReport], None],
        wrong_password: Callable[[], None] = lambda: None,
    ) -> None:
        """Calls `changed` with the first report before it returns."""
        self._wrong_password = wrong_password
        self._commands = lock_command, unlock_command
        self._tracker = LockTracker(changed)
        self._preferred = choice
        self._choice_is_final = choice != "auto"
        self._available: list[str] = []
        self._searched_at = -math.inf
        self._attached: dict[str, Locker] = {}
        """Replaced and never changed in place, because other threads iterate over it."""
        self._errors: dict[str, str] = {}
        """Why a locker could not be attached, or failed its last lock."""
        self._search()
        # An earlier run may have left any of them locked.
        for name in self._ranking():
            if not self._tracker.holders:
                self._attach(name)
        self._attach_second()
        self._tracker.start(has_locker=self.ready)
        self._close_unused()

    @property
    def ready(self) -> bool:
        """Whether some locker is attached and answers."""
        return self._in_use() is not None

    @property
    def healthy(self) -> bool:
        """Whether the preferred locker is attached and answers."""
        return self._working(self._preferred) is not None

    @property
    def can_unlock(self) -> bool:
        lockers = self._tracker.holders or (self._in_use(),)
        return all(locker is not None and locker.can_unlock for locker in lockers)

    @property
    def builtin(self) -> BuiltinLocker | None:
        """The built-in screen, if it holds the lock or would be the first to be asked."""
        return locker if isinstance(locker := self._in_use(), BuiltinLocker) else None

    @property
    def problem(self) -> str | None:
        """What is wrong with the preferred locker. A failed lock is remembered until it next locks."""
        preferred, in_use = self._attached.get(self._preferred), self._in_use()
        problem = self._preferred_error()
        if problem and in_use not in (None, preferred):
            return f"{problem} {in_use.name} is used for now."
        return problem or (in_use.warning if in_use else None)

    def lock(self, hint: str) -> None:
        """Return once the screen is locked. Raises DesktopError if every locker failed."""
        if not self._lock_with_any(self._lock_order(), hint):
            reason = self._preferred_error() or NO_LOCKER
            raise DesktopError(
                f"{reason} No other screen locker worked either." if self._ranking()[1:] else reason
            )

    def unlock(self) -> None:
        """Unlock every locker that holds the lock. Raises DesktopError."""
        self._tracker.unlock()

    def refresh(self) -> None:
        """Attach a fallback if one is needed, and close the others. Does nothing while locked."""
        if self._tracker.holders:
            return
        if (preferred := self._attach(self._preferred)) and detect.is_daemon(self._preferred):
            preferred.state()  # no signal announces a hang
        if not self.ready or (self._wants_search() and now() - self._searched_at >= SEARCH_EVERY_S):
            self._search()
        self._attach_second()
        self._close_unused()

    def before_sleep(self) -> None:
        """Where the built-in screen is only temporary, put the system's lock in its place. Never raises."""
        if (builtin := self.builtin) and builtin.is_temporary:
            builtin.before_sleep()
            for name in self._ranking():
                if name != BUILTIN and self._try_lock(name, ""):
                    return

    def close(self) -> None:
        """A locked screen stays locked."""
        self._tracker.stop()
        attached, self._attached = self._attached, {}
        for locker in attached.values():
            locker.close()

    # Choosing

    def _ranking(self) -> list[str]:
        return list(dict.fromkeys([self._preferred, *self._available]))

    def _working(self, name: str) -> Locker | None:
        locker = self._attached.get(name)
        return locker if locker and locker.fault is None else None

    def _in_use(self) -> Locker | None:
        working = map(self._working, [*self._ranking(), *self._attached])
        return next(filter(None, [*self._tracker.holders, *working]), None)

    def _preferred_error(self) -> str | None:
        preferred = self._attached.get(self._preferred)
        return (preferred and preferred.fault) or self._errors.get(self._preferred)

    def _wants_search(self) -> bool:
        # The built-in screen hands over to the system's locker, so that one has to be known too.
        return not (self._choice_is_final and self.healthy) or self._preferred == BUILTIN

    def _search(self) -> None:
        self._available, self._searched_at = detect.available_lockers(), now()
        if self._available and not self._choice_is_final:
            best = self._available[0]
            if self._preferred in ("auto", BUILTIN) or detect.is_daemon(best):
                self._preferred = best

    # Attaching

    def _attach(self, name: str) -> Locker | None:
        """The locker, if it answers. One that does not stays attached, and is noticed when it recovers."""
        if name not in self._attached:
            try:
                locker = detect.open_locker(name, *self._commands)
            except (DesktopError, OSError) as error:
                self._errors[name] = str(error)
                return None
            if isinstance(locker, BuiltinLocker):
                locker.on_wrong_password = self._wrong_password
            self._tracker.add(locker)
            self._errors.pop(name, None)
            self._attached = self._attached | {name: locker}
        working = self._working(name)
        if working and name == self._preferred and detect.is_daemon(name):
            self._choice_is_final = True
        return working

    def _attach_second(self) -> None:
        """Attach the next locker that answers, if the preferred one does not or may hand over to it."""
        if self._attach(self._preferred) is None or self._preferred == BUILTIN:
            for name in self._ranking()[1:]:
                if self._attach(name):
                    return

    def _close_unused(self) -> None:
        working = [name for name in self._ranking() if self._working(name)]
        needed = {self._preferred, *working[: 2 if self._preferred == BUILTIN else 1]}
        for name, locker in self._attached.items():
            # A silent locker may be locked, and one whose lock failed may still be trying.
            if (
                name not in needed
                and not locker.fault
                and name not in self._errors
                and self._tracker.remove(locker)
            ):
                self._attached = {key: value for key, value in self._attached.items() if key != name}
                locker.close()

    # Locking

    def _lock_order(self) -> Iterator[str]:
        """Lazy, so that a preferred locker that works is not kept waiting by a search."""
        yield from self._holder_names()
        if self._choice_is_final and self._preferred != BUILTIN:
            yield self._preferred
        self._search()
        self._attach_second()
        yield from self._holder_names()
        yield from self._ranking()

    def _holder_names(self) -> list[str]:
        names = {locker: name for name, locker in self._attached.items()}
        return [names[holder] for holder in self._tracker.holders]

    def _lock_with_any(self, names: Iterable[str], hint: str) -> bool:
        tried = set()
        for name in names:
            if name not in tried:
                tried.add(name)
                # An earlier locker may have recovered, or locked late, while this one was failing.
                if self._try_lock(name, hint) or self._tracker.holders:
                    self._tracker.confirm_locked()
                    return True
        return False

    def _try_lock(self, name: str, hint: str) -> bool:
        if (locker := self._attach(name)) is None:
            return False
        try:
            locker.lock(hint)
        except (DesktopError, OSError) as error:
            log.warning("%s could not lock: %s", locker.name, error)
            if locker.fault is None:
                self._errors[name] = str(error)
            return False
        self._errors.pop(name, None)
        return True
