"""Telling a logout from a display that is only slow."""

import os
import socket
import struct
import subprocess
from pathlib import Path

import pytest

from bananalock.desktop.detect import display_is_gone
from tests import lab
from tests.desktop.parts import hung


def x_server(env, *options):
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", *options]
    return lab.running(command, env, stdout=subprocess.PIPE)


def unused_display():
    """Far above the numbers that other tests' servers pick, so that none takes it over."""
    return f":{20_000 + os.getpid() % 20_000}"


def test_no_display_variable_is_no_logout():
    assert not display_is_gone()


def test_an_x_server_is_gone_once_it_ends_and_not_while_it_hangs(env, monkeypatch):
    monkeypatch.setenv("DISPLAY", unused_display() + ".0")
    with x_server(env, unused_display()) as server:
        lab.first_line(server)
        assert not display_is_gone()
        with hung(server.pid):
            assert not display_is_gone()
    assert display_is_gone()


@pytest.mark.filterwarnings("ignore::ResourceWarning")  # python-xlib leaves a refused socket to the collector
def test_the_next_logins_x_server_is_not_ours(env, tmp_path, monkeypatch):
    fields = (b"", b"", b"MIT-MAGIC-COOKIE-1", os.urandom(16))
    entry = struct.pack(">H", 0xFFFF) + b"".join(struct.pack(">H", len(field)) + field for field in fields)
    (tmp_path / "cookie").write_bytes(entry)
    monkeypatch.setenv("DISPLAY", unused_display())
    with x_server(env, unused_display(), "-auth", tmp_path / "cookie") as server:
        lab.first_line(server)
        lab.wait_until(display_is_gone)


def test_a_compositor_is_gone_once_its_socket_is_dead_or_removed(env, monkeypatch):
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-7")
    path = Path(env["XDG_RUNTIME_DIR"], "wayland-7")
    with socket.socket(socket.AF_UNIX) as compositor:
        compositor.bind(str(path))
        compositor.listen(1)
        assert not any(display_is_gone() for _ in range(4))  # it accepts none, so its backlog fills
    assert display_is_gone()
    path.unlink()
    assert display_is_gone()
