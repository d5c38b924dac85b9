"""Films, mains power and networks."""

import sys
from contextlib import closing, contextmanager
from subprocess import PIPE

import psutil
import pytest
from jeepney import HeaderFields, new_method_return
from Xlib.display import Display

from bananalock.desktop.detect import KeepAwake, find_sensors
from bananalock.desktop.linux import wayland
from bananalock.desktop.linux.awake import SESSION_MANAGER, WHO
from bananalock.desktop.linux.bus import Bus, BusKind, address_of
from tests import lab
from tests.desktop.compositor import Compositor
from tests.desktop.screensaver_models import Plasma, Xfce
from tests.desktop.system import answering

INHIBIT_SUSPEND, INHIBIT_IDLE = 4, 8
X11_PLAYER = """
from ctypes import CDLL, c_void_p
x11, saver = CDLL("libX11.so.6"), CDLL("libXss.so.1")
x11.XOpenDisplay.restype = c_void_p
display = c_void_p(x11.XOpenDisplay(None))
while True:
    saver.XScreenSaverSuspend(display, int(input()))
    x11.XSync(display, 0)
    print("done", flush=True)
"""
"""Does what mpv and Chromium do."""


@pytest.fixture
def ours(closed):
    return closed(KeepAwake())


@pytest.fixture
def sensors(ours):
    return find_sensors(ours)


@contextmanager
def inhibiting(service, signature, *arguments):
    with Bus(BusKind.SESSION) as bus:
        bus.call(address_of(service), "Inhibit", signature, *arguments)
        yield


def test_with_no_desktop_nothing_is_known(sensors):
    assert (sensors.screen_kept_awake(), sensors.networks()) == (False, frozenset())


def test_a_film_on_mate(mate_screensaver, ours, sensors):
    ours.hold(True)
    lab.wait_until(lambda: lab.call(mate_screensaver, lab.MATE, "GetInhibitors")[0])
    assert not sensors.screen_kept_awake()
    with inhibiting(lab.MATE.bus_name, "ss", "Films", f'Not Application="{WHO}";'):
        assert sensors.screen_kept_awake()
    lab.wait_until(lambda: not sensors.screen_kept_awake())


@pytest.mark.slow
def test_a_film_under_a_session_manager(xvfb, session_bus, add, ours, sensors, tmp_path):
    """MATE's has the interface of GNOME's and Cinnamon's."""
    env = add(lambda env: lab.message_bus_daemon(env, "SYSTEM")) | {"PATH": str(tmp_path)}
    with lab.service(["/usr/bin/mate-session", f"--autostart={tmp_path}"], env, SESSION_MANAGER):
        ours.hold(True)
        lab.wait_until(
            lambda: lab.call(env, address_of(SESSION_MANAGER), "IsInhibited", "u", INHIBIT_IDLE)[0]
        )
        with inhibiting(SESSION_MANAGER, "susu", "Music", 0, "Playing audio", INHIBIT_SUSPEND):
            assert not sensors.screen_kept_awake()
            with inhibiting(
                SESSION_MANAGER, "susu", "Slides", 0, "Presenting", INHIBIT_SUSPEND | INHIBIT_IDLE
            ):
                assert sensors.screen_kept_awake()
            lab.wait_until(lambda: not sensors.screen_kept_awake())


def test_a_film_on_xfce(session_bus, add, sensors):
    add((xfce := Xfce()).running)
    xfce.inhibitors.append(WHO)
    assert not sensors.screen_kept_awake()
    xfce.inhibitors.append("Parole")
    assert sensors.screen_kept_awake()


@pytest.mark.parametrize(
    ("holders", "is_film"),
    [((), False), (["Music"], False), ([WHO], False), ([WHO, "Music"], False), (["Music", "Films"], True)],
)
def test_a_film_on_kde(session_bus, add, sensors, holders, is_film):
    add((plasma := Plasma()).running)
    for who in holders:
        plasma.inhibitions[who, "Why"] = (
            plasma.INTERRUPT_SESSION if who == "Music" else plasma.CHANGE_SCREEN_SETTINGS
        )
    assert sensors.screen_kept_awake() is is_film


def test_a_film_on_bare_x11(xvfb, ours, sensors):
    def suspensions():
        with closing(Display()) as display:
            kind = display.intern_atom("SaverSuspend")
            clients = [client.resource_base for client in display.res_query_clients().clients]
            held = [each for client in clients for each in display.res_query_client_resources(client).types]
            return [each for each in held if each.resource_type == kind]

    ours.hold(True)
    lab.wait_until(suspensions)
    assert not sensors.screen_kept_awake()
    with lab.running([sys.executable, "-c", X11_PLAYER], xvfb, stdin=PIPE, stdout=PIPE, bufsize=0) as player:
        for playing in (True, False):
            player.stdin.write(b"%d\n" % playing)
            lab.first_line(player)
            assert sensors.screen_kept_awake() is playing


def test_a_film_on_wayland(add, ours, sensors, monkeypatch):
    add((compositor := Compositor()).running)
    assert not sensors.screen_kept_awake()
    monkeypatch.setattr(wayland, "BUSY_S", 0.1)
    compositor.busy = True
    assert not sensors.screen_kept_awake()
    compositor.busy, compositor.inhibited = False, True
    lab.wait_until(sensors.screen_kept_awake)
    ours.hold(True)
    assert not sensors.screen_kept_awake()


def test_an_older_compositor_tells_of_no_film(add, sensors):
    add((compositor := Compositor(idle_version=1)).running)
    compositor.inhibited = True
    assert not sensors.screen_kept_awake()


@pytest.mark.parametrize(
    ("supplies", "on_mains"),
    [
        ({"AC/online": 1}, False),
        ({"BAT0/capacity": 80, "BAT0/status": "Discharging", "AC/online": 0}, False),
        ({"BAT0/capacity": 80, "BAT0/status": "Not charging", "AC/online": 1}, True),
        ({"BAT0/capacity": 80, "BAT0/status": "Unknown"}, False),
        ({}, False),
    ],
)
def test_mains_power(sensors, tmp_path, monkeypatch, supplies, on_mains):
    monkeypatch.setattr(psutil._pslinux, "POWER_SUPPLY_PATH", str(tmp_path / "power_supply"))
    for name, value in supplies.items():
        (path := tmp_path / "power_supply" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{value}\n")
    assert sensors.on_mains() is on_mains


def test_only_connections_to_a_place_are_networks(add, sensors):
    """The properties are those of NetworkManager's Connection.Active."""
    connections = [
        ("Zoë's <b>Wi-Fi", "802-11-wireless", 2),
        ("Dock", "802-3-ethernet", 2),
        ("Still asking for its key", "802-11-wireless", 1),
        *[(kind, kind, 2) for kind in ("loopback", "bridge", "vpn", "wireguard", "tun", "gsm")],
    ]
    active = {f"/org/freedesktop/NetworkManager/ActiveConnection/{n}": c for n, c in enumerate(connections)}

    def answer(connection, call, method):
        properties = {"ActiveConnections": ("ao", list(active))}
        if call.body == ("org.freedesktop.NetworkManager.Connection.Active",):
            name, kind, state = active[call.header.fields[HeaderFields.path]]
            properties = {"Id": ("s", name), "Type": ("s", kind), "State": ("u", state)}
        connection.send(new_method_return(call, "a{sv}", (properties,)))

    env = add(lambda env: lab.message_bus_daemon(env, "SYSTEM"))
    with answering(env, "org.freedesktop.NetworkManager", answer):
        assert sensors.networks() == {"Zoë's <b>Wi-Fi", "Dock"}
    assert sensors.networks() == frozenset()
