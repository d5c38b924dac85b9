"""The control channel, over real sockets."""

import socket
import threading

import pytest

from tests.lab import PATIENCE_S


def serve(system, tmp_path):
    channel, home, handled = system.load("runtime.control.channel"), system.load("home").Home.at(tmp_path), []
    server = system.closed(channel.Server(home, lambda message: handled.append(message) or {"got": message}))
    return channel, home, handled, server


def test_one_app_holds_a_home_and_answers(system, tmp_path):
    channel, home, _, server = serve(system, tmp_path)
    assert channel.request(home, {"name": "Zoë"}, PATIENCE_S) == {"got": {"name": "Zoë"}}
    with pytest.raises(channel.AlreadyRunning):
        channel.Server(home, dict)
    with pytest.raises(channel.NotRunning):
        channel.request(system.load("home").Home.at(tmp_path / "other"), {}, PATIENCE_S)
    server.close()
    with pytest.raises(channel.NotRunning):
        channel.request(home, {}, PATIENCE_S)
    serve(system, tmp_path)


def test_macos_refuses_another_user(macos, tmp_path):
    channel, home, handled, _ = serve(macos, tmp_path)
    macos.peer_uid += 1
    with pytest.raises(channel.UserError, match="another user"):
        channel.request(home, {}, PATIENCE_S)
    assert not handled


def test_windows_ignores_a_client_without_the_secret(windows, tmp_path):
    _, home, handled, _ = serve(windows, tmp_path)
    assert not list(tmp_path.iterdir())  # a home may be in a shared folder
    with windows.load("runtime.control.loopback").connected(home, PATIENCE_S) as client:
        assert client.getpeername()[0] == "127.0.0.1"
        for _ in ("challenge", "answer"):
            client.sendall(client.recv(32))  # the app's own words are no proof
        assert client.recv(1) == b""
    assert not handled


def test_windows_says_nothing_to_a_listener_without_the_secret(windows, tmp_path):
    channel, home, heard = windows.load("runtime.control.channel"), windows.load("home").Home.at(tmp_path), []

    def echo(listener):
        with listener.accept()[0] as connection:
            while part := connection.recv(1024):
                heard.append(part)
                connection.sendall(part)

    with windows.load("runtime.control.loopback").listening(home) as listener:
        echoing = threading.Thread(target=echo, args=(listener,))
        echoing.start()
        with pytest.raises(channel.UserError, match="another user"):
            channel.request(home, {"command": "private"}, PATIENCE_S)
        echoing.join()
    assert len(b"".join(heard)) == 64


@pytest.mark.parametrize("length", [34, 3])
def test_windows_takes_a_leftover_address_for_no_app(windows, tmp_path, length):
    channel, home, _, server = serve(windows, tmp_path)
    path = windows.load("runtime.control.loopback")._address_path(home)
    server.close()
    with socket.create_server(("127.0.0.1", 0)) as reused:
        path.write_bytes((reused.getsockname()[1].to_bytes(2) + bytes(32))[:length])
        with pytest.raises(channel.NotRunning):
            channel.request(home, {}, PATIENCE_S)
