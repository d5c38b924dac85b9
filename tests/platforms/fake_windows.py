"""Windows as its documentation describes it. Offsets and constants are written out here, not imported."""

import ctypes
import select
import socket
import stat
import struct
import threading
import time
from contextlib import nullcontext
from ctypes import c_int32, c_uint32, c_void_p
from os import fstat
from types import SimpleNamespace

from tests.platforms.pretence import Library, System

HANDLE = 0x7FF6_1234_5678
"""Too wide for a C int."""
CONSENT = r"Software\Microsoft\Windows\CurrentVersion\CapabilityAccessManager\ConsentStore\webcam"


class Registry:
    HKEY_CURRENT_USER, HKEY_LOCAL_MACHINE, KEY_SET_VALUE, REG_SZ = "HKCU", "HKLM", 2, 1

    def __init__(self):
        self.keys = {}
        self.writable = True

    def key(self, path, root="HKCU"):
        return self.keys.setdefault(f"{root}\\{path}", {})

    def OpenKey(self, root, path):
        if not any(f"{key}\\".startswith(f"{root}\\{path}\\") for key in self.keys):
            raise FileNotFoundError
        return nullcontext(f"{root}\\{path}")

    def CreateKeyEx(self, root, path, access):
        if not self.writable:
            raise PermissionError(13, "Access is denied")
        self.key(path, root)
        return self.OpenKey(root, path)

    def QueryValueEx(self, key, name):
        if name not in self.keys.get(key, {}):
            raise FileNotFoundError
        return self.keys[key][name], 0

    def SetValueEx(self, key, name, reserved, kind, value):
        self.keys[key][name] = value

    def DeleteValue(self, key, name):
        del self.keys[key][name]

    def QueryInfoKey(self, key):
        return len(self._children(key)), 0, 0

    def EnumKey(self, key, index):
        return self._children(key)[index]

    def _children(self, key):
        below = (name.removeprefix(f"{key}\\") for name in self.keys if name.startswith(f"{key}\\"))
        return sorted({name.partition("\\")[0] for name in below})


def select_on_sockets(readers, writers, errors, *timeout):
    for source in (*readers, *writers):
        if not stat.S_ISSOCK(fstat(source if isinstance(source, int) else source.fileno()).st_mode):
            raise OSError(10038, "An operation was attempted on something that is not a socket")
    return select.select(readers, writers, errors, *timeout)


class Windows(System):
    platform = "win32"
    missing_modules = frozenset({"fcntl", "grp", "pwd", "resource", "termios"})
    missing_names = (
        ("os", "getuid geteuid fork setsid killpg nice uname sysconf posix_spawn posix_spawnp waitid"),
        ("os", "O_NONBLOCK O_CLOEXEC O_DIRECTORY O_NOFOLLOW WNOHANG"),
        ("signal", "SIGUSR1 SIGUSR2 SIGKILL SIGPIPE SIGHUP SIGCHLD SIGALRM SIGSTOP pthread_sigmask"),
        ("socket", "AF_UNIX"),
        ("time", "clock_gettime CLOCK_MONOTONIC"),
    )

    def __init__(self):
        super().__init__()
        self.flags, self.level, self.size = None, 1, 232
        self.first_tick_ms, self.started = 5_000_000, time.monotonic()
        self.input_tick_ms = self.first_tick_ms
        self.buffers, self.cameras = {}, []
        self.listener = self.awake_thread = None
        self.registry = Registry()
        libraries = {
            "user32": Library(
                LockWorkStation=(self._lock, c_int32),
                GetLastInputInfo=(self._last_input, c_int32, c_void_p),
                RegisterSuspendResumeNotification=(self._register, c_void_p, c_void_p, c_uint32),
                UnregisterSuspendResumeNotification=(self._unregister, c_int32, c_void_p),
            ),
            "kernel32": Library(
                GetTickCount=(self.tick_ms, c_uint32),
                WTSGetActiveConsoleSessionId=(lambda: 3 if self.on_console else 4, c_uint32),
                SetThreadExecutionState=(self._execution_state, c_uint32, c_uint32),
            ),
            "powrprof": Library(
                CallNtPowerInformation=(self._power, c_int32, c_int32, *[c_void_p, c_uint32] * 2),
            ),
            "wtsapi32": Library(
                WTSQuerySessionInformationW=(
                    self._query,
                    c_int32,
                    c_void_p,
                    c_uint32,
                    c_int32,
                    *[c_void_p] * 2,
                ),
                WTSFreeMemory=(self.buffers.pop, None, c_void_p),
            ),
        }
        self.modules = {
            "winreg": self.registry,
            "winsound": SimpleNamespace(PlaySound=self._play, SND_MEMORY=4, SND_NODEFAULT=2),
            "cv2_enumerate_cameras": SimpleNamespace(enumerate_cameras=self._enumerate),
        }
        self.changes |= {
            "ctypes": {
                "WinDLL": lambda name, use_last_error=False: libraries[name],
                "WINFUNCTYPE": ctypes.CFUNCTYPE,
                "get_last_error": lambda: 5,
            },
            "select": {"select": select_on_sockets},
            "socket": {"SO_EXCLUSIVEADDRUSE": socket.SO_KEEPALIVE},  # any option that Linux accepts
        }
        self.changes["subprocess"]["CREATE_NO_WINDOW"] = 0x08000000

    def tick_ms(self):
        return (self.first_tick_ms + int((time.monotonic() - self.started) * 1000)) % 2**32

    def set_idle(self, seconds):
        self.input_tick_ms = (self.tick_ms() - int(seconds * 1000)) % 2**32

    def sleep(self):
        self.listener(None, 0x4, None)

    def wake(self):
        self.listener(None, 0x12, None)
        self.listener(None, 0x7, None)

    def _lock(self):
        was_locked, self.locked = self.locked, self.locked or self.obeys
        return not was_locked

    def _query(self, server, session, kind, buffer_at, size_at):
        if not self.readable or (server, session, kind) != (None, 0xFFFFFFFF, 25):
            return False
        flags = int(not self.locked) if self.flags is None else self.flags
        buffer = ctypes.create_string_buffer(232)
        struct.pack_into("<I4xIii", buffer, 0, self.level, 3, 0 if self.on_console else 4, flags)
        self.buffers[ctypes.addressof(buffer)] = buffer
        c_void_p.from_address(buffer_at).value = ctypes.addressof(buffer)
        c_uint32.from_address(size_at).value = self.size
        return True

    def _last_input(self, address):
        c_uint32.from_address(address + 4).value = self.input_tick_ms
        return self.readable and c_uint32.from_address(address).value == 8

    def _register(self, recipient, flags):
        if flags != 2 or not self.obeys:
            return None
        prototype = ctypes.CFUNCTYPE(c_uint32, c_void_p, c_uint32, c_void_p)
        self.listener = prototype(c_void_p.from_address(recipient).value)
        return HANDLE

    def _unregister(self, handle):
        if handle == HANDLE:
            self.listener = None
        return handle == HANDLE

    def _execution_state(self, flags):
        if flags == 0x80000003:
            self.awake, self.awake_thread = True, threading.get_ident()
        elif flags == 0x80000000 and threading.get_ident() == self.awake_thread:
            self.awake = False
        elif flags == 0x2:
            self.woken += 1
        return 0x80000000

    def _power(self, level, given, given_size, answer_at, answer_size):
        if not self.readable or (level, given, given_size, answer_size) != (16, None, 0, 4):
            return -0x3FFFFFF3  # STATUS_INVALID_PARAMETER
        c_uint32.from_address(answer_at).value = 0x3 * (self.awake or self.film) | 0x1 * self.music
        return 0

    def _play(self, sound, flags):
        assert flags & 4 and not flags & 1, "from memory, which cannot be asynchronous"
        if not self.obeys:
            raise RuntimeError("Failed to play sound")
        self.played.append(sound)

    def _enumerate(self, backend):
        assert backend == 1400
        return [SimpleNamespace(index=n, name=name, path=path) for n, (name, path) in enumerate(self.cameras)]
