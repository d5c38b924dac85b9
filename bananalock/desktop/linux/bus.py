"""D-Bus with a deadline on everything, and DesktopError for every failure."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum
from typing import Any, Self

from jeepney import (
    AuthenticationError,
    DBusAddress,
    DBusErrorResponse,
    HeaderFields,
    MatchRule,
    Message,
    MessageFlag,
    Properties,
    message_bus,
    new_method_call,
)
from jeepney.bus import get_bus
from jeepney.io.blocking import DBusConnection, prep_socket
from jeepney.wrappers import unwrap_msg

from bananalock.desktop.background import Wait
from bananalock.desktop.protocols import DesktopError

REPLY_TIMEOUT_S = 2.0
GREETING_TIMEOUT_S = 0.3


class NoAnswer(DesktopError):
    """The peer exists but did not reply in time, so its state is unknown."""


class BusKind(Enum):
    SESSION = "session"
    SYSTEM = "system"


class _Connection(DBusConnection):  # type: ignore[misc]
    def __init__(self, address: str, descriptors: bool) -> None:
        socket = prep_socket(address, descriptors, REPLY_TIMEOUT_S)
        socket.settimeout(REPLY_TIMEOUT_S)
        try:
            super().__init__(socket, descriptors)
        except BaseException:
            socket.close()
            raise

    def send_and_get_reply(self, message: Message, *, timeout: float | None = None) -> Message:
        """jeepney's own Hello call passes no timeout."""
        return super().send_and_get_reply(message, timeout=timeout or REPLY_TIMEOUT_S)


@contextmanager
def _errors_from(peer: str) -> Iterator[None]:
    try:
        yield
    except TimeoutError as error:
        raise NoAnswer(f"{peer} does not answer. Restart it, or log out and in again.") from error
    except (OSError, AuthenticationError, DBusErrorResponse) as error:
        raise DesktopError(f"Cannot use {peer} ({error}). Check that it is running.") from error


def address_of(service: str) -> DBusAddress:
    """For a service whose object and interface are named after it."""
    return DBusAddress("/" + service.replace(".", "/"), service, service)


def session_bus_hangs() -> bool:
    """A quick guess, for choices where a mistake costs little."""
    try:
        prep_socket(get_bus(BusKind.SESSION.name), False, GREETING_TIMEOUT_S).close()
    except (KeyError, ValueError, RuntimeError, OSError, AuthenticationError) as error:
        return isinstance(error, TimeoutError)
    return False


class Bus:
    """One connection, for one thread. Opening one takes under a millisecond, so most are short-lived."""

    def __init__(self, kind: BusKind) -> None:
        self._name = f"the {kind.value} bus"
        try:
            address = get_bus(kind.name)
        except (KeyError, ValueError, RuntimeError) as error:
            raise DesktopError(
                f"Cannot find {self._name} (D-Bus). Start BananaLock from your desktop session."
            ) from error
        with _errors_from(self._name):
            self._connection = _Connection(address, descriptors=kind is BusKind.SYSTEM)
        self._signals: deque[Message] = deque()
        self._connection.filter(MatchRule(type="signal"), queue=self._signals)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def call(
        self, to: DBusAddress, method: str, signature: str = "", *body: object, start: bool = False
    ) -> Any:
        """The first value of the reply, if it has any. Only `start` lets the bus launch the service."""
        return self._request(new_method_call(to, method, signature or None, body), start)

    def send(self, to: DBusAddress, method: str, signature: str = "", *body: object) -> None:
        """Call a method that may never reply, launching the service if need be."""
        with _errors_from(self._name):
            self._connection.send(new_method_call(to, method, signature or None, body))
        self.identity()  # once the bus has answered this, it has passed the call on

    def properties(self, of: DBusAddress) -> dict[str, Any]:
        return {name: value for name, (_, value) in self._request(Properties(of).get_all()).items()}

    def identity(self) -> str:
        """Differs after a restart of the bus, when unique names are handed out afresh."""
        return str(self._request(message_bus.GetId()))

    def names(self) -> list[str]:
        return list(self._request(message_bus.ListNames()))

    def owner(self, name: str) -> str | None:
        if not self._request(message_bus.NameHasOwner(name)):
            return None
        return str(self._request(message_bus.GetNameOwner(name)))

    def subscribe(self, to: DBusAddress, member: str) -> None:
        rule = MatchRule(type="signal", sender=to.bus_name, path=to.object_path, member=member)
        self._request(message_bus.AddMatch(rule))

    def subscribe_to_owner(self, name: str) -> None:
        rule = MatchRule(type="signal", sender=message_bus.bus_name, member="NameOwnerChanged")
        rule.add_arg_condition(0, name)
        self._request(message_bus.AddMatch(rule))

    def signals(self) -> list[tuple[str, tuple[Any, ...]]]:
        """The name and values of each signal that has come so far. Does not wait."""
        with _errors_from(self._name):
            try:
                while True:
                    self._connection.recv_messages(timeout=0)
            except TimeoutError:
                pass
        fresh = [(signal.header.fields[HeaderFields.member], signal.body) for signal in self._signals]
        self._signals.clear()
        return [(name, values) for name, values in fresh if name != "NameAcquired"]

    def next_signals(self, wait: Wait) -> list[tuple[str, tuple[Any, ...]]]:
        while not (signals := self.signals()):
            wait(self)
        return signals

    def fileno(self) -> int:
        return int(self._connection.sock.fileno())

    def _request(self, message: Message, start: bool = False) -> Any:
        if not start:
            message.header.flags |= MessageFlag.no_auto_start
        with _errors_from(message.header.fields[HeaderFields.destination]):
            return next(iter(unwrap_msg(self._connection.send_and_get_reply(message))), None)
