"""How long each camera takes to give its first picture."""

from collections.abc import Mapping

from bananalock.camera.device import Device, hardware_of

SHORTEST_OPENING_S = 4.0
LONGEST_OPENING_S = 25.0
MARGIN = 1.5
MEMORY = 0.9
"""A slow opening is remembered, less by this factor at each quicker one."""


class OpeningTimes:
    def __init__(self, known: Mapping[str, float]) -> None:
        """By `hardware_of` each camera's id."""
        self._known = dict(known)

    def of(self, camera: Device) -> float | None:
        return self._known.get(hardware_of(camera.id))

    def allowance_s(self, camera: Device) -> float:
        """If it has given no picture after this long, it counts as covered."""
        took_s = self._known.get(hardware_of(camera.id), LONGEST_OPENING_S)
        return min(max(MARGIN * took_s, SHORTEST_OPENING_S), LONGEST_OPENING_S)

    def is_slow(self, camera: Device) -> bool:
        return MARGIN * (self.of(camera) or 0.0) > SHORTEST_OPENING_S

    def note(self, camera: Device, took_s: float) -> None:
        self._known[hardware_of(camera.id)] = max(took_s, MEMORY * (self.of(camera) or 0.0))

    def note_given_up(self, camera: Device) -> None:
        """Otherwise a camera that has become slow would never get the time to show it."""
        self.note(camera, self.allowance_s(camera))
