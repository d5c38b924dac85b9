"""macOS as its documentation describes it. Constants are written out here, not imported."""

import ctypes
import os
import socket
import struct
import time
from contextlib import nullcontext
from ctypes import c_int32, c_ssize_t, c_uint32, c_void_p
from types import SimpleNamespace

from tests.platforms.pretence import Library, System

PORT, QUEUE, QUESTION = 0x6000_0123_4560, 0x6000_0765_4320, 0x1_0002_0003
"""Too wide for a C int."""
POWER, NOTIFIER = 0x1B03, 0x1C07
LOGIN = "/System/Library/PrivateFrameworks/login.framework/Versions/Current/login"
DISPLAY_SLEEP_DISABLED, SYSTEM_SLEEP_DISABLED, USER_INITIATED_ALLOWING_SLEEP = 1 << 40, 1 << 20, 0xEFFFFF


def camera(name, unique_id, model, transport):
    return SimpleNamespace(
        localizedName=lambda: name,
        uniqueID=lambda: unique_id,
        modelID=lambda: model,
        transportType=lambda: int.from_bytes(transport),
    )


class MacOS(System):
    platform = "darwin"

    def __init__(self):
        super().__init__()
        self.input_at = time.monotonic()
        self.peer_uid = os.geteuid()
        self.listener = self._callback = None
        self.allowed, self.released, self.activities = [], [], []
        self.cameras = {"vide": [], "muxx": []}
        self.authorization, self.asked, self.lock_calls = 3, 0, 0
        self.libraries = {
            LOGIN: Library(SACLockScreenImmediate=(self._lock, None)),
            "/System/Library/Frameworks/IOKit.framework/IOKit": Library(
                IORegisterForSystemPower=(self._register, c_uint32, *[c_void_p] * 4),
                IONotificationPortSetDispatchQueue=(self._deliver, None, c_void_p, c_void_p),
                IOAllowPowerChange=(
                    lambda *both: self.allowed.append(both) or 0,
                    c_int32,
                    c_uint32,
                    c_ssize_t,
                ),
                IODeregisterForSystemPower=(self._deregister, c_int32, c_void_p),
                IOServiceClose=(self._release, c_int32, c_uint32),
                IONotificationPortDestroy=(self._release, None, c_void_p),
            ),
            "/usr/lib/libSystem.B.dylib": Library(
                dispatch_queue_create=(lambda label, kind: QUEUE, c_void_p, c_void_p, c_void_p),
                dispatch_release=(self._release, None, c_void_p),
            ),
        }
        process = SimpleNamespace(beginActivityWithOptions_reason_=self._begin, endActivity_=self._end)
        run_loop = SimpleNamespace(runUntilDate_=lambda date: None)
        self.modules = {
            "objc": SimpleNamespace(autorelease_pool=nullcontext),
            "AppKit": SimpleNamespace(
                NSSound=SimpleNamespace(alloc=lambda: SimpleNamespace(initWithData_=self._sound))
            ),
            "Quartz": SimpleNamespace(
                CGSessionCopyCurrentDictionary=self._session,
                CGEventSourceSecondsSinceLastEventType=self._idle,
                kCGEventSourceStateHIDSystemState=1,
                kCGAnyInputEventType=0xFFFFFFFF,
            ),
            "Foundation": SimpleNamespace(
                NSProcessInfo=SimpleNamespace(processInfo=lambda: process),
                NSRunLoop=SimpleNamespace(currentRunLoop=lambda: run_loop),
                NSData=SimpleNamespace(dataWithBytes_length_=lambda content, size: content[:size]),
                NSDate=SimpleNamespace(date=time.time),
                NSActivityIdleDisplaySleepDisabled=DISPLAY_SLEEP_DISABLED,
                NSActivityIdleSystemSleepDisabled=SYSTEM_SLEEP_DISABLED,
                NSActivityUserInitiatedAllowingIdleSystemSleep=USER_INITIATED_ALLOWING_SLEEP,
            ),
            "AVFoundation": SimpleNamespace(
                AVMediaTypeVideo="vide",
                AVMediaTypeMuxed="muxx",
                AVAuthorizationStatusNotDetermined=0,
                AVAuthorizationStatusAuthorized=3,
                AVCaptureDevice=SimpleNamespace(
                    devicesWithMediaType_=self.cameras.get,
                    authorizationStatusForMediaType_=lambda kind: self.authorization,
                    requestAccessForMediaType_completionHandler_=self._ask,
                ),
            ),
        }
        self.changes |= {"ctypes": {"CDLL": self._open}, "socket": {"socket": self._socket_class()}}

    def set_idle(self, seconds):
        self.input_at = time.monotonic() - seconds

    def send(self, message):
        self.listener(None, 1, message, QUESTION)

    def sleep(self):
        self.send(0xE0000280)

    def wake(self):
        self.send(0xE0000320)
        self.send(0xE0000300)

    def _run(self, command, **options):
        done = super()._run(command, **options)
        self.woken += command[:2] == ["/usr/bin/caffeinate", "-u"]
        if command == ["/usr/bin/pmset", "-g", "assertions"]:
            done.stdout, done.returncode = self._assertions(), int(not self.readable)
        return done

    def _assertions(self):
        held = [
            (self.music, 312, "coreaudiod", "PreventUserIdleSystemSleep"),
            (self.film, 456, "Helper (Renderer)", "PreventUserIdleDisplaySleep"),
            (self.awake, os.getpid(), "Python", "PreventUserIdleDisplaySleep"),
        ]
        summary = f"System-wide:\n   PreventUserIdleDisplaySleep    {int(self.film or self.awake)}\n"
        return f"{summary}Listed by owning process:\n" + "".join(
            f'   pid {pid}({name}): [0x000012340000004e] 00:12:34 {kind} named: "Why"\n'
            for is_held, pid, name, kind in held
            if is_held
        )

    def _open(self, path):
        if path not in self.libraries:
            raise OSError(f"dlopen({path}): image not found")
        return self.libraries[path]

    def _lock(self):
        self.lock_calls += 1
        self.locked = self.locked or self.obeys

    def _sound(self, content):
        return SimpleNamespace(
            play=lambda: self.obeys and not self.played.append(content), duration=lambda: 0.0
        )

    def _session(self):
        locked = {"CGSSessionScreenIsLocked": True} if self.locked else {}
        return {"kCGSSessionOnConsoleKey": self.on_console, **locked} if self.readable else None

    def _idle(self, state, kind):
        assert (state, kind) == (1, 0xFFFFFFFF)
        return time.monotonic() - self.input_at

    def _begin(self, options, reason):
        self.activities.append(options)
        self.awake = any(one & DISPLAY_SLEEP_DISABLED for one in self.activities)
        return options

    def _end(self, token):
        self.activities.remove(token)
        self.awake = any(one & DISPLAY_SLEEP_DISABLED for one in self.activities)

    def _register(self, context, port_at, callback, notifier_at):
        c_void_p.from_address(port_at).value = PORT
        c_uint32.from_address(notifier_at).value = NOTIFIER
        self._callback = ctypes.CFUNCTYPE(None, c_void_p, c_uint32, c_uint32, c_void_p)(callback)
        return POWER if self.obeys else 0

    def _deliver(self, port, queue):
        if (port, queue) == (PORT, QUEUE):
            self.listener = self._callback

    def _deregister(self, notifier_at):
        self.listener = None
        return self._release(c_uint32.from_address(notifier_at).value)

    def _release(self, thing):
        self.released.append(thing)
        return 0

    def _ask(self, kind, handler):
        self.asked += 1

    def _socket_class(self):
        system = self

        class Socket(socket.socket):
            def accept(self):
                connection, address = super().accept()
                return Socket(fileno=connection.detach()), address

            def getsockopt(self, level, option, size):
                assert (level, option) == (0, 1), "SOL_LOCAL and LOCAL_PEERCRED"
                return struct.pack("IIh16I", 0, system.peer_uid, 1, *[20] * 16)[:size]

        return Socket
