"""Input, blanking and waking on an X server."""

import os
import threading
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from Xlib import X, error
from Xlib.display import Display
from Xlib.ext import dpms, ge, res, screensaver, xinput
from Xlib.protocol import rq

from bananalock.desktop.background import Wait
from bananalock.desktop.protocols import DesktopError

WAKE_TIMEOUT_S = 1.0
GREETING_TIMEOUT_S = 0.6
SUSPENSION_RESOURCE = "SaverSuspend"
RAW_INPUT = xinput.RawKeyPressMask | xinput.RawButtonPressMask | xinput.RawMotionMask | 1 << 22  # touch


class _Suspend(rq.Request):
    """The one request of MIT-SCREEN-SAVER 1.1 that python-xlib lacks."""

    _request = rq.Struct(rq.Card8("opcode"), rq.Opcode(5), rq.RequestLength(), rq.Card32("suspend"))


def in_use() -> bool:
    """Xwayland does not count: it sees only the input that goes to its own windows."""
    return bool(os.environ.get("DISPLAY")) and not os.environ.get("WAYLAND_DISPLAY")


def connect() -> Any:
    display: Any = Display()
    # python-xlib 0.33 registers RandR's and Damage's errors under the codes of BadRequest and BadValue,
    # with classes that its own parser cannot build.
    display.display.error_classes = dict(error.xerror_class)
    return display


@contextmanager
def _display(*extensions: str) -> Iterator[Any]:
    """Calls have no deadline, so they belong on a thread that nothing waits for."""
    try:
        display = connect()
        try:
            if missing := [name for name in extensions if not display.has_extension(name)]:
                raise DesktopError(f"The X server lacks the {missing[0]} extension.")
            yield display
        finally:
            with suppress(error.ConnectionClosedError):
                display.close()
    except (error.DisplayError, error.ConnectionClosedError, error.XauthError, error.XError) as fault:
        raise DesktopError(f"Cannot use the X display ({fault}).") from fault


def _drain(display: Any) -> list[Any]:
    return [display.next_event() for _ in range(display.pending_events())]


def inputs(wait: Wait) -> Generator[float | None, None, None]:
    """Raw events, because video players reset the server's idle counter, and so does ending `keep_awake`."""
    with _display(xinput.extname, screensaver.extname) as display:
        root = display.screen().root
        # From version 2.1 raw events come even while a locker has grabbed the devices.
        opcode = display.display.get_extension_major(xinput.extname)
        xinput.XIQueryVersion(display=display.display, opcode=opcode, major_version=2, minor_version=2)
        root.xinput_select_events([(xinput.AllMasterDevices, RAW_INPUT)])
        yield root.screensaver_query_info().idle / 1000
        while True:
            while not any(event.type == ge.GenericEventCode for event in _drain(display)):
                wait(display)
            root.xinput_select_events([(xinput.AllMasterDevices, 0)])
            display.sync()
            _drain(display)
            yield 0.0
            root.xinput_select_events([(xinput.AllMasterDevices, RAW_INPUT)])
            display.flush()


def keep_awake(wait: Wait) -> None:
    """Holds off the screensaver and DPMS for as long as the connection lasts."""
    with _display(screensaver.extname) as display:
        _Suspend(
            display=display.display,
            opcode=display.display.get_extension_major(screensaver.extname),
            suspend=1,
        )
        display.sync()
        while True:
            _drain(display)
            wait(display)


def suspended_by_another_program() -> bool:
    """The server has no query for this, but each suspension is among the resources that it lists."""
    with _display(res.extname) as display:
        suspension = display.intern_atom(SUSPENSION_RESOURCE)
        everyone = [{"client": X.NONE, "mask": res.LocalClientPIDMask}]
        processes = {each.spec.client: each.value for each in display.res_query_client_ids(everyone).ids}
        ours = processes.get(display.display.info.resource_id_base)
        for client, process in processes.items():
            with suppress(error.BadValue):  # it left meanwhile
                kinds = display.res_query_client_resources(client).types
                if process != ours and any(kind.resource_type == suspension for kind in kinds):
                    return True
    return False


def wake() -> None:
    def reset() -> None:
        with suppress(DesktopError, OSError), _display() as display:
            display.force_screen_saver(X.ScreenSaverReset)
            if display.has_extension(dpms.extname) and display.dpms_info().state:
                display.dpms_force_level(dpms.DPMSModeOn)
            display.sync()

    thread = threading.Thread(target=reset, daemon=True)
    thread.start()
    thread.join(WAKE_TIMEOUT_S)


def refuses_us() -> bool:
    """Whether the server turns down our connection. False if it does not answer in time."""
    refused = threading.Event()

    def greet() -> None:
        try:
            with _display():
                pass
        except (DesktopError, OSError):
            refused.set()

    thread = threading.Thread(target=greet, daemon=True)
    thread.start()
    thread.join(GREETING_TIMEOUT_S)
    return refused.is_set()


def has_tray() -> bool:
    with suppress(DesktopError, OSError), _display() as display:
        selection = display.intern_atom(f"_NET_SYSTEM_TRAY_S{display.get_default_screen()}")
        return bool(display.get_selection_owner(selection) != X.NONE)
    return False
