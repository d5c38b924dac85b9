import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import pytest

from bananalock.errors import Refused, UserError
from bananalock.home import Home
from bananalock.runtime.control import channel
from bananalock.runtime.control.channel import MAX_MESSAGE_BYTES, AlreadyRunning, NotRunning, Server, request
from bananalock.runtime.control.unix_socket import connected
from tests.lab import PATIENCE_S, wait_until


@pytest.fixture
def home(tmp_path):
    return Home.at(tmp_path / ("a deep home " * 15) / "Zoë")


def serving(home, handle=lambda message: message):
    return closing(Server(home, handle))


def ask(home, **message):
    return request(home, message, PATIENCE_S)


def test_each_home_has_its_own_private_channel(home, tmp_path):
    other = Home.at(tmp_path / "other")
    with serving(home), serving(other, lambda message: {"error": "only a word"}):
        assert ask(home, name="Zoë\n", data="x" * 500_000) == {"name": "Zoë\n", "data": "x" * 500_000}
        assert ask(other) == {"error": "only a word"}
        assert {path.stat().st_mode & 0o077 for path in home.data.iterdir()} == {0}


def test_not_running_before_and_after(home):
    descriptors = len(list(Path("/dev/fd").iterdir()))
    for _ in range(2):
        with pytest.raises(NotRunning):
            ask(home)
        with serving(home) as server:
            ask(home)
        server.close()
    wait_until(lambda: len(list(Path("/dev/fd").iterdir())) <= descriptors, "every descriptor to be closed")


def test_of_many_starting_at_once_one_runs(home):
    def start(_):
        with suppress(AlreadyRunning):
            return Server(home, lambda message: message)

    with ThreadPoolExecutor(8) as pool:
        (server,) = filter(None, pool.map(start, range(8)))
    with closing(server):
        assert ask(home, n=1) == {"n": 1}


def test_a_killed_instance_holds_nothing(home):
    script = (
        "import pathlib, sys; from bananalock.runtime.control.channel import *;"
        "from bananalock.home import Home;"
        "Server(Home.at(pathlib.Path(sys.argv[1])), lambda message: {'heavy': 'numpy' in sys.modules});"
        "print(flush=True); input()"
    )
    command = [sys.executable, "-c", script, home.data]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as app:
        app.stdout.readline()
        assert ask(home) == {"heavy": False}
        with pytest.raises(AlreadyRunning):
            serving(home)
        app.kill()
        app.wait()
    with pytest.raises(NotRunning):
        ask(home)
    with serving(home):
        assert ask(home) == {}


@pytest.mark.parametrize(
    ("raised", "kind"), [(Refused, Refused), (UserError, UserError), (KeyError, UserError)]
)
def test_errors_reach_the_client_as_their_kind(home, raised, kind):
    def handle(message):
        raise raised("not now")

    with serving(home, handle), pytest.raises(UserError, match="not now") as caught:
        ask(home)
    assert caught.type is kind


def test_slow_requests_and_silent_clients_block_nobody(home):
    release = threading.Event()

    def handle(message):
        return {"done": release.wait(PATIENCE_S)} if message else {}

    with serving(home, handle), ExitStack() as clients:
        clients.enter_context(connected(home, PATIENCE_S))
        clients.enter_context(connected(home, PATIENCE_S)).sendall(b'{"half": ')
        with pytest.raises(UserError, match="did not answer"):
            request(home, {"slow": True}, 0.05)
        assert ask(home) == {}
        release.set()


@pytest.mark.parametrize(
    "sent",
    [b"", b"\xff\n", b"[1]\n", b"[" * 100_000 + b"\n", b'{"a": "' + b"x" * MAX_MESSAGE_BYTES + b'"}\n'],
    ids=["silence", "not JSON", "not an object", "nested", "too long"],
)
def test_a_bad_request_is_dropped_unhandled(home, monkeypatch, sent):
    handled = []
    with serving(home, lambda message: handled.append(message) or {}):
        with monkeypatch.context() as patch:
            patch.setattr(channel, "CLIENT_WAIT_S", 0.1)
            with connected(home, PATIENCE_S) as client, suppress(ConnectionError):
                client.sendall(sent)
                assert client.recv(1) == b""
        ask(home)
    assert handled == [{}]


def test_too_much_is_refused_in_both_directions(home):
    with serving(home, lambda message: {"data": "x" * MAX_MESSAGE_BYTES}):
        for message in ({}, {"data": "x" * MAX_MESSAGE_BYTES}):
            with pytest.raises(UserError, match="over the limit"):
                ask(home, **message)


@pytest.mark.parametrize(
    ("side", "complaint"), [("request", "closed the connection"), ("MainThread", "another user")]
)
def test_each_side_refuses_another_user(home, monkeypatch, side, complaint):
    handled, uid = [], os.geteuid()
    monkeypatch.setattr(os, "geteuid", lambda: uid + (threading.current_thread().name == side))
    with serving(home, handled.append), pytest.raises(UserError, match=complaint):
        ask(home)
    assert handled == []


def test_a_request_that_closes_the_server_is_still_answered(home):
    server = Server(home, lambda message: {"closed": server.close()})
    assert ask(home) == {"closed": None}
    with pytest.raises(NotRunning):
        ask(home)


def test_a_subscriber_that_stops_reading_is_dropped_and_never_holds_the_app_up(home):
    senders, stopped = [], threading.Event()

    def feed(send):
        senders.append(send)
        send({"number": 0})
        return stopped.set

    with serving(home, lambda message: {channel.FEED: feed}):
        replies = channel.subscribe(home, {}, PATIENCE_S)
        assert next(replies) == {"number": 0}
        for number in range(1, 200):
            senders[0]({"number": number, "padding": "x" * 50_000})
        assert stopped.wait(PATIENCE_S)
        numbers = [reply["number"] for reply in replies]
    assert numbers == list(range(1, len(numbers) + 1))
