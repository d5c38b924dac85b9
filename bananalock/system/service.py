"""The service. systemd starts one for each connection, which is its standard input, and it answers once."""

import sys

assert sys.platform == "linux"

import fcntl
import logging
import os
import socket

from bananalock.errors import UserError
from bananalock.system import paths, sessions
from bananalock.system.account import Account
from bananalock.system.client import Client
from bananalock.system.obstacles import Obstacle, Stopped
from bananalock.system.protocol import Answer, Link, ProtocolError

REQUEST_WITHIN_S = 2.0

log = logging.getLogger(__name__)


def _take_turn() -> None:
    """Held until the process ends. There is one camera, and the counters must not be raced."""
    try:
        fcntl.flock(
            os.open(paths.STATE / "lock", os.O_RDWR | os.O_CREAT, 0o600), fcntl.LOCK_EX | fcntl.LOCK_NB
        )
    except BlockingIOError:
        raise Stopped(Obstacle.IN_USE) from None


def _check_session(link: Link, account: Account) -> None:
    if obstacle := sessions.obstacle(account.uid, sessions.situation_of(link.pid, account.uid)):
        raise Stopped(obstacle)


def _authenticate(link: Link, account: Account) -> Answer:
    _check_session(link, account)
    _take_turn()
    counters = account.counters()
    from bananalock.system.face_check import check  # slow to import, and a refusal should be quick

    verdict = check(account, counters, Client(link))
    if verdict.accepted:
        _check_session(link, account)  # the prompts took several seconds
    return Answer(verdict.accepted, verdict.reason)


def _answer(link: Link) -> Answer:
    match link.receive(REQUEST_WITHIN_S):
        case {"ask": "authenticate", "uid": int(uid)}:
            return _authenticate(link, Account(uid))
        case {"ask": "enroll", "uid": int(uid), "camera": str(camera), "settings": dict(settings)}:
            from bananalock.system.enrolling import enrol

            _take_turn()
            try:
                return Answer(True, enrol(Account(uid), camera, settings, Client(link)))
            except UserError as error:
                return Answer(False, str(error))
        case {"ask": "status", "uid": int(uid)}:
            _take_turn()
            Account(uid).counters()
            return Answer(False, "")
    raise ProtocolError("the request is not understood")


def main() -> None:
    logging.basicConfig(format="%(message)s")
    try:
        link = Link(socket.socket(fileno=sys.stdin.fileno()))
        try:
            answer = _answer(link)
        except Stopped as stopped:
            answer = Answer(False, stopped.reason)
        link.send(answer._asdict())
    except (OSError, UserError) as error:
        log.error("Ended without an answer: %s", error)
        os._exit(1)
    os._exit(0)  # unloading the models would keep the next request waiting


if __name__ == "__main__":
    main()
