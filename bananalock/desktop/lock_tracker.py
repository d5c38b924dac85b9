"""Merges the reports of several lockers into one ordered series of reports about the screen."""

import threading
from collections.abc import Callable

from bananalock.desktop.builtin.locker import BuiltinLocker
from bananalock.desktop.protocols import DesktopError, Locker, LockerReport

HAND_OVER_SEEN_WITHIN_S = 4.0
LOCKED_REPORTS = (LockerReport.LOCKED, LockerReport.FOUND_LOCKED)
OPEN_REPORTS = (LockerReport.UNLOCKED, LockerReport.DISMISSED)


class LockTracker:
    """The screen is locked while any locker holds it. The last one to stop decides how the lock ended.

    Lockers call in while holding their own mutex, so none of their blocking methods is called under ours.
    """

    def __init__(self, changed: Callable[[LockerReport], None]) -> None:
        self.holders: tuple[Locker, ...] = ()
        """The lockers that are locked now, with the built-in screen last."""
        self._changed = changed
        self._mutex = threading.Condition()
        self._lockers: set[Locker] = set()
        self._lost: Locker | None = None
        """The holder that was lost, until the screen is known to be locked or open."""
        self._last_report: LockerReport | None = None
        """None before `start` and after `stop`."""
        self._unlocking = self._one_unlocked = False

    def add(self, locker: Locker) -> None:
        locker.watch(lambda _: self._update(locker))
        with self._mutex:
            self._lockers.add(locker)
            self._update(locker)

    def remove(self, locker: Locker) -> bool:
        """Refuses, and returns False, while the screen is locked."""
        with self._mutex:
            if not self.holders:
                self._lockers.discard(locker)
            return not self.holders

    def start(self, *, has_locker: bool) -> None:
        """Give the first report."""
        with self._mutex:
            if self.holders:
                self._last_report = LockerReport.FOUND_LOCKED
            else:
                self._last_report = LockerReport.UNLOCKED if has_locker else LockerReport.LOST
            self._changed(self._last_report)

    def stop(self) -> None:
        with self._mutex:
            self._last_report = None

    def confirm_locked(self) -> None:
        """Report LOCKED if the current lock has only been reported as FOUND_LOCKED."""
        with self._mutex:
            if self._last_report is LockerReport.FOUND_LOCKED:
                self._report(LockerReport.LOCKED)

    def unlock(self) -> None:
        """Does nothing if the screen is known to be open. Raises DesktopError."""
        with self._mutex:
            holders, lost = self.holders, self._lost
        if lost:
            raise DesktopError(f"{lost.name} has closed or does not answer. Type your password.")
        self._unlocking = True
        try:
            for holder in holders:
                try:
                    holder.unlock()
                except DesktopError:
                    if not (self._one_unlocked and self._last_report in OPEN_REPORTS):
                        raise
                self._one_unlocked = True
        finally:
            with self._mutex:
                self._unlocking = self._one_unlocked = False

    def _update(self, locker: Locker) -> None:
        with self._mutex:
            if locker not in self._lockers:
                return
            report = locker.last_report
            if report in LOCKED_REPORTS:
                self._add_holder(locker, report)
            elif locker in self.holders:
                self._remove_holder(locker, report)
            elif locker is self._lost and report in OPEN_REPORTS:
                self._lost = None
                self._report(report)

    def _add_holder(self, locker: Locker, report: LockerReport) -> None:
        if locker in self.holders:
            return
        was_locked, self._lost = bool(self.holders), None
        if isinstance(locker, BuiltinLocker):
            self.holders = (*self.holders, locker)
        else:
            self.holders = (locker, *self.holders)
            for other in self._lockers:
                if isinstance(other, BuiltinLocker):
                    other.hand_over()  # or it would cover this locker, and ask for a second password
        self._mutex.notify_all()
        if not was_locked:
            self._report(report)

    def _remove_holder(self, locker: Locker, report: LockerReport) -> None:
        if isinstance(locker, BuiltinLocker) and locker.handed_over:
            # The screen has seen the system's lock, but our own watcher may not have yet.
            self._mutex.wait_for(lambda: len(self.holders) > 1, HAND_OVER_SEEN_WITHIN_S)
        self.holders = tuple(holder for holder in self.holders if holder is not locker)
        if self.holders:
            # Now, since the next holder's watcher may report before this one's `unlock` has returned.
            self._one_unlocked |= self._unlocking and report is LockerReport.UNLOCKED
            return
        if self._one_unlocked and locker.fault is None:
            # Two lockers can watch one process, as xss-lock and i3lock do. Unlocking the first ended both.
            report = LockerReport.UNLOCKED
        self._lost = locker if report is LockerReport.LOST else None
        self._report(report)

    def _report(self, report: LockerReport) -> None:
        if self._last_report is not None:
            self._last_report = report
            self._changed(report)
