"""Stand-ins for what a desktop does not offer."""

from collections.abc import Callable

from bananalock.desktop.protocols import SessionEvent


class NoIdleness:
    def seconds(self) -> float | None:
        return None

    def on_next_input(self, touched: Callable[[], None]) -> None:
        pass

    def close(self) -> None:
        pass


class NoSession:
    def watch(self, happened: Callable[[SessionEvent], None]) -> None:
        pass

    def ready_to_sleep(self) -> None:
        pass

    def close(self) -> None:
        pass
