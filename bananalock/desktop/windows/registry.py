"""Single values of the Windows registry."""

import sys
import winreg
from contextlib import suppress

from bananalock.desktop.protocols import DesktopError

assert sys.platform == "win32"


CURRENT_VERSION = r"Software\Microsoft\Windows\CurrentVersion"


def read(path: str, name: str, *, whole_machine: bool = False) -> object:
    """None if it is not there, or cannot be read."""
    root = winreg.HKEY_LOCAL_MACHINE if whole_machine else winreg.HKEY_CURRENT_USER
    with suppress(OSError), winreg.OpenKey(root, path) as key:
        return winreg.QueryValueEx(key, name)[0]
    return None


def children(path: str) -> list[str]:
    with suppress(OSError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, path) as key:
        return [rf"{path}\{winreg.EnumKey(key, index)}" for index in range(winreg.QueryInfoKey(key)[0])]
    return []


def write(path: str, name: str, text: str | None) -> None:
    """None removes the value."""
    if text is None and read(path, name) is None:
        return
    try:
        with winreg.CreateKeyEx(winreg.HKEY_CURRENT_USER, path, access=winreg.KEY_SET_VALUE) as key:
            if text is None:
                winreg.DeleteValue(key, name)
            else:
                winreg.SetValueEx(key, name, 0, winreg.REG_SZ, text)
    except OSError as error:
        raise DesktopError(
            rf"Cannot change HKEY_CURRENT_USER\{path}: {error.strerror}. Ask your administrator."
        ) from error
