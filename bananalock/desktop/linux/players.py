"""Playing a sound through PulseAudio, PipeWire or ALSA."""

import sys

assert sys.platform == "linux"

import os

from bananalock.desktop import commands
from bananalock.desktop.protocols import DesktopError

PLAYERS = (
    ("paplay", "--latency-msec=40", "--client-name=BananaLock", "--property=media.role=event"),
    ("pw-play", "--latency=40ms", "--media-role=Notification"),
    ("aplay", "--quiet", "--nonblock"),
)
"""paplay serves PipeWire too, and comes first since PipeWire may be running for video alone."""


def play(wav: bytes) -> None:
    """Returns when the sound has ended. Raises DesktopError if no player could play it."""
    errors = []
    # A file in memory, and not a pipe: versions of pw-play disagree on what a pipe holds.
    with os.fdopen(os.memfd_create("sound"), "wb", buffering=0) as file:
        file.write(wav)
        for player in PLAYERS:
            try:
                commands.run([*player, "/dev/stdin"], stdin=file.fileno())
            except commands.TimedOut:
                raise  # the next player would be seconds late
            except DesktopError as error:
                errors.append(str(error))
            else:
                return
    raise DesktopError(" ".join(errors))
