"""What the computer is doing and where it is, for the rules about films, power and networks."""

import logging
from collections.abc import Callable, Iterable
from typing import TypeVar

import psutil

from bananalock.desktop.protocols import DesktopError

T = TypeVar("T")

log = logging.getLogger(__name__)


class SystemSensors:
    def __init__(self, kept_awake: Callable[[], bool], networks: Callable[[], Iterable[str]]) -> None:
        """Both may raise DesktopError."""
        self._kept_awake, self._networks = kept_awake, networks

    def screen_kept_awake(self) -> bool:
        return _read(self._kept_awake, False)

    def on_mains(self) -> bool:
        battery = _read(psutil.sensors_battery, None)
        return bool(battery and battery.power_plugged)

    def networks(self) -> frozenset[str]:
        return _read(lambda: frozenset(self._networks()), frozenset())


def _read(sensor: Callable[[], T], unknown: T) -> T:
    try:
        return sensor()
    except (DesktopError, OSError) as error:
        log.debug("A sensor could not be read: %s", error)
        return unknown
