"""The Win32 calls. Each raises DesktopError if Windows refuses."""

import ctypes
import sys
import winsound
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import POINTER, byref, c_int32, c_int64, c_uint32, c_void_p

from bananalock.desktop.background import Wait
from bananalock.desktop.c_library import declare
from bananalock.desktop.protocols import DesktopError
from bananalock.desktop.system_lock import SystemLock

assert sys.platform == "win32"

WTS_CURRENT_SESSION = 0xFFFFFFFF
WTS_SESSION_INFO_EX = 25
WTS_INFO_LEVEL = 1
WTS_SESSIONSTATE_LOCK = 0
WTS_SESSIONSTATE_UNLOCK = 1
DEVICE_NOTIFY_CALLBACK = 2
PBT_APMSUSPEND = 0x04
PBT_APMRESUMESUSPEND = 0x07
PBT_APMRESUMEAUTOMATIC = 0x12
ERROR_SUCCESS = 0
ES_SYSTEM_REQUIRED = 0x01
ES_DISPLAY_REQUIRED = 0x02
ES_CONTINUOUS = 0x80000000
SYSTEM_EXECUTION_STATE = 16
TICKS_WRAP_MS = 1 << 32
FURTHEST_AHEAD_MS = 60_000
"""Input may be stamped a little after the present, which would read as 49 days ago."""
SLEEP_DELAY_S = 2.0
"""All that Windows allows."""

PowerCallback = ctypes.WINFUNCTYPE(c_uint32, c_void_p, c_uint32, c_void_p)


class SessionFacts(ctypes.Structure):
    """WTSINFOEX_LEVEL1_W as far as its first 64-bit member, which is what aligns it."""

    _fields_ = (
        ("id", c_uint32),
        ("connection", c_int32),
        ("flags", c_int32),
        ("names", ctypes.c_uint16 * (33 + 21 + 18)),
        ("logon_time", c_int64),
    )


class SessionInfo(ctypes.Structure):
    """WTSINFOEXW."""

    _fields_ = (("level", c_uint32), ("facts", SessionFacts))


class LastInput(ctypes.Structure):
    """LASTINPUTINFO."""

    _fields_ = (("size", c_uint32), ("tick_ms", c_uint32))


class Subscription(ctypes.Structure):
    """DEVICE_NOTIFY_SUBSCRIBE_PARAMETERS."""

    _fields_ = (("callback", PowerCallback), ("context", c_void_p))


_kernel, _user, _wts, _power = (
    ctypes.WinDLL(name, use_last_error=True) for name in ("kernel32", "user32", "wtsapi32", "powrprof")
)
_lock_workstation = declare(_user, "LockWorkStation", c_int32)
_last_input = declare(_user, "GetLastInputInfo", c_int32, POINTER(LastInput))
_subscribe = declare(_user, "RegisterSuspendResumeNotification", c_void_p, POINTER(Subscription), c_uint32)
_unsubscribe = declare(_user, "UnregisterSuspendResumeNotification", c_int32, c_void_p)
_tick_ms = declare(_kernel, "GetTickCount", c_uint32)
_console_session = declare(_kernel, "WTSGetActiveConsoleSessionId", c_uint32)
_set_execution_state = declare(_kernel, "SetThreadExecutionState", c_uint32, c_uint32)
_query_session = declare(
    _wts,
    "WTSQuerySessionInformationW",
    c_int32,
    *(c_void_p, c_uint32, c_int32, POINTER(c_void_p), POINTER(c_uint32)),
)
_free = declare(_wts, "WTSFreeMemory", None, c_void_p)
_power_information = declare(
    _power, "CallNtPowerInformation", c_int32, c_int32, c_void_p, c_uint32, POINTER(c_uint32), c_uint32
)

_subscriptions: list[Subscription] = []
"""Never freed: Windows does not promise that a callback under way has returned when it is unregistered."""


def _refusal(what: str) -> DesktopError:
    return DesktopError(
        f"Windows could not {what} (error {ctypes.get_last_error()}). Start BananaLock from your desktop."
    )


def _session() -> SessionFacts:
    buffer, size = c_void_p(), c_uint32()
    if not _query_session(None, WTS_CURRENT_SESSION, WTS_SESSION_INFO_EX, byref(buffer), byref(size)):
        raise _refusal("report on this session")
    try:
        content = ctypes.string_at(buffer, size.value)
    finally:
        _free(buffer)
    if len(content) >= ctypes.sizeof(SessionInfo):
        info = SessionInfo.from_buffer_copy(content)
        if info.level == WTS_INFO_LEVEL:
            facts: SessionFacts = info.facts
            return facts
    raise DesktopError("Windows gave session details that BananaLock cannot read. Please report this.")


def is_locked() -> bool:
    flags: int = _session().flags
    if flags not in (WTS_SESSIONSTATE_LOCK, WTS_SESSIONSTATE_UNLOCK):
        raise DesktopError("Windows cannot tell whether the screen is locked. Lock and unlock it once.")
    return flags == WTS_SESSIONSTATE_LOCK


def has_screen() -> bool:
    """False under another user's session, and over Remote Desktop, where the camera faces an empty desk."""
    return bool(_session().id == _console_session())


def start_locking() -> None:
    if not _lock_workstation():
        refusal = _refusal("lock")
        if not is_locked():  # a session that is locked already may refuse
            raise refusal


LOCK = SystemLock(
    "Windows",
    "Check that Win+L locks the screen. A Windows policy can forbid locking.",
    is_locked,
    start_locking,
)


def idle_seconds() -> float:
    last = LastInput(ctypes.sizeof(LastInput))
    if not _last_input(byref(last)):
        raise _refusal("report keyboard and mouse use")
    idle_ms: int = (_tick_ms() - last.tick_ms) % TICKS_WRAP_MS
    return 0.0 if idle_ms > TICKS_WRAP_MS - FURTHEST_AHEAD_MS else idle_ms / 1000


def keep_awake(wait: Wait) -> None:
    if not _set_execution_state(ES_CONTINUOUS | ES_DISPLAY_REQUIRED | ES_SYSTEM_REQUIRED):
        raise _refusal("keep the screen awake")
    try:
        while True:
            wait()
    finally:
        _set_execution_state(ES_CONTINUOUS)


def wake_display() -> None:
    """Without ES_CONTINUOUS it only restarts the display's timer, and is no input."""
    _set_execution_state(ES_DISPLAY_REQUIRED)


def screen_kept_awake(we_inhibit: bool) -> bool:
    """Only an administrator may ask who requires the display, so ours would hide another's."""
    state = c_uint32()
    if _power_information(SYSTEM_EXECUTION_STATE, None, 0, byref(state), ctypes.sizeof(state)):
        raise DesktopError("Windows could not report what keeps the screen awake.")
    return bool(state.value & ES_DISPLAY_REQUIRED) and not we_inhibit


def play(wav: bytes) -> None:
    try:
        winsound.PlaySound(wav, winsound.SND_MEMORY | winsound.SND_NODEFAULT)
    except RuntimeError as error:
        raise DesktopError("Windows could not play a sound. Check the speakers.") from error


@contextmanager
def sleep_reports(sleeping: Callable[[bool], None]) -> Iterator[None]:
    def on_power_event(_context: int | None, event: int, _setting: int | None) -> int:
        if event in (PBT_APMSUSPEND, PBT_APMRESUMESUSPEND, PBT_APMRESUMEAUTOMATIC):
            sleeping(event == PBT_APMSUSPEND)
        return ERROR_SUCCESS

    subscription = Subscription(PowerCallback(on_power_event))
    _subscriptions.append(subscription)
    if not (registration := _subscribe(byref(subscription), DEVICE_NOTIFY_CALLBACK)):
        raise _refusal("announce sleep")
    try:
        yield
    finally:
        _unsubscribe(registration)
