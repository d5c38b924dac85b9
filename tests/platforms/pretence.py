"""A second copy of BananaLock that believes it is on another system.

Only its own imports are deceived: the standard library and Qt go on working as they do here.
"""

import builtins
import ctypes
import importlib
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace
from unittest import mock

NOT_INSTALLED = {"jeepney", "Xlib", "secretstorage", "pamela"}
LINUX_ONLY = {
    "os": "O_PATH pidfd_open sched_getaffinity sched_setaffinity pipe2 eventfd memfd_create",
    "select": "epoll poll",
    "signal": "pidfd_send_signal",
    "socket": "SO_PEERCRED",
    "time": "CLOCK_BOOTTIME",
}


class Altered:
    """A module with some names taken out and others put in."""

    def __init__(self, module, without=(), **changes):
        self._module, self._without = module, set(without)
        vars(self).update(changes)

    def __getattr__(self, name):
        if name in self._without:
            raise AttributeError(f"{self._module.__name__}.{name} does not exist on this system")
        return getattr(self._module, name)


class Library:
    """Real C functions, so that a call declared with the wrong widths goes as wrong as it would there."""

    def __init__(self, **functions):
        self._kept = {
            name: ctypes.CFUNCTYPE(result, *arguments)(body)
            for name, (body, result, *arguments) in functions.items()
        }

    def __getitem__(self, name):
        if name not in self._kept:
            raise AttributeError(name)
        return ctypes.CFUNCTYPE(ctypes.c_int)(ctypes.cast(self._kept[name], ctypes.c_void_p).value)


class System:
    platform = ""
    missing_modules = frozenset()
    missing_names = ()

    def __init__(self):
        self.locked = self.awake = self.film = self.music = False
        self.woken = 0
        self.readable = self.obeys = self.on_console = True
        self.commands, self.played = [], []
        self.command_status = 0
        self.command_stderr = ""
        self.modules = {}
        self.changes = {"sys": {"platform": self.platform}, "subprocess": {"run": self._run, "Popen": _Popen}}

    def load(self, name):
        return importlib.import_module(f"bananalock.{name}")

    def _run(self, command, **options):
        self.commands.append((command, options))
        return SimpleNamespace(returncode=self.command_status, stdout="", stderr=self.command_stderr)

    @contextmanager
    def pretended(self):
        without = {}
        for module, names in (*LINUX_ONLY.items(), *self.missing_names):
            without.setdefault(module, []).extend(names.split())
        modules = self.modules | {
            name: Altered(importlib.import_module(name), without.get(name, ()), **self.changes.get(name, {}))
            for name in {*without, *self.changes}
        }
        real_import = builtins.__import__

        def deceive(name, globals=None, locals=None, fromlist=(), level=0):
            if _ours((globals or {}).get("__name__", "")):
                if name.partition(".")[0] in NOT_INSTALLED | self.missing_modules:
                    raise ModuleNotFoundError(f"No module named {name!r}", name=name)
                if name in modules:
                    return modules[name]
            return real_import(name, globals, locals, fromlist, level)

        real_copy = _unload()
        try:
            with mock.patch.object(builtins, "__import__", deceive):
                yield self
        finally:
            _unload()
            sys.modules.update(real_copy)


class _Popen(subprocess.Popen):
    def __init__(self, command, creationflags=0, **options):
        super().__init__(command, **options)


def _ours(name):
    return name.partition(".")[0] == "bananalock"


def _unload():
    return {name: sys.modules.pop(name) for name in list(sys.modules) if _ours(name)}
