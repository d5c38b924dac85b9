"""One private root serves every test that is marked `system`."""

import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests import lab
from tests.system import private_root
from tests.system.private_root import BUILD, PACKAGE, PrivateRoot
from tests.system.sitter import Sitter
from tests.system.terminal import PASSWORDS, Terminal

ACCOUNTS = """
useradd -m -s /bin/bash -G sudo,video alice
useradd -m -s /bin/bash -G sudo bob
chpasswd
ssh-keygen -q -N '' -t ed25519 -f /root/.ssh/id_ed25519
install -D -o alice /root/.ssh/id_ed25519.pub /home/alice/.ssh/authorized_keys
echo 'Defaults timestamp_timeout=0, !lecture' > /etc/sudoers.d/always-ask
echo 'polkit.addAdminRule(function(_, subject) { return ["unix-user:" + subject.user]; });' \
    > /etc/polkit-1/rules.d/10-own-password.rules
echo UserStopDelaySec=0 >> /etc/systemd/logind.conf
systemctl restart systemd-logind
cp -a /etc/pam.d /root/pam-before
"""
FIGURES = []
FACE_TRIES = 3


def pytest_terminal_summary(terminalreporter):
    for line in FIGURES:
        terminalreporter.write_line(line)


@pytest.fixture(scope="session")
def figure():
    """Times are reported at the end, and never asserted."""
    return FIGURES.append


@pytest.fixture(scope="session")
def root():
    """Booted, with two accounts and the model webcam's driver. The package is at /root/package.deb."""
    before = private_root.host_state()
    with ExitStack() as stack:
        changes, shared = (
            Path(stack.enter_context(tempfile.TemporaryDirectory(dir=at))) for at in (BUILD, "/dev/shm")
        )
        shared.chmod(0o755)
        (changes / "upper/root").mkdir(mode=0o700, parents=True)
        shutil.copy(PACKAGE, changes / "upper/root/package.deb")
        root = PrivateRoot(changes, shared)
        stack.callback(root.stop)
        root.boot()
        root.run(ACCOUNTS, "".join(f"{name}:{password}\n" for name, password in PASSWORDS.items()))
        hook = (
            (Path(__file__).parent / "driver/sitecustomize.py").read_text().replace("@SHARED@", str(shared))
        )
        root.run("tee /etc/python3.*/sitecustomize.py", hook)
        root.run(
            "cat > /usr/bin/admin; chmod +x /usr/bin/admin",
            (Path(__file__).parent / "driver/admin").read_text(),
        )
        yield root
    assert private_root.host_state() == before


@pytest.fixture(scope="session")
def sitter(root):
    return Sitter(root.shared)


@pytest.fixture(scope="session")
def with_face(sitter, figure):
    """Runs a command until the owner is accepted. It is in real time, so a busy machine can cost a try."""
    accepted = []

    def with_face(terminal, command="sudo id", **options):
        for _ in range(FACE_TRIES):
            result = terminal.run(command, sitter.make, **options)
            accepted.append(result.accepted)
            if result.accepted:
                return result
            assert result.steps_at, result.text
        pytest.fail(result.text)

    yield with_face
    figure(f"The owner was accepted in {sum(accepted)} of {len(accepted)} tries")


@pytest.fixture
def log_in(root):
    """`log_in(Terminal.local, "alice")` lasts until the test ends."""
    terminals = []

    def log_in(kind, *arguments, **options):
        terminals.append(kind(root, *arguments, **options))
        return terminals[-1]

    yield log_in
    root.run("loginctl kill-user --signal=KILL alice; true", check=False)
    root.run("loginctl kill-user --signal=KILL bob; true", check=False)
    for terminal in terminals:
        terminal.close()
    lab.wait_until(lambda: not root.run("ls /run/systemd/users"), "the sessions to end")
    root.run("systemctl stop 'user@*' 'user-runtime-dir@*'; systemctl reset-failed")  # and their start limits


@pytest.fixture
def alice(root, sitter, log_in):
    """Enrolled, logged in with her password at the machine, and sitting at the camera."""
    root.run("test -x /usr/bin/bananalock || apt-get -qq install /root/package.deb")
    terminal = log_in(Terminal.local, "alice", password=True)
    if "pam-helper" not in root.run("cat /etc/pam.d/common-auth"):
        sitter.sit("talking")
        enrolled = terminal.run("sudo bananalock system enroll")
        assert enrolled.status == 0, enrolled.text
    sitter.sit("owner")
    return terminal
