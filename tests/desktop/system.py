"""A real systemd-logind on a private bus, which sees no hardware and can suspend nothing.

logind asks systemd for all that it cannot do itself, so a stand-in answers for systemd.
"""

import os
import queue
import threading
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from jeepney import DBusAddress, HeaderFields, MessageType, message_bus, new_method_return, new_signal
from jeepney import new_method_call as request
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg

from bananalock.desktop.linux.logind import LOGIND, MANAGER
from tests import lab
from tests.desktop.parts import with_private_mounts

SYSTEMD = DBusAddress(
    "/org/freedesktop/systemd1", "org.freedesktop.systemd1", "org.freedesktop.systemd1.Manager"
)
UNIT_PROPERTIES = {"LoadState": "loaded", "ActiveState": "inactive"}


@contextmanager
def answering(env, name, answer, bus="SYSTEM"):
    """Owns `name` and yields the connection. `answer(connection, call, method)` replies to each call."""
    stop = threading.Event()

    def serve():
        while not stop.is_set():
            with suppress(TimeoutError):
                call = connection.receive(timeout=0.05)
                if call.header.message_type is MessageType.method_call:
                    answer(connection, call, call.header.fields[HeaderFields.member])

    with open_dbus_connection(env[f"DBUS_{bus}_BUS_ADDRESS"]) as connection:
        connection.send_and_get_reply(message_bus.RequestName(name))
        thread = threading.Thread(target=serve)
        thread.start()
        try:
            yield connection
        finally:
            stop.set()
            thread.join()


def private_run(env):
    """Shell steps that give a program the same private /run as logind."""
    return [f"mount --bind {env['HOME']}/run /run"]


class System:
    def __init__(self, env, stack):
        self.env = env
        self.suspends = queue.SimpleQueue()
        """Gets an entry whenever the machine would have gone to sleep. It wakes at once."""
        self._stack = stack
        self._jobs = 0
        for folder in ("systemd/system", "systemd/logind.conf.d"):
            Path(env["HOME"], "run", folder).mkdir(parents=True)
        Path(env["HOME"], "run/systemd/logind.conf.d/lab.conf").write_text(
            f"[Login]\nNAutoVTs=0\nReserveVT=0\nRemoveIPC=no\nInhibitDelayMaxSec={lab.PATIENCE_S * 2}\n"
        )
        stack.enter_context(answering(env, SYSTEMD.bus_name, self._answer_for_systemd))
        self.start_logind()
        self.session = self.log_in()

    def start_logind(self):
        steps = [
            *private_run(self.env),
            "for folder in /sys /dev /var/lib /var/log; do mount -t tmpfs tmpfs $folder; done",
            "mknod /dev/null c 1 3",
            "mkdir -p /sys/power /sys/class /sys/bus /sys/fs/cgroup",
            "mount -t cgroup2 -o ro cgroup2 /sys/fs/cgroup",
            "echo mem > /sys/power/state",
        ]
        command = with_private_mounts(steps, ["/lib/systemd/systemd-logind"])
        self.logind = self._stack.enter_context(lab.service(command, self.env, LOGIND, bus="SYSTEM"))

    def log_in(self):
        """The name of a new session on the seat."""
        leader = self._stack.enter_context(lab.running(["sleep", "infinity"], self.env))
        who = (os.getuid(), leader.pid, "lab", "x11", "user", "lab")
        where = ("seat0", 0, "", self.env.get("DISPLAY", ":0"), False, "", "", [])
        with open_dbus_connection(self.env["DBUS_SYSTEM_BUS_ADDRESS"], enable_fds=True) as connection:
            call = request(MANAGER, "CreateSession", "uusssssussbssa(sv)", (*who, *where))
            name, _, _, lifeline, *_ = unwrap_msg(connection.send_and_get_reply(call, timeout=lab.PATIENCE_S))
        self._stack.enter_context(lifeline)
        return name

    def ask(self, method, signature=None, *body):
        return lab.call(self.env, MANAGER, method, signature, *body, bus="SYSTEM")

    def inhibitors(self):
        return [
            (what, mode) for what, who, _, mode, *_ in self.ask("ListInhibitors")[0] if who == "BananaLock"
        ]

    def _answer_for_systemd(self, connection, call, method):
        if method == "Get":
            connection.send(new_method_return(call, "v", (("s", UNIT_PROPERTIES.get(call.body[1], "")),)))
        elif method.endswith("Unit"):
            self._jobs += 1
            job, unit = f"{SYSTEMD.object_path}/job/{self._jobs}", call.body[0]
            if unit == "suspend.target":
                self.suspends.put(unit)
            connection.send(new_method_return(call, "o", (job,)))
            connection.send(new_signal(SYSTEMD, "JobRemoved", "uoss", (self._jobs, job, unit, "done")))
        else:
            connection.send(new_method_return(call))


@contextmanager
def running_system(env):
    """`env` must already name a private system bus."""
    with ExitStack() as stack:
        yield System(env, stack)
