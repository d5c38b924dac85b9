"""Run as a program: imports all of BananaLock on a pretended system, then drives the app by its commands."""

import os
import sys
import threading
import traceback
from importlib.util import find_spec
from pathlib import Path

from tests.lab import wait_until
from tests.platforms.fake_macos import MacOS
from tests.platforms.fake_windows import Windows

OWN_MODULES = {
    "linux": ("desktop.linux", "lockscreen.grab_x11", "open_watcher_main", "system.", "cli.system"),
    "win32": ("windows_", "desktop.windows", "control.loopback"),
    "darwin": ("macos",),
}


def import_everything(system):
    """The modules of other systems are left out, so whatever else imports one of them fails."""
    root = Path(find_spec("bananalock").origin).parent
    foreign = [
        part for platform, parts in OWN_MODULES.items() if platform != system.platform for part in parts
    ]
    for path in sorted(root.rglob("*.py")):
        name = ".".join(path.relative_to(root).with_suffix("").parts)
        left_out = name == "__main__" or path.stem == "__init__"
        if not left_out and not any(part in name for part in foreign):
            system.load(name)


def drive(system, home):
    def command(*arguments):
        return system.load("cli.main").main(["--home", home, *arguments])

    try:
        wait_until(lambda: system.listener is not None and command("status") == 0)
        assert command("lock") == 0
        wait_until(lambda: system.locked)
        system.sleep()
        system.wake()
        system.locked = False
        wait_until(lambda: command("quit") == 0)
    except BaseException:
        traceback.print_exc()
        os._exit(1)


if __name__ == "__main__":
    with {"win32": Windows, "darwin": MacOS}[sys.argv[1]]().pretended() as system:
        import_everything(system)
        driver = threading.Thread(target=drive, args=(system, sys.argv[2]))
        driver.start()
        assert system.load("cli.main").main(["--home", sys.argv[2]]) == 0
        driver.join()
        assert system.listener is None
