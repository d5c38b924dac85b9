"""What Windows offers only through COM and WinRT, reached through the PowerShell that it comes with.

The scripts are constants. Text reaches them in the environment, so nothing in it is ever parsed as code.
"""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from bananalock.desktop import commands
from bananalock.desktop.protocols import DesktopError
from bananalock.desktop.windows import registry
from bananalock.home import APP_ID

assert sys.platform == "win32"

POWERSHELL_TIMEOUT_S = 10.0

SHOW_TOAST = (
    "$null = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications,"
    " ContentType = WindowsRuntime]",
    "$toasts = [Windows.UI.Notifications.ToastNotificationManager]",
    "$xml = $toasts::GetTemplateContent([Windows.UI.Notifications.ToastTemplateType]::ToastText02)",
    "$lines = $xml.GetElementsByTagName('text')",
    "$null = $lines.Item(0).AppendChild($xml.CreateTextNode([string]$env:BANANALOCK_TITLE))",
    "$null = $lines.Item(1).AppendChild($xml.CreateTextNode([string]$env:BANANALOCK_BODY))",
    "$toast = [Windows.UI.Notifications.ToastNotification]::new($xml)",
    "$toasts::CreateToastNotifier($env:BANANALOCK_APP).Show($toast)",
)
MAKE_SHORTCUT = (
    "$link = (New-Object -ComObject WScript.Shell).CreateShortcut($env:BANANALOCK_PATH)",
    "$link.TargetPath = $env:BANANALOCK_PROGRAM",
    "$link.Arguments = $env:BANANALOCK_ARGUMENTS",
    "$link.Save()",
)


def notify(title: str, body: str) -> bool:
    """Show both as plain text. False if Windows would not."""
    try:
        registry.write(rf"Software\Classes\AppUserModelId\{APP_ID}", "DisplayName", "BananaLock")
        _run(SHOW_TOAST, app=APP_ID, title=commands.sanitize(title), body=commands.sanitize(body))
    except DesktopError:
        return False
    return True


def make_shortcut(path: Path, command: Sequence[str]) -> None:
    _run(MAKE_SHORTCUT, path=str(path), program=command[0], arguments=subprocess.list2cmdline(command[1:]))


def _run(statements: Sequence[str], **texts: str) -> None:
    # By its full path, since Windows looks for a bare name in the current folder too.
    root = os.environ.get("SYSTEMROOT", r"C:\Windows")
    program = PureWindowsPath(root, "System32/WindowsPowerShell/v1.0/powershell.exe")
    script = "; ".join(["$ErrorActionPreference = 'Stop'", *statements])
    variables = {f"BANANALOCK_{name.upper()}": text for name, text in texts.items()}
    command = [str(program), "-NoProfile", "-NonInteractive", "-Command", script]
    commands.run(command, variables, POWERSHELL_TIMEOUT_S)
