"""The calls to macOS: through PyObjC where it has them, and otherwise ctypes. Each may raise DesktopError."""

import ctypes
import math
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from ctypes import POINTER, byref, c_char_p, c_int32, c_ssize_t, c_uint32, c_void_p

import AppKit
import Foundation
import objc
import Quartz

from bananalock.desktop import commands
from bananalock.desktop.awake import WHY
from bananalock.desktop.background import Wait
from bananalock.desktop.c_library import declare
from bananalock.desktop.locker import FADE_OUT_S, Grace
from bananalock.desktop.protocols import DesktopError
from bananalock.desktop.system_lock import SystemLock

assert sys.platform == "darwin"


LOGIN = "/System/Library/PrivateFrameworks/login.framework/Versions/Current/login"
SCREEN_IS_LOCKED = "CGSSessionScreenIsLocked"
"""Undocumented, and absent while the screen is unlocked."""
ON_CONSOLE = "kCGSSessionOnConsoleKey"
CAN_SYSTEM_SLEEP = 0xE0000270
SYSTEM_WILL_SLEEP = 0xE0000280
SYSTEM_HAS_POWERED_ON = 0xE0000300
DISPLAY_ASSERTION = re.compile(
    r"^\s*pid (\d+)\(.*?\): \[\w+\] [\d:]+ (?:PreventUserIdleDisplaySleep|NoDisplaySleepAssertion) ",
    re.MULTILINE,
)
SLEEP_DELAY_S = 5.0
"""macOS would wait for 30."""

PowerCallback = ctypes.CFUNCTYPE(None, c_void_p, c_uint32, c_uint32, c_ssize_t)

_iokit = ctypes.CDLL("/System/Library/Frameworks/IOKit.framework/IOKit")
_system = ctypes.CDLL("/usr/lib/libSystem.B.dylib")
_register = declare(
    _iokit,
    "IORegisterForSystemPower",
    c_uint32,
    c_void_p,
    POINTER(c_void_p),
    PowerCallback,
    POINTER(c_uint32),
)
_deliver_on = declare(_iokit, "IONotificationPortSetDispatchQueue", None, c_void_p, c_void_p)
_allow = declare(_iokit, "IOAllowPowerChange", c_int32, c_uint32, c_ssize_t)
_deregister = declare(_iokit, "IODeregisterForSystemPower", c_int32, POINTER(c_uint32))
_close_service = declare(_iokit, "IOServiceClose", c_int32, c_uint32)
_destroy_port = declare(_iokit, "IONotificationPortDestroy", None, c_void_p)
_create_queue = declare(_system, "dispatch_queue_create", c_void_p, c_char_p, c_void_p)
_release_queue = declare(_system, "dispatch_release", None, c_void_p)

_callbacks: list[object] = []
"""Never freed: a message that is queued already may be delivered after its port is destroyed."""


def _session_flag(key: str) -> bool:
    with objc.autorelease_pool():  # our threads have none, and would leak at every call
        session = Quartz.CGSessionCopyCurrentDictionary()
        if session is None or ON_CONSOLE not in session:
            raise DesktopError("There is no macOS desktop session. Start BananaLock from your desktop.")
        return bool(session.get(key))


def is_locked() -> bool:
    return _session_flag(SCREEN_IS_LOCKED)


def has_screen() -> bool:
    return _session_flag(ON_CONSOLE)


def start_locking() -> None:
    """Apple has no public call that locks. A display put to sleep can look locked and be open."""
    try:
        lock = declare(ctypes.CDLL(LOGIN), "SACLockScreenImmediate", None)
    except (OSError, AttributeError) as error:
        raise DesktopError(
            "BananaLock cannot lock the screen on this version of macOS. Check for an update."
        ) from error
    lock()


def grace(requested: bool) -> Grace:
    """Locks a blank screen, but does not rely on that to end the delay before a password is required."""
    if not requested:
        start_locking()
    status = ""
    with suppress(DesktopError):
        status = commands.run(["/usr/sbin/sysadminctl", "-screenLock", "status"], with_stderr=True)
    if "screenLock is off" in status:
        return Grace(
            math.inf, "macOS unlocks without a password. Require one under Lock Screen in System Settings."
        )
    if requested or "delay is immediate" in status:
        return Grace()
    delay = re.search(r"delay is (\d+) second", status)
    return Grace(int(delay[1]) + FADE_OUT_S if delay else math.inf)


LOCK = SystemLock(
    "macOS",
    "Check that Control+Command+Q works, and that Lock Screen in System Settings requires a password.",
    is_locked,
    start_locking,
    grace,
)


def idle_seconds() -> float:
    hardware = Quartz.kCGEventSourceStateHIDSystemState
    return float(Quartz.CGEventSourceSecondsSinceLastEventType(hardware, Quartz.kCGAnyInputEventType))


@contextmanager
def _activity(options: int, reason: str) -> Iterator[None]:
    with objc.autorelease_pool():
        process = Foundation.NSProcessInfo.processInfo()
        token = process.beginActivityWithOptions_reason_(options, reason)
    try:
        yield
    finally:
        process.endActivity_(token)


def keep_awake(wait: Wait) -> None:
    options = Foundation.NSActivityIdleDisplaySleepDisabled | Foundation.NSActivityIdleSystemSleepDisabled
    with _activity(options, WHY):
        while True:
            wait()


def wake_display() -> None:
    with suppress(DesktopError):  # any key wakes it too
        commands.run(["/usr/bin/caffeinate", "-u", "-t", "1"])


def screen_kept_awake(we_inhibit: bool) -> bool:
    holders = DISPLAY_ASSERTION.findall(commands.run(["/usr/bin/pmset", "-g", "assertions"]))
    return any(int(pid) != os.getpid() for pid in holders)


def play(wav: bytes) -> None:
    with objc.autorelease_pool():
        sound = AppKit.NSSound.alloc().initWithData_(Foundation.NSData.dataWithBytes_length_(wav, len(wav)))
        if not (sound and sound.play()):
            raise DesktopError("macOS could not play a sound. Check the speakers.")
        time.sleep(sound.duration())  # it plays in the background, and the next must not overlap it


@contextmanager
def sleep_reports(sleeping: Callable[[bool], None]) -> Iterator[None]:
    """Also keeps App Nap, which delays the timers of an app with no window, from delaying a lock."""

    def on_power_event(_context: int | None, _service: int, message: int, question: int) -> None:
        try:
            if message in (SYSTEM_WILL_SLEEP, SYSTEM_HAS_POWERED_ON):
                sleeping(message == SYSTEM_WILL_SLEEP)
        finally:
            if message in (CAN_SYSTEM_SLEEP, SYSTEM_WILL_SLEEP):  # unanswered, each holds sleep up for 30 s
                _allow(power, question)

    callback, port, notifier = PowerCallback(on_power_event), c_void_p(), c_uint32()
    _callbacks.append(callback)
    if not (power := _register(None, byref(port), callback, byref(notifier))):
        raise DesktopError("macOS refused to report when it goes to sleep. Restart BananaLock.")
    queue = _create_queue(b"org.bananalock.sleep", None)
    _deliver_on(port, queue)
    try:
        with _activity(
            Foundation.NSActivityUserInitiatedAllowingIdleSystemSleep, "Locks the screen when you leave"
        ):
            yield
    finally:
        _deregister(byref(notifier))
        _close_service(power)
        _destroy_port(port)
        _release_queue(queue)
