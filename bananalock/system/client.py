"""The service's view of whoever asked."""

import sys

assert sys.platform == "linux"

import select

from bananalock import clock
from bananalock.system.protocol import Link

ALIVE_EVERY_S = 0.5


class Client:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._said = ""
        self._sent_at = clock.now()

    def say(self, text: str = "") -> None:
        """Call it for every picture. A text is sent when it changes. Raises OSError once they have gone."""
        news = text not in ("", self._said)
        if news or clock.now() - self._sent_at >= ALIVE_EVERY_S:
            self._link.send({"say": text} if news else {})
            self._said, self._sent_at = text or self._said, clock.now()

    def is_waiting(self) -> bool:
        """They send nothing after the request, so anything to read is a hang-up."""
        return not select.select([self._link.connection], [], [], 0)[0]
