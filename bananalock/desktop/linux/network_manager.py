"""The networks that NetworkManager has connected the computer to."""

from jeepney import DBusAddress

from bananalock.desktop.linux.bus import Bus, BusKind, address_of

SERVICE = "org.freedesktop.NetworkManager"
ACTIVATED = 2
TYPES_OF_A_PLACE = ("802-11-wireless", "802-3-ethernet")
"""Loopback, bridges, VPNs and mobile broadband go wherever the computer goes."""


def connected() -> list[str]:
    with Bus(BusKind.SYSTEM) as bus:
        paths = bus.properties(address_of(SERVICE))["ActiveConnections"]
        active = [
            bus.properties(DBusAddress(path, SERVICE, f"{SERVICE}.Connection.Active")) for path in paths
        ]
    return [each["Id"] for each in active if each["State"] == ACTIVATED and each["Type"] in TYPES_OF_A_PLACE]
