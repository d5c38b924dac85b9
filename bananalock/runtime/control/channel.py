"""How commands talk to the running app: lines of JSON, between processes of one user."""

import json
import logging
import select
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from bananalock.errors import Refused, UserError
from bananalock.home import Home
from bananalock.runtime.control.unix_socket import connected, is_own_user, listening

__all__ = ["FEED", "AlreadyRunning", "NotRunning", "Server", "request", "show_window", "subscribe"]

Message = dict[str, Any]
Feed = Callable[[Callable[[Message], None]], Callable[[], None]]
"""Takes a function that sends a message and never blocks. Returns the way to stop calling it."""

FEED = "feed"
"""A handler that returns a `Feed` under this key answers many times, until either end hangs up."""
MAX_MESSAGE_BYTES = 1024 * 1024
CLIENT_WAIT_S = 5.0
"""For a client to finish its request, and to take the reply. The handler may take as long as it needs."""
LAST_REPLIES_WAIT_S = 1.0
ACCEPT_RETRY_S = 0.1


class AlreadyRunning(UserError):
    """Another instance holds this home."""


class NotRunning(UserError):
    """No app holds this home."""


class _HungUp(Exception):
    """The app closed the connection, or sent half a line."""


class Server:
    def __init__(self, home: Home, handle: Callable[[Message], Message]) -> None:
        """Answer requests until closed, calling `handle` on a new thread for each. Raises AlreadyRunning."""
        self._home = home
        self._handle = handle
        self._answering: list[threading.Thread] = []
        self._resources = ExitStack()
        try:
            self._listener = self._resources.enter_context(listening(home))
        except BlockingIOError:
            raise AlreadyRunning(
                "BananaLock is already running. To stop it, run `bananalock quit`."
            ) from None
        except OSError as error:
            raise UserError(f"Cannot listen for commands in {home.data}: {error.strerror}.") from error
        self._listener.setblocking(False)
        self._stop, self._stopped = map(self._resources.enter_context, socket.socketpair())
        self._accepting = threading.Thread(target=self._accept, name="channel", daemon=True)
        self._accepting.start()

    def close(self) -> None:
        """Give up the home. Replies under way, such as the one to `quit`, get a moment to go out."""
        self._stop.close()
        self._accepting.join()
        self._resources.close()
        deadline = time.monotonic() + LAST_REPLIES_WAIT_S
        for thread in self._answering:
            if thread is not threading.current_thread():
                thread.join(max(0.0, deadline - time.monotonic()))

    def _accept(self) -> None:
        while self._stopped not in select.select([self._listener, self._stopped], [], [])[0]:
            try:
                connection, _ = self._listener.accept()
            except OSError:  # the client gave up, or descriptors ran out
                time.sleep(ACCEPT_RETRY_S)
                continue
            thread = threading.Thread(target=self._answer, args=(connection,), name="request", daemon=True)
            self._answering = [*filter(threading.Thread.is_alive, self._answering), thread]
            thread.start()

    def _answer(self, connection: socket.socket) -> None:
        with connection, suppress(OSError, EOFError, ValueError):
            if is_own_user(connection, self._home):
                reply = self._reply(_receive(connection, time.monotonic() + CLIENT_WAIT_S))
                if isinstance(reply, bytes):
                    connection.settimeout(CLIENT_WAIT_S)
                    connection.sendall(reply)
                else:
                    self._feed(connection, reply)

    def _feed(self, connection: socket.socket, feed: Feed) -> None:
        def send(message: Message) -> None:
            try:
                connection.sendall(_encode({"reply": message}))
            except OSError:  # the client has gone, or has stopped reading
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)

        connection.setblocking(False)
        stop = feed(send)
        try:
            select.select([connection, self._stopped], [], [])
        finally:
            stop()

    def _reply(self, message: Message) -> bytes | Feed:
        try:
            reply = self._handle(message)
            return reply.get(FEED) or _encode({"reply": reply})
        except UserError as error:
            return _encode({"error": str(error), "refused": isinstance(error, Refused)})
        except Exception as error:
            logging.getLogger(__name__).exception("A request failed")
            return _encode({"error": f"The app had an internal error: {error!r}.", "refused": False})


def request(home: Home, message: Message, timeout: float) -> Message:
    """The running app's reply. Raises NotRunning, or the Refused or UserError that the app raised."""
    deadline = time.monotonic() + timeout
    try:
        with _sent(home, message, timeout) as connection:
            return _unwrapped(_receive(connection, deadline))
    except _HungUp as error:
        raise UserError(
            "BananaLock closed the connection without answering. Check that it is still running."
        ) from error


def subscribe(home: Home, message: Message, timeout: float) -> Iterator[Message]:
    """Each reply of a `Feed`, until the app ends. `timeout` is for connecting. Raises as `request` does."""
    with suppress(_HungUp), _sent(home, message, timeout) as connection:
        connection.settimeout(None)
        with connection.makefile("rb") as lines:
            while line := lines.readline(MAX_MESSAGE_BYTES):
                yield _unwrapped(json.loads(line))


@contextmanager
def _sent(home: Home, message: Message, timeout: float) -> Iterator[socket.socket]:
    line = _encode(message)
    try:
        with connected(home, timeout) as connection:
            if not is_own_user(connection, home):
                raise UserError(f"The BananaLock running in {home.data} belongs to another user.")
            connection.sendall(line)
            yield connection
    except (FileNotFoundError, NotADirectoryError, ConnectionRefusedError) as error:
        raise NotRunning("BananaLock is not running. Start it with `bananalock`.") from error
    except TimeoutError as error:
        raise UserError(f"BananaLock did not answer within {timeout:g} seconds. Try again.") from error
    except (EOFError, ConnectionError, ValueError) as error:
        raise _HungUp from error
    except OSError as error:
        raise UserError(f"Cannot reach BananaLock in {home.data}: {error.strerror}.") from error


def _unwrapped(answer: Message) -> Message:
    if "error" in answer:
        raise (Refused if answer["refused"] else UserError)(answer["error"])
    reply: Message = answer["reply"]
    return reply


def show_window(home: Home) -> None:
    """What a second start does. Raises NotRunning."""
    request(home, {"command": "show"}, CLIENT_WAIT_S)


def _encode(message: Message) -> bytes:
    line = json.dumps(message).encode() + b"\n"
    if len(line) > MAX_MESSAGE_BYTES:
        raise UserError(f"A message to or from the app is over the limit of {MAX_MESSAGE_BYTES:,} bytes.")
    return line


def _receive(connection: socket.socket, deadline: float) -> Message:
    line = bytearray()
    while not line.endswith(b"\n"):
        if (remaining := deadline - time.monotonic()) <= 0:
            raise TimeoutError
        connection.settimeout(remaining)
        # At the limit this asks for nothing and gets nothing, which ends the exchange.
        if not (part := connection.recv(MAX_MESSAGE_BYTES - len(line))):
            raise EOFError
        line += part
    with suppress(RecursionError):
        if isinstance(message := json.loads(line), dict):
            return message
    raise ValueError("a message is a JSON object")
