"""The system's part in the control channel: an address, a claim on it, and the user at the other end."""

import os
import socket
import struct
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bananalock.errors import UserError
from bananalock.home import APP_NAME, Home


class AlreadyRunning(UserError):
    """Another instance holds this home."""


if sys.platform == "win32":
    UNSUPPORTED = "BananaLock cannot yet run in the background on Windows."

    @contextmanager
    def listening(home: Home) -> Iterator[socket.socket]:
        raise UserError(UNSUPPORTED)

    @contextmanager
    def connected(home: Home, timeout: float) -> Iterator[socket.socket]:
        raise FileNotFoundError(UNSUPPORTED)

    def is_own_user(connection: socket.socket) -> bool:
        return False

else:
    import fcntl

    SOCKET_NAME = ".control.socket"
    LOCK_NAME = ".control.lock"
    DARWIN_SOL_LOCAL = 0
    DARWIN_LOCAL_PEERCRED = 1
    DARWIN_XUCRED = struct.Struct("4xI68x")
    LINUX_UCRED = struct.Struct("4xI4x")

    @contextmanager
    def listening(home: Home) -> Iterator[socket.socket]:
        """Hold the home. The lock decides who does, so a socket found under it is a dead instance's."""
        home.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        with _descriptor(home.data / LOCK_NAME, os.O_RDWR | os.O_CREAT) as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise AlreadyRunning("BananaLock is already running. `bananalock quit` ends it.") from None
            with _address(home) as address, socket.socket(socket.AF_UNIX) as listener:
                address.unlink(missing_ok=True)
                listener.bind(str(address))
                try:
                    address.chmod(0o600)
                    listener.listen()
                    yield listener
                finally:
                    address.unlink(missing_ok=True)

    @contextmanager
    def connected(home: Home, timeout: float) -> Iterator[socket.socket]:
        with _address(home) as address, socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(timeout)
            connection.connect(str(address))
            yield connection

    def is_own_user(connection: socket.socket) -> bool:
        if sys.platform == "linux":
            level, option, layout = socket.SOL_SOCKET, socket.SO_PEERCRED, LINUX_UCRED
        else:
            level, option, layout = DARWIN_SOL_LOCAL, DARWIN_LOCAL_PEERCRED, DARWIN_XUCRED
        uid: int = layout.unpack(connection.getsockopt(level, option, layout.size))[0]
        return uid == os.geteuid()

    @contextmanager
    def _address(home: Home) -> Iterator[Path]:
        """A socket's path may be only about 100 bytes long, however deep the home is."""
        if sys.platform == "linux":
            with _descriptor(home.data, os.O_PATH | os.O_DIRECTORY) as folder:
                yield Path(f"/proc/self/fd/{folder}/{SOCKET_NAME}")
        else:  # macOS gives each user a private temporary folder
            yield Path(tempfile.gettempdir(), f"{APP_NAME}-{zlib.crc32(bytes(home.data)):08x}{SOCKET_NAME}")

    @contextmanager
    def _descriptor(path: Path, flags: int) -> Iterator[int]:
        descriptor = os.open(path, flags, 0o600)
        try:
            yield descriptor
        finally:
            os.close(descriptor)
