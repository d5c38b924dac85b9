"""Calls to the desktop's keyring that never hang, and prompt only in `ask_to_unlock_keyring`.

The backend is named here rather than chosen by `keyring`, which may pick a plain-text one or one that stores
nothing.
"""

import sys
from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING, TypeVar

from bananalock import clock
from bananalock.errors import UserError
from bananalock.home import APP_NAME

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

ANSWER_WAIT_S = 5.0
PROMPT_WAIT_S = 120.0

T = TypeVar("T")


class NoKeyring(UserError):
    """This desktop has no keyring."""

    def __init__(self, remedy: str = "") -> None:
        remedy = remedy or (
            "Start one, such as GNOME Keyring, or keep the key in a file with `--set key_storage=file`."
        )
        super().__init__(f"There is no system keyring for the key that encrypts the face data. {remedy}")


class KeyringLocked(UserError):
    """There is a keyring, but it cannot be used just now."""


def check_open() -> None:
    _call(lambda keyring: None)


def get(name: str) -> str | None:
    return _call(lambda keyring: keyring.get_password(APP_NAME, name))


def put(name: str, secret: str) -> None:
    _call(lambda keyring: keyring.set_password(APP_NAME, name, secret))


def delete(name: str) -> None:
    if get(name) is not None:
        _call(lambda keyring: keyring.delete_password(APP_NAME, name))


def ask_to_unlock_keyring() -> bool:
    """Have the desktop ask for the keyring's password, and wait. Returns whether the keyring is now open."""
    try:
        _with_timeout(PROMPT_WAIT_S, _prompt)
        check_open()
    except (NoKeyring, KeyringLocked):
        return False
    return True


def _call(operation: Callable[["KeyringBackend"], T]) -> T:
    def checked() -> T:
        if sys.platform == "linux":
            _check_secret_service()
        return operation(_backend())

    return _with_timeout(ANSWER_WAIT_S, checked)


def _with_timeout(seconds: float, work: Callable[[], T]) -> T:
    """No keyring call takes a timeout of its own."""
    try:
        return clock.within(seconds, work)
    except UserError:
        raise
    except TimeoutError as error:
        raise KeyringLocked(
            "The system keyring does not answer. Unlock or restart it, then try again."
        ) from error
    except Exception as error:  # each platform's library has errors of its own
        raise KeyringLocked(
            f"The system keyring gave an error: {error}. Unlock it, then try again."
        ) from error


def _backend() -> "KeyringBackend":
    from keyring.core import load_keyring

    names = {"win32": "Windows.WinVaultKeyring", "darwin": "macOS.Keyring"}
    try:
        keyring = load_keyring(f"keyring.backends.{names.get(sys.platform, 'SecretService.Keyring')}")
    except (RuntimeError, OSError) as error:
        raise NoKeyring from error
    if sys.platform == "win32":  # by default the key would roam to a domain's other machines
        keyring.persist = "local machine"  # type: ignore[attr-defined]
    return keyring


if sys.platform == "linux":

    def _check_secret_service() -> None:
        """`keyring` would prompt to unlock a locked collection, and to create a missing one."""
        import secretstorage

        try:
            with closing(secretstorage.dbus_init()) as bus:
                if not secretstorage.check_service_availability(bus):
                    raise NoKeyring
                locked = secretstorage.Collection(bus).is_locked()
        except TimeoutError:
            raise
        except (secretstorage.SecretStorageException, OSError, RuntimeError) as error:
            raise NoKeyring from error
        if locked:
            raise KeyringLocked("The system keyring is locked. Unlock it, then try again.")

    def _prompt() -> None:
        import secretstorage

        with closing(secretstorage.dbus_init()) as bus:
            secretstorage.get_default_collection(bus).unlock()

else:

    def _prompt() -> None:
        """Windows and macOS prompt by themselves when a look-up needs it."""
        _backend().get_password(APP_NAME, APP_NAME)
