"""A Debian system with real systemd as its init, in namespaces of its own. Nothing here runs on the host."""

import hashlib
import os
import platform
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from tests import lab

REPOSITORY = Path(__file__).parents[2]
BUILD = REPOSITORY / "build/system"
BASE, PACKAGE = BUILD / "base", BUILD / "package.deb"
PACKAGES = (
    *(
        "adduser",
        "dbus",
        "dbus-user-session",
        "libpam-systemd",
        "lintian",
        "openssh-client",
        "openssh-server",
    ),
    *("pkexec", "polkitd", "procps", "python3", "sudo", "systemd", "systemd-sysv", "tmux"),
)
NAMESPACES = ("cgroup", "ipc", "mnt", "net", "pid", "uts")
ENVIRONMENT = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "DEBIAN_FRONTEND": "noninteractive", "TERM": "dumb"}
HOST_FILES = ("pam.d/*", "sudoers", "sudoers.d/*", "passwd", "group", "shadow", "systemd/system/**/*")
PATIENCE_S = 600


def host_state():
    files = (file for pattern in HOST_FILES for file in Path("/etc").glob(pattern))
    return {file: hashlib.sha256(file.read_bytes()).digest() for file in files if file.is_file()}


def _mirror(release):
    listing = [
        "apt-get",
        "indextargets",
        "--format",
        "$(REPO_URI)",
        f"Codename: {release}",
        "Component: main",
    ]
    return subprocess.check_output(listing, text=True).split()[0]


def make_base(dependencies):
    """The host's release with `PACKAGES` and `dependencies`. It is kept, and never changed by a test."""
    folder, stamp = BASE, BUILD / "base.txt"
    release = platform.freedesktop_os_release()["VERSION_CODENAME"]
    wanted = [release, *PACKAGES, *dependencies]
    made = stamp.read_text().split() if stamp.exists() else []
    apart = ["unshare", "--mount", "--pid", "--uts", "--ipc", "--fork", "--kill-child"]
    options = {"check": True, "env": os.environ | ENVIRONMENT, "stdout": sys.stderr}
    if made[:1] != [release]:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        subprocess.run(
            [*apart, "debootstrap", "--variant=minbase", release, folder, _mirror(release)], **options
        )
        stamp.write_text(release)
    if made != wanted:
        shutil.copy("/etc/hosts", folder / "etc/hosts")
        (folder / "etc/dpkg/dpkg.cfg.d/quick").write_text("force-unsafe-io\n")
        no_daemons = folder / "usr/sbin/policy-rc.d"  # this step has the host's network
        no_daemons.write_text("#!/bin/sh\nexit 101\n")
        no_daemons.chmod(0o755)
        install = f"apt-get -qq update && apt-get -qq install --no-install-recommends {' '.join(wanted[1:])}"
        subprocess.run([*apart, f"--root={folder}", "--mount-proc", "sh", "-c", install], **options)
        no_daemons.unlink()
        (folder / "etc/hostname").write_text("localhost\n")
        stamp.write_text("\n".join(wanted))


class PrivateRoot:
    def __init__(self, changes, shared):
        """`shared` is a folder under /dev/shm, which has the same path inside."""
        self._folders, self.shared = (BASE, changes, shared), shared
        mounted = next(
            part.mountpoint for part in psutil.disk_partitions(all=True) if part.fstype == "cgroup2"
        )
        own = Path("/proc/self/cgroup").read_text().rpartition("0::/")[2].strip()
        self._cgroup = Path(mounted, own, f"bananalock-test-{os.getpid()}")
        self._unshare = self._init = None

    def boot(self):
        self._cgroup.mkdir()
        unshare = "unshare --cgroup --ipc --mount --net --pid --uts --fork --kill-child"
        script = Path(__file__).with_name("boot.sh")
        command = f'echo $$ > "$0/cgroup.procs" && exec {unshare} sh "$@"'
        self._unshare = psutil.Popen(
            ["sh", "-c", command, self._cgroup, script, *self._folders],
            stdin=subprocess.DEVNULL,
            env=ENVIRONMENT,
        )

        def init():
            assert self._unshare.poll() is None, "the private root did not start"
            return next((child for child in self._unshare.children() if child.name() == "systemd"), None)

        self._init = lab.wait_until(init, "systemd")
        ready = "systemctl is-active multi-user.target"
        lab.wait_until(lambda: self.run(ready, check=False).strip() == "active", "the end of the boot")

    def stop(self):
        if self._unshare is None:
            return
        for process in self._unshare.children() if self._unshare.poll() is None else ():
            process.send_signal(signal.SIGKILL)  # with process 1, the kernel ends all the others
        self._unshare.wait()
        self._unshare = self._init = None

        def removed():
            for folder, _, _ in os.walk(self._cgroup, topdown=False):
                with suppress(OSError):
                    Path(folder).rmdir()
            return not self._cgroup.exists()

        lab.wait_until(removed, "the control group to empty")

    def entering(self):
        """The only way in. It refuses unless the root and the namespaces there are not the host's."""
        inside = Path("/proc", str(self._init.pid))
        assert self._init.is_running()
        assert not (inside / "root").samefile("/")
        for name in NAMESPACES:
            assert not (inside / "ns" / name).samefile(f"/proc/self/ns/{name}")
        return ["nsenter", "--all", "--root", "--wd", f"--target={self._init.pid}"]

    def run(self, script, stdin="", check=True):
        """As root. Returns what it printed."""
        done = subprocess.run(
            [*self.entering(), "sh", "-ec", script],
            input=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env=ENVIRONMENT,
            timeout=PATIENCE_S,
        )
        assert not (check and done.returncode), f"{script}\n{done.stdout}"
        return done.stdout

    def write(self, path, text):
        self.run(f'mkdir -p "$(dirname {path})"; cat > {path}', text)
