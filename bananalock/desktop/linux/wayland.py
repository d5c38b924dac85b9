"""Input, inhibitors and the lock, as a Wayland compositor reports them."""

import sys

assert sys.platform == "linux"

from collections.abc import Generator

from bananalock.clock import now
from bananalock.desktop.background import Wait
from bananalock.desktop.linux.wayland_client import Client, connected

GAP_MS = 100
"""The compositor reports input only as the end of a gap, so the gap asked for is short."""
SHORTEST_GAP_MS = 1
"""Even a moving mouse leaves one."""
BUSY_S = 0.3
"""No gap for this long means that the mouse is moving."""
INHIBITED_S = 20.0
"""No gap for this long means that a program holds off idleness, which hides real input."""

SEAT, IDLE_NOTIFIER, KDE_IDLE = b"wl_seat", b"ext_idle_notifier_v1", b"org_kde_kwin_idle"
GET_IDLE, GET_INPUT_IDLE = 1, 2
"""The second came with version 2, and ignores inhibitors."""
GET_KDE_TIMEOUT = 0
IDLED, RESUMED = 0, 1
LOCK_NOTIFIER = b"hyprland_lock_notifier_v1"
GET_LOCK_NOTIFICATION, LOCKED = 1, 0


def _gap_notification(client: Client) -> int:
    seat = client.bind(SEAT)
    if client.offers(IDLE_NOTIFIER, 2):
        return client.create(client.bind(IDLE_NOTIFIER, 2), GET_INPUT_IDLE, GAP_MS, seat)
    if client.offers(IDLE_NOTIFIER):
        return client.create(client.bind(IDLE_NOTIFIER), GET_IDLE, GAP_MS, seat)
    return client.create(client.bind(KDE_IDLE), GET_KDE_TIMEOUT, seat, GAP_MS)


def inputs(wait: Wait) -> Generator[float | None, None, None]:
    with connected(wait) as client:
        notification = _gap_notification(client)
        idled, resumed = (notification, IDLED), (notification, RESUMED)
        yield 0.0  # nothing tells how long the desk was idle before we asked
        idle, last_gap = False, now()
        while True:
            while backlog := client.receive(deadline=now()):
                if backlog[0] in (idled, resumed):
                    idle, last_gap = backlog[0] == idled, now()
            if not idle and now() - last_gap > INHIBITED_S:
                yield None
                idle = client.wait_for(idled)
            elif idle or client.wait_for(idled, BUSY_S):
                client.wait_for(resumed)
                idle, last_gap = False, now()
            yield 0.0


def idleness_is_inhibited() -> bool:
    """Whether the notification that heeds inhibitors stays silent while the other reports a gap."""
    with connected() as client:
        seat, notifier = client.bind(SEAT), client.bind(IDLE_NOTIFIER, 2)
        heeding = client.create(notifier, GET_IDLE, SHORTEST_GAP_MS, seat)
        ignoring = client.create(notifier, GET_INPUT_IDLE, SHORTEST_GAP_MS, seat)
        deadline, gap_seen = now() + BUSY_S, False
        while message := client.receive(deadline):
            if message[0] == (heeding, IDLED):
                return False
            gap_seen |= message[0] == (ignoring, IDLED)
        return gap_seen


def lock_is_unconfirmed() -> bool:
    """Only Hyprland can tell. Elsewhere this is False."""
    with connected() as client:
        if not client.offers(LOCK_NOTIFIER):
            return False
        notification = client.create(client.bind(LOCK_NOTIFIER), GET_LOCK_NOTIFICATION)
        return (notification, LOCKED) not in dict(client.round_trip())
