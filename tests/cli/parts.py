"""Commands that go on running, and commands in a terminal."""

import os
import select
import subprocess
from contextlib import contextmanager

from tests import lab
from tests.footage_fixtures import command_line

PATIENCE_S = 60


class Following:
    def __init__(self, process):
        self.process = process

    def line(self):
        return lab.first_line(self.process)


@contextmanager
def following(home, *arguments):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "bufsize": 0}
    env = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    with lab.running(command_line(home, *arguments), env, **pipes) as process:
        yield Following(process)


def in_a_terminal(command, prompt=None, answer=None):
    """The exit status, after typing `answer` at `prompt`."""
    ours, theirs = os.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    try:
        with lab.running(command, os.environ, start_new_session=True, **streams) as process:
            shown = b""
            while prompt and prompt.encode() not in shown:
                assert select.select([ours], [], [], PATIENCE_S)[0], shown
                shown += os.read(ours, 1000)
            if prompt:
                os.write(ours, f"{answer}\n".encode())
            return process.wait(PATIENCE_S)
    finally:
        os.close(ours)
        os.close(theirs)
