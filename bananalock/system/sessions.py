"""Whether a process belongs to someone who is at this machine now, according to logind."""

import sys

assert sys.platform == "linux"

from dataclasses import dataclass

from jeepney import DBusAddress

from bananalock.desktop.linux.bus import Bus, BusKind
from bananalock.desktop.linux.logind import LOGIND, MANAGER
from bananalock.desktop.protocols import DesktopError
from bananalock.system.obstacles import Obstacle

CAMERA_SEAT = "seat0"


@dataclass(frozen=True)
class Session:
    remote: bool
    in_front: bool
    """Active and unlocked, on the machine's main seat."""
    has_caller: bool


@dataclass(frozen=True)
class Situation:
    caller_uid: int | None
    """Whose session or user manager the process runs under."""
    sessions: tuple[Session, ...]
    """Of the account that is to authenticate."""
    lid_closed: bool


def obstacle(uid: int, situation: Situation) -> Obstacle | None:
    if situation.caller_uid != uid:
        return Obstacle.INACTIVE if situation.caller_uid is None else Obstacle.OTHER_ACCOUNT
    # Through tmux or systemd-run, a remote session can start processes that look local.
    if any(session.remote for session in situation.sessions):
        return Obstacle.REMOTE
    # Most desktops start terminals from the user manager, outside any session.
    own = [session for session in situation.sessions if session.has_caller] or situation.sessions
    if not any(session.in_front for session in own):
        return Obstacle.INACTIVE
    return Obstacle.LID_CLOSED if situation.lid_closed else None


def situation_of(pid: int, uid: int) -> Situation:
    """Raises DesktopError."""
    with Bus(BusKind.SYSTEM) as bus:
        user = _by_pid(bus, "User", pid)
        own = _by_pid(bus, "Session", pid)
        sessions = []
        for _, owner, _, seat, path in bus.call(MANAGER, "ListSessions"):
            if owner == uid:
                facts = bus.properties(DBusAddress(path, LOGIND, f"{LOGIND}.Session"))
                sessions.append(
                    Session(
                        remote=bool(facts["Remote"] or facts["RemoteHost"]),
                        in_front=seat == CAMERA_SEAT and facts["Active"] and not facts["LockedHint"],
                        # Since systemd 256 the user manager has a session of its own.
                        has_caller=path == own and facts["Class"] != "manager",
                    )
                )
        caller_uid = bus.properties(DBusAddress(user, LOGIND, f"{LOGIND}.User"))["UID"] if user else None
        return Situation(caller_uid, tuple(sessions), bool(bus.properties(MANAGER)["LidClosed"]))


def _by_pid(bus: Bus, kind: str, pid: int) -> str | None:
    try:
        return str(bus.call(MANAGER, f"Get{kind}ByPID", "u", pid))
    except DesktopError as error:
        if getattr(error.__cause__, "name", None) == f"{LOGIND}.No{kind}ForPID":
            return None
        raise
