"""The screen still locks when its screen locker has failed. `-s` prints how long that takes."""

import os
import shutil
import signal
from contextlib import nullcontext

import pytest

from bananalock import clock
from tests import lab
from tests.desktop.parts import hung


@pytest.mark.slow
@pytest.mark.parametrize("fallback", ["i3lock", "builtin"])
@pytest.mark.parametrize("victim", [lab.MATE.bus_name, "org.freedesktop.DBus"], ids=["locker", "bus"])
@pytest.mark.parametrize("fault", ["killed", "stopped"])
def test_the_next_locker_locks(mate, bystander, chained, tmp_path, fault, victim, fallback):
    if fallback == "i3lock":
        (tmp_path / "i3lock").symlink_to(shutil.which("i3lock", path=mate["PATH"]))
    chain, _ = chained()
    pid = lab.owner_pid(mate, victim)
    if fault == "killed":
        os.kill(pid, signal.SIGKILL)
    with hung(pid) if fault == "stopped" else nullcontext():
        began = clock.now()
        chain.lock("")
        took_s = clock.now() - began
        assert bystander.keyboard_is_taken()
    print(f"{victim} {fault}, then {fallback}: {took_s:.2f} s")
