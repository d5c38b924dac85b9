"""A shell in a real logind session of the private root, and someone typing at it."""

import re
import time
from dataclasses import dataclass, field

import pexpect

from bananalock.system.prompting import STEP_WORDS
from tests.system.private_root import ENVIRONMENT

PASSWORDS = {"alice": "alices-secret", "bob": "bobs-secret", "root": "roots-secret"}
PASSWORD_PROMPT = r"(?:\[sudo\] password for \w+|Password|This change needs the password of \w+): "
STEP_PROMPT = f"({'|'.join(STEP_WORDS.values())}) \\(\\d of \\d\\)"
STEPS = {words: step for step, words in STEP_WORDS.items()}
ANSWER = r": accepted\.|Use your password\."
ENDED = r"ended with (\d+)\."
PATIENCE_S = 90


@dataclass
class Result:
    text: str = ""
    status: int | None = None
    steps_at: list[float] = field(default_factory=list)
    passwords_at: list[float] = field(default_factory=list)
    """Like `steps_at`, in seconds after Enter."""
    answered_at: float | None = None
    """When the face check ended, on the monotonic clock."""

    @property
    def is_root(self):
        return self.status == 0 and "uid=0(root)" in self.text

    @property
    def accepted(self):
        return ": accepted." in self.text

    @property
    def by_face(self):
        return self.is_root and not self.passwords_at

    @property
    def by_password(self):
        return self.is_root and len(self.passwords_at) == 1 and not self.accepted


class Terminal:
    def __init__(self, root, command, user, password=False):
        self.user = user
        program, *arguments = [*root.entering(), "systemd-run", "--quiet", "--pty", "--collect", *command]
        self.child = pexpect.spawn(program, arguments, env=ENVIRONMENT, encoding="utf-8", timeout=PATIENCE_S)
        self.child.delaybeforesend = None
        if password:
            self.child.expect("assword: ")
            self.child.sendline(PASSWORDS[user])
        self.child.expect(r"\$ ")
        self.session = re.search(r"session=(\w*)\.", self.run('echo "session"=$XDG_SESSION_ID.').text)[1]

    @classmethod
    def local(cls, root, user, password=False):
        login = ["login", "-p", *([] if password else ["-f"]), user]
        terminal = cls(root, ["--setenv=XDG_SEAT=seat0", "--setenv=TERM=dumb", *login], user, password)
        root.run(f"loginctl activate {terminal.session}")
        return terminal

    @classmethod
    def ssh(cls, root, user):
        """To the private root's own sshd, on its own loopback."""
        return cls(root, ["ssh", "-o", "StrictHostKeyChecking=no", f"{user}@127.0.0.1"], user)

    def run(self, command, on_step=lambda step: None, passwords=None):
        """Answers each password prompt with the next of `passwords`, or else with the user's own."""
        result, began, passwords = Result(), time.monotonic(), iter(passwords or ())
        self.child.sendline(f'{command}; echo "ended" with $?.')
        while result.status is None:
            found = self.child.expect([STEP_PROMPT, PASSWORD_PROMPT, ANSWER, ENDED])
            result.text += self.child.before + self.child.after
            if found == 0:
                result.steps_at.append(time.monotonic() - began)
                on_step(STEPS[self.child.match[1]])
            elif found == 1:
                result.passwords_at.append(time.monotonic() - began)
                self.child.sendline(next(passwords, PASSWORDS[self.user]))
            elif found == 2:
                result.answered_at = time.monotonic()
            else:
                result.status = int(self.child.match[1])
        return result

    def close(self):
        self.child.close(force=True)
