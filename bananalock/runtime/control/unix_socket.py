"""The system's part in the control channel: an address, a claim on it, and the user at the other end."""

import errno
import os
import socket
import struct
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from bananalock.home import APP_NAME, Home

__all__ = ["connected", "is_own_user", "listening"]

if sys.platform == "win32":
    from bananalock.runtime.control.loopback import connected, is_own_user, listening
else:
    import fcntl

    SOCKET_NAME = ".control.socket"
    LOCK_NAME = ".control.lock"
    UNWRITABLE = (errno.EROFS, errno.EACCES, errno.EPERM, errno.ENOSPC, errno.EDQUOT)
    DARWIN_SOL_LOCAL = 0
    DARWIN_LOCAL_PEERCRED = 1
    DARWIN_XUCRED = struct.Struct("4xI68x")
    LINUX_UCRED = struct.Struct("4xI4x")

    @contextmanager
    def listening(home: Home) -> Iterator[socket.socket]:
        """Hold the home, or raise BlockingIOError."""
        with ExitStack() as stack:
            try:
                listener = stack.enter_context(_listening_in(home.data))
            except OSError as error:
                if error.errno not in UNWRITABLE or not (folder := _runtime_folder(home)):
                    raise
                listener = stack.enter_context(_listening_in(folder))
            yield listener

    @contextmanager
    def connected(home: Home, timeout: float) -> Iterator[socket.socket]:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(timeout)
            try:
                _connect(connection, home.data)
            except (FileNotFoundError, ConnectionRefusedError):
                if not (folder := _runtime_folder(home)):
                    raise
                _connect(connection, folder)
            yield connection

    def is_own_user(connection: socket.socket, home: Home) -> bool:
        if sys.platform == "linux":
            level, option, layout = socket.SOL_SOCKET, socket.SO_PEERCRED, LINUX_UCRED
        else:
            level, option, layout = DARWIN_SOL_LOCAL, DARWIN_LOCAL_PEERCRED, DARWIN_XUCRED
        uid: int = layout.unpack(connection.getsockopt(level, option, layout.size))[0]
        return uid == os.geteuid()

    def _runtime_folder(home: Home) -> Path | None:
        """Stands in for a home that cannot be written. Both kinds of folder are private to the user."""
        base = os.environ.get("XDG_RUNTIME_DIR") if sys.platform == "linux" else tempfile.gettempdir()
        return Path(base, f"{APP_NAME}-{zlib.crc32(bytes(home.data)):08x}") if base else None

    @contextmanager
    def _listening_in(folder: Path) -> Iterator[socket.socket]:
        """A socket that is found under the lock is a dead instance's."""
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with _descriptor(folder / LOCK_NAME, os.O_RDWR | os.O_CREAT) as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            with _address(folder) as address, socket.socket(socket.AF_UNIX) as listener:
                address.unlink(missing_ok=True)
                listener.bind(str(address))
                try:
                    address.chmod(0o600)
                    listener.listen()
                    yield listener
                finally:
                    with suppress(OSError):  # the folder has become read-only
                        address.unlink(missing_ok=True)

    def _connect(connection: socket.socket, folder: Path) -> None:
        with _address(folder) as address:
            connection.connect(str(address))

    @contextmanager
    def _address(folder: Path) -> Iterator[Path]:
        """A socket's path may be only about 100 bytes long, however deep the folder is."""
        if sys.platform == "linux":
            with _descriptor(folder, os.O_PATH | os.O_DIRECTORY) as descriptor:
                yield Path(f"/proc/self/fd/{descriptor}/{SOCKET_NAME}")
        else:  # macOS gives each user a private temporary folder
            yield Path(tempfile.gettempdir(), f"{APP_NAME}-{zlib.crc32(bytes(folder)):08x}{SOCKET_NAME}")

    @contextmanager
    def _descriptor(path: Path, flags: int) -> Iterator[int]:
        descriptor = os.open(path, flags, 0o600)
        try:
            yield descriptor
        finally:
            os.close(descriptor)
