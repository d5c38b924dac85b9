"""Desktop notifications on Linux."""

import atexit
import html
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files

from jeepney import DBusAddress

from bananalock.desktop.commands import sanitize
from bananalock.desktop.linux.bus import Bus, BusKind
from bananalock.desktop.protocols import DesktopError
from bananalock.home import APP_NAME

SERVICE = "org.freedesktop.Notifications"
NOTIFICATIONS = DBusAddress("/org/freedesktop/Notifications", SERVICE, SERVICE)
NEW_NOTIFICATION = 0
DEFAULT_EXPIRY = -1


class _Sender:
    """One lasting connection: GNOME removes an application's notifications when their sender leaves."""

    def __init__(self) -> None:
        self._mutex = threading.Lock()
        self._bus: Bus | None = None
        atexit.register(self._disconnect)

    @contextmanager
    def bus(self) -> Iterator[Bus]:
        with self._mutex:
            if self._bus is not None:
                try:
                    self._bus.signals()  # empties the queue, and fails if the bus has gone
                except DesktopError:
                    self._disconnect()
            self._bus = self._bus or Bus(BusKind.SESSION)
            yield self._bus

    def _disconnect(self) -> None:
        if self._bus is not None:
            self._bus.close()
            self._bus = None


_sender = _Sender()


def notify(title: str, body: str) -> bool:
    """Show both as plain text. False if nothing on this desktop shows notifications."""
    return _show("BananaLock", title, body, {}) is not None


def show_on_lock_screen(text: str) -> int | None:
    """GNOME hides what a notification says while locked, unless its scope is the system.

    One ordinary notification under the same name would hide it again. GNOME 43 takes `text` for markup.
    """
    return _show("Face unlock", text, "", {"x-gnome-privacy-scope": ("s", "system")})


def withdraw(notification: int) -> None:
    with _sender.bus() as bus:
        bus.send(NOTIFICATIONS, "CloseNotification", "u", notification)


def _show(source: str, title: str, body: str, hints: dict[str, tuple[str, str]]) -> int | None:
    icon = str(files("bananalock.resources") / f"{APP_NAME}.svg")
    try:
        with _sender.bus() as bus:
            # A title is never markup; a body is only where the server says so.
            if "body-markup" in bus.call(NOTIFICATIONS, "GetCapabilities", start=True):
                body = html.escape(body, quote=False)
            actions: list[str] = []
            content = map(sanitize, (icon, title, body))  # the bus drops a client that sends anything else
            arguments = (source, NEW_NOTIFICATION, *content, actions, hints, DEFAULT_EXPIRY)
            return int(bus.call(NOTIFICATIONS, "Notify", "susssasa{sv}i", *arguments))
    except DesktopError:
        return None
