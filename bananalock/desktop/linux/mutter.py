"""Input as GNOME's compositor reports it."""

from collections.abc import Generator

from jeepney import DBusAddress

from bananalock.desktop.background import Wait
from bananalock.desktop.linux.bus import Bus, BusKind
from bananalock.desktop.protocols import DesktopError

SERVICE = "org.gnome.Mutter.IdleMonitor"
MONITOR = DBusAddress("/org/gnome/Mutter/IdleMonitor/Core", SERVICE, SERVICE)


def inputs(wait: Wait) -> Generator[float | None, None, None]:
    with Bus(BusKind.SESSION) as bus:
        bus.subscribe_to_owner(SERVICE)
        bus.subscribe(MONITOR, "WatchFired")
        # Unlike an idle watch, this kind fires whatever inhibitors are held. It fires once.
        bus.call(MONITOR, "AddUserActiveWatch")
        yield bus.call(MONITOR, "GetIdletime") / 1000
        while True:
            if any(signal == "NameOwnerChanged" for signal, _ in bus.next_signals(wait)):
                raise DesktopError("GNOME Shell has closed.")
            yield 0.0
            bus.call(MONITOR, "AddUserActiveWatch")
