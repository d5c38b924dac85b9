"""What the service keeps for one account, and whether its password is needed."""

import sys

assert sys.platform == "linux"

import pwd
from dataclasses import replace

from bananalock import clock
from bananalock.auth import counters
from bananalock.auth.counters import Counters
from bananalock.home import Home, write_private
from bananalock.system import password_notes, paths
from bananalock.system.obstacles import Obstacle, Stopped


class Account:
    def __init__(self, uid: int) -> None:
        try:
            self.uid, self.name = uid, pwd.getpwuid(uid).pw_name
        except KeyError:
            raise Stopped(Obstacle.NOT_ENROLLED) from None
        self.home = Home.at(paths.STATE / str(uid))

    def counters(self) -> Counters:
        """Raises Stopped if only the password will do. Each new password clears the failures, once."""
        if not paths.is_enrolled(self.uid):
            raise Stopped(Obstacle.NOT_ENROLLED)
        if (password_at := password_notes.read(self.uid)) is None:
            raise Stopped(Obstacle.NO_PASSWORD_YET)
        used = self.home.data / "password-used"
        if not used.exists() or used.read_text() != repr(password_at):
            counters.save(self.home, Counters(password_at))
            write_private(used, repr(password_at).encode())
        current = counters.load(self.home)
        if reason := current.password_needed(clock.now()):
            raise Stopped(reason)
        return current

    def save(self, current: Counters, *, unfinished: bool = False) -> None:
        """An `unfinished` attempt is stored as a failure, so that ending it early gains nothing."""
        counters.save(self.home, replace(current, failures=current.failures + unfinished))
