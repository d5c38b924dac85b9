"""Do-nothing implementations, for a desktop that reports no input or no session events."""

from collections.abc import Callable

from bananalock.desktop.protocols import SessionEvent


class NoIdleness:
    def seconds(self) -> float | None:
        return None

    def on_next_input(self, callback: Callable[[], None]) -> None:
        pass

    def close(self) -> None:
        pass


class NoSession:
    def watch(self, on_event: Callable[[SessionEvent], None]) -> None:
        pass

    def ready_to_sleep(self) -> None:
        pass

    def close(self) -> None:
        pass
