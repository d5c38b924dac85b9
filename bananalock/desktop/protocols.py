"""What the app needs from a desktop.

Methods may block for a few seconds at most, so they are never called from the interface's thread.
Callbacks arrive on other threads and must return quickly.
"""

from collections.abc import Callable
from enum import Enum, auto
from typing import Protocol

from bananalock.errors import UserError


class DesktopError(UserError):
    """The desktop did not do what was asked, or cannot be reached."""


class LockState(Enum):
    LOCKED = auto()
    UNLOCKED = auto()
    UNKNOWN = auto()
    """The locker has gone, died or does not answer. Never evidence that a password was typed."""


class Locker(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def can_unlock(self) -> bool: ...

    def state(self) -> LockState: ...

    def lock(self, hint: str) -> None:
        """Return once the state reads back as locked, else raise DesktopError. Shows `hint` if it can."""

    def unlock(self) -> None:
        """Return once the state reads back as unlocked, with the display awake, else raise DesktopError."""

    def watch(self, changed: Callable[[LockState], None]) -> None:
        """Report every change from now on, those that we cause included."""

    def close(self) -> None:
        """Stop watching. A locked screen stays locked."""


class Idleness(Protocol):
    def seconds(self) -> float | None:
        """Time since the last key or mouse input, or None if that cannot be read. Cheap enough for 10 Hz."""

    def on_next_input(self, touched: Callable[[], None]) -> None:
        """Call `touched` once, at the next input. Replaces a request that is still waiting."""

    def close(self) -> None: ...


class SessionEvent(Enum):
    SLEEPING = auto()
    """The machine waits, for a few seconds at most, until `Session.ready_to_sleep` is called."""
    AWAKE = auto()
    INACTIVE = auto()
    """Another user's session has the screen."""
    ACTIVE = auto()


class Session(Protocol):
    def watch(self, happened: Callable[[SessionEvent], None]) -> None:
        """Report events from now on, starting with INACTIVE if that is so already."""

    def ready_to_sleep(self) -> None: ...

    def close(self) -> None: ...
