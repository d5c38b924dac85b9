"""What the app needs from a desktop.

Methods may block for a few seconds at most, so they are never called from the interface's thread.
Callbacks arrive on other threads and must return quickly.
"""

from collections.abc import Callable
from enum import Enum, StrEnum, auto
from typing import Protocol

from bananalock.errors import UserError

NO_LOCKER = (
    "No screen locker was found. Start BananaLock from your desktop session, "
    "install xsecurelock (X11) or swaylock (Wayland), or set locker and lock_command."
)


class DesktopError(UserError):
    """The desktop did not do what was asked, or cannot be reached."""


class LockState(Enum):
    LOCKED = auto()
    UNLOCKED = auto()
    UNKNOWN = auto()
    """The locker has gone, died or does not answer. Never evidence that a password was typed."""


class LockerReport(Enum):
    """A change of the lock's state, with what is known of its cause."""

    LOCKED = auto()
    """We saw the screen go from open to locked, our own lock took effect, or a lost lock is back."""
    FOUND_LOCKED = auto()
    """It was already locked when we attached or regained contact, so nobody knows for how long."""
    UNLOCKED = auto()
    """The locker that held the lock ended it in the normal way: by the password or by our own unlock."""
    DISMISSED = auto()
    """The screen is open, but input alone may have ended the lock, or it ended while we had no contact."""
    LOST = auto()
    """The locker that held the lock died, hung or cannot be reached. Never evidence of a password."""

    @property
    def state(self) -> LockState:
        if self is LockerReport.LOST:
            return LockState.UNKNOWN
        locked = self in (LockerReport.LOCKED, LockerReport.FOUND_LOCKED)
        return LockState.LOCKED if locked else LockState.UNLOCKED


class Locker(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def can_unlock(self) -> bool: ...

    @property
    def fault(self) -> str | None:
        """Why it did not answer when it was last asked, with the remedy. Never blocks."""

    @property
    def warning(self) -> str | None:
        """Why its latest lock opened without a password, with the remedy. Never blocks."""

    @property
    def last_report(self) -> LockerReport:
        """How it came to be in the state that was last read. Never blocks."""

    def state(self) -> LockState: ...

    def lock(self, hint: str) -> None:
        """Return once the state reads back as locked, else raise DesktopError. Cinnamon shows `hint`."""

    def unlock(self) -> None:
        """Return once the state reads back as unlocked, with the display awake, else raise DesktopError."""

    def watch(self, changed: Callable[[LockState], None]) -> None:
        """Report every change from now on, including those that we cause.

        `changed` runs before the next reading is taken, so it may read the properties but call no method.
        """

    def close(self) -> None:
        """Stop watching. A locked screen stays locked."""


class Idleness(Protocol):
    def seconds(self) -> float | None:
        """Time since the last key or mouse input, or None if that cannot be read. Cheap enough for 10 Hz."""

    def on_next_input(self, callback: Callable[[], None]) -> None:
        """Call `callback` once, at the next input. Replaces a request that is still waiting."""

    def close(self) -> None: ...


class Sound(StrEnum):
    SEEN = "seen"
    STEP = "step"
    """The same for every step, right or wrong, so that it gives no gesture away."""
    REFUSED = "refused"
    PASSWORD = "password"


class Announcer(Protocol):
    """Answers the person at the desktop's own lock screen. No method blocks or raises."""

    def play(self, sound: Sound) -> None: ...

    def wake_display(self) -> None:
        """Never unlocks, and never ends a locker's grace period."""

    def show(self, text: str) -> None:
        """About 25 characters in place of the last, if the locker can show any. "" removes them."""

    def close(self) -> None: ...


class Sensors(Protocol):
    """Each method may block for a moment, and never raises. What cannot be read is False or empty."""

    def screen_kept_awake(self) -> bool:
        """By another program, as during a film or a presentation."""

    def on_mains(self) -> bool:
        """There is a battery, and the computer is plugged in."""

    def networks(self) -> frozenset[str]:
        """The names of the networks that the computer is connected to."""


class SessionEvent(Enum):
    SLEEPING = auto()
    """The machine waits, for a few seconds at most, until `Session.ready_to_sleep` is called."""
    AWAKE = auto()
    INACTIVE = auto()
    """Another user's session has the screen."""
    ACTIVE = auto()


class Session(Protocol):
    def watch(self, on_event: Callable[[SessionEvent], None]) -> None:
        """Report events from now on, starting with INACTIVE if that is so already."""

    def ready_to_sleep(self) -> None: ...

    def close(self) -> None: ...
