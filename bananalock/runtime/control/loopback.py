"""The control channel on Windows, where Python has no Unix sockets: a loopback port and a secret.

Any local user can open the port. Nothing is read or said until each end has shown that it knows the secret,
which is new at every start and lies in the user's own profile, wherever the home is.
"""

import hashlib
import hmac
import os
import secrets
import socket
import struct
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from bananalock.home import Home, write_private

assert sys.platform == "win32"

LOOPBACK = "127.0.0.1"
TOKEN_BYTES = 32
"""Of the secret, of a challenge and of its answer."""
ADDRESS = struct.Struct(f"!H{TOKEN_BYTES}s")
CLAIM_WAIT_S = 0.3
"""A command holds the lock for a moment, to see whether anyone else does."""
PROOF_WAIT_S = 5.0


@contextmanager
def listening(home: Home) -> Iterator[socket.socket]:
    """Hold the home. Raises BlockingIOError if another instance does."""
    path = _address_path(home)
    path.parent.mkdir(parents=True, exist_ok=True)
    with _claim(home, CLAIM_WAIT_S), socket.socket() as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_EXCLUSIVEADDRUSE, 1)
        listener.bind((LOOPBACK, 0))
        listener.listen()
        write_private(path, ADDRESS.pack(listener.getsockname()[1], secrets.token_bytes(TOKEN_BYTES)))
        try:
            yield listener
        finally:
            with suppress(OSError):  # a command has it open
                path.unlink()


@contextmanager
def connected(home: Home, timeout: float) -> Iterator[socket.socket]:
    port, _ = _address(home)
    with suppress(BlockingIOError), _claim(home, 0.0):
        raise ConnectionRefusedError  # the address is a dead instance's, and the port may be anyone's now
    with socket.create_connection((LOOPBACK, port), timeout) as connection:
        yield connection


def is_own_user(connection: socket.socket, home: Home) -> bool:
    """Both ends must call this before anything else."""
    _, secret = _address(home)
    here, there = connection.getsockname(), connection.getpeername()

    def answer(challenge: bytes, sender: object, receiver: object) -> bytes:
        # With the direction in it, an answer can neither be sent back nor passed on to another connection.
        return hmac.digest(secret, challenge + repr((sender, receiver)).encode(), "sha256")

    if not connection.gettimeout():
        connection.settimeout(PROOF_WAIT_S)
    ours = secrets.token_bytes(TOKEN_BYTES)
    theirs = _swap(connection, ours)
    return hmac.compare_digest(_swap(connection, answer(theirs, here, there)), answer(ours, there, here))


def _swap(connection: socket.socket, token: bytes) -> bytes:
    connection.sendall(token)
    received = b""
    while len(received) < TOKEN_BYTES:
        if not (part := connection.recv(TOKEN_BYTES - len(received))):
            raise EOFError
        received += part
    return received


def _address_path(home: Home) -> Path:
    name = hashlib.sha256(os.fsencode(os.path.normcase(home.data))).hexdigest()[:16]
    return Home.at(None).data / f".control-{name}"


def _address(home: Home) -> tuple[int, bytes]:
    content = _address_path(home).read_bytes()
    if len(content) != ADDRESS.size:
        raise ConnectionRefusedError
    port, secret = ADDRESS.unpack(content)
    return port, secret


@contextmanager
def _claim(home: Home, wait_s: float) -> Iterator[None]:
    import filelock  # slow to import, and not needed when no app has run

    lock = filelock.FileLock(_address_path(home).with_suffix(".lock"), mode=0o600, thread_local=False)
    with ExitStack() as stack:
        try:
            stack.enter_context(lock.acquire(timeout=wait_s))
        except filelock.Timeout:
            raise BlockingIOError from None
        yield
