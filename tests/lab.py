"""Real desktop programs, each private to one test.

Every context manager takes the environment so far and yields the one for programs that should see it.
"""

import os
import select
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from jeepney import DBusAddress, message_bus, new_method_call
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg

PATIENCE_S = 30
NO_BUS = "unix:path=/nonexistent/bus"
KEYRING_PASSWORD = b"ripe banana"
MATE = DBusAddress("/org/mate/ScreenSaver", "org.mate.ScreenSaver", "org.mate.ScreenSaver")
SECRETS = DBusAddress("/org/freedesktop/secrets", "org.freedesktop.secrets", "org.freedesktop.Secret.Service")
LOGIN_KEYRING = "/org/freedesktop/secrets/collection/login"

# Names no service folders, so the bus starts nothing by itself.
BUS_CONFIG = """<busconfig>
  <type>session</type>
  <listen>{address}</listen>
  <policy context="default">
    <allow user="*"/><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/>
  </policy>
</busconfig>"""
INHERITED_DESKTOP = (
    "XDG_",
    "DBUS_",
    "GNOME_",
    "KDE_",
    "MATE_",
    "HYPRLAND_",
    "WAYLAND_",
    "PIPEWIRE_",
    "PULSE_",
    "SWAYSOCK",
    "DISPLAY",
    "XAUTHORITY",
    "DESKTOP_SESSION",
    "SESSION_MANAGER",
    "SSH_AUTH_SOCK",
    "PYTHON_KEYRING_",
    "QT_QPA_",
)


def wait_until(condition, what="the condition", timeout=PATIENCE_S):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return value


@contextmanager
def isolated(env):
    """An empty home, with no way to the developer's display, buses, speakers, keyring or downloads."""
    # Not pytest's tmp_path: the path of a socket must stay under 108 bytes.
    with tempfile.TemporaryDirectory(prefix="lab-", ignore_cleanup_errors=True) as folder:
        home, runtime = Path(folder, "home"), Path(folder, "run")
        home.mkdir()
        runtime.mkdir(mode=0o700)
        yield {name: value for name, value in env.items() if not name.startswith(INHERITED_DESKTOP)} | {
            "HOME": str(home),
            "XDG_RUNTIME_DIR": str(runtime),
            "DBUS_SESSION_BUS_ADDRESS": NO_BUS,
            "DBUS_SYSTEM_BUS_ADDRESS": NO_BUS,
            "PULSE_SERVER": f"unix:{runtime}/pulse/native",
            "ALSA_CONFIG_PATH": os.devnull,
            "QT_QPA_PLATFORM": "offscreen",
            "GSETTINGS_BACKEND": "memory",
            "GIO_USE_VFS": "local",
            "NO_AT_BRIDGE": "1",
            "https_proxy": "http://",  # names no host, so a download fails before it connects
        }


@contextmanager
def running(command, env, **options):
    """Yield the process, and end it afterwards."""
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    with subprocess.Popen(command, env=env, **quiet | options) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(3)
            except subprocess.TimeoutExpired:
                process.kill()


def first_line(process):
    assert select.select([process.stdout], [], [], PATIENCE_S)[0], f"{process.args[0]} said nothing"
    line = process.stdout.readline().decode().strip()
    assert line, f"{process.args[0]} did not start"
    return line


def call(env, address, method, signature=None, *body, bus="SESSION"):
    with open_dbus_connection(env[f"DBUS_{bus}_BUS_ADDRESS"]) as connection:
        message = new_method_call(address, method, signature, body)
        return unwrap_msg(connection.send_and_get_reply(message, timeout=PATIENCE_S))


def has_owner(env, name, bus="SESSION"):
    return call(env, message_bus, "NameHasOwner", "s", name, bus=bus)[0]


def owner_pid(env, name, bus="SESSION"):
    return call(env, message_bus, "GetConnectionUnixProcessID", "s", name, bus=bus)[0]


@contextmanager
def service(command, env, name, bus="SESSION", **options):
    """Yield the process once it owns `name`."""
    with running(command, env, **options) as process:
        wait_until(lambda: has_owner(env, name, bus), name)
        yield process


@contextmanager
def xvfb(env, size="1024x768"):
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{size}x24", "-nolisten", "tcp", "-noreset"]
    with running(command, env, stdout=subprocess.PIPE) as server:
        yield env | {"DISPLAY": f":{first_line(server)}", "XDG_SESSION_TYPE": "x11"}


@contextmanager
def message_bus_daemon(env, bus):
    """The address depends on `env` alone, so a second run stands for a restarted bus."""
    runtime = Path(env["XDG_RUNTIME_DIR"])
    address = f"unix:abstract={runtime / bus}"  # a file would be out of reach for mate-screensaver's user
    config = runtime / f"{bus}.conf"
    config.write_text(BUS_CONFIG.format(address=address))
    command = ["dbus-daemon", "--nofork", "--print-address", f"--config-file={config}"]
    with running(command, env, stdout=subprocess.PIPE) as daemon:
        first_line(daemon)
        yield env | {f"DBUS_{bus}_BUS_ADDRESS": address}


def session_bus(env):
    return message_bus_daemon(env, "SESSION")


@contextmanager
def mate_screensaver(env):
    """Needs a display and a session bus."""
    user = "nobody" if os.geteuid() == 0 else None  # it lets root in at any key, with no password
    with service(["mate-screensaver", "--no-daemon"], env, MATE.bus_name, user=user, cwd="/"):
        mate_is_active(env)  # it takes the name before it starts to answer
        yield env | {"XDG_CURRENT_DESKTOP": "MATE"}


def mate_is_active(env):
    return call(env, MATE, "GetActive")[0]


def lock_mate(env):
    """Lock as the user would."""
    with open_dbus_connection(env["DBUS_SESSION_BUS_ADDRESS"]) as connection:
        connection.send(new_method_call(MATE, "Lock"))  # never answered
        wait_until(lambda: mate_is_active(env), "MATE to lock")


def unlock_mate(env):
    """Looks to everyone else as if the password had been typed."""
    call(env, MATE, "SetActive", "b", False)
    wait_until(lambda: not mate_is_active(env), "MATE to unlock")


@contextmanager
def gnome_keyring(env):
    """An unlocked Secret Service. Needs a session bus."""
    command = ["gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets"]
    reader, writer = os.pipe()
    os.write(writer, KEYRING_PASSWORD)
    os.close(writer)
    with os.fdopen(reader) as password, service(command, env, SECRETS.bus_name, stdin=password):
        wait_until(lambda: call(env, SECRETS, "ReadAlias", "s", "default") == (LOGIN_KEYRING,), "a keyring")
        yield env


def lock_keyring(env):
    call(env, SECRETS, "Lock", "ao", [LOGIN_KEYRING])


def xdotool(env, *arguments):
    """What xdotool printed; nothing if it failed."""
    command = ["xdotool", *map(str, arguments)]
    return subprocess.run(command, env=env, capture_output=True, text=True, timeout=PATIENCE_S).stdout.strip()


@contextmanager
def trayer(env):
    """An XEmbed tray, 200 by 32 pixels, in the top left corner. Needs a display. Qt gets real windows."""
    place = ["--edge", "top", "--align", "left", "--widthtype", "pixel", "--width", "200", "--height", "32"]
    with running(["trayer", *place], env):
        wait_until(lambda: xdotool(env, "search", "--onlyvisible", "--class", "trayer"), "trayer")
        yield env | {"QT_QPA_PLATFORM": "xcb"}
