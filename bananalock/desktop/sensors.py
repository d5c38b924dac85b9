"""What the computer is doing and where it is, for the rules about films, power and networks."""

import logging
from collections.abc import Callable, Iterable
from typing import TypeVar

import psutil

from bananalock.desktop.awake import KeepAwake
from bananalock.desktop.protocols import DesktopError

T = TypeVar("T")

log = logging.getLogger(__name__)


class SystemSensors:
    def __init__(
        self, ours: KeepAwake, kept_awake: Callable[[bool], bool], networks: Callable[[], Iterable[str]]
    ) -> None:
        """`kept_awake` is told whether `ours` is held. It and `networks` may raise DesktopError."""
        self._ours, self._kept_awake, self._networks = ours, kept_awake, networks

    def screen_kept_awake(self) -> bool:
        we_inhibit = self._ours.held
        kept_awake = _read(lambda: self._kept_awake(we_inhibit), False)
        if self._ours.held and not we_inhibit:  # ours began meanwhile, and may be what was seen
            return self.screen_kept_awake()
        return kept_awake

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
