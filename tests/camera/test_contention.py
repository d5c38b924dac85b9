import queue
import subprocess
import threading
from contextlib import closing, contextmanager

import pytest

from bananalock.camera.contention import OpenWatcher, other_holders, own_opens
from tests.lab import PATIENCE_S

QUIET_S = 0.1


@pytest.fixture
def node(tmp_path):
    (tmp_path / "video0").touch()
    return tmp_path / "video0"


@pytest.fixture
def calls(node):
    calls = queue.SimpleQueue()
    with closing(OpenWatcher(node, lambda: calls.put(True))):
        yield calls


@contextmanager
def held_elsewhere(node):
    command = ["sh", "-c", 'exec 3<"$0"; echo; read line', node]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        yield


def test_a_program_that_tries_and_gives_up_is_noticed_each_time(node, calls):
    for _ in range(2):
        subprocess.run(["cat", node], check=True)
        assert calls.get(timeout=PATIENCE_S)


def test_our_own_opens_do_not_count_even_beside_an_old_holder(node):
    called = threading.Event()
    with held_elsewhere(node), closing(OpenWatcher(node, called.set)):
        with own_opens():
            node.read_bytes()
        node.unlink()
        assert not called.wait(QUIET_S)


def test_a_program_that_arrives_during_our_own_open_is_noticed(node, calls):
    other = held_elsewhere(node)
    with own_opens():
        node.read_bytes()
        other.__enter__()
    other.__exit__(None, None, None)
    assert calls.get(timeout=PATIENCE_S)


def test_the_callback_may_close_the_watcher(node):
    closed = threading.Event()
    watcher = OpenWatcher(node, lambda: (watcher.close(), closed.set()))
    subprocess.run(["cat", node], check=True)
    assert closed.wait(PATIENCE_S)
    closed.clear()
    subprocess.run(["cat", node], check=True)
    assert not closed.wait(QUIET_S)


def test_a_node_that_is_gone_is_not_watched(tmp_path):
    threads = set(threading.enumerate())
    with closing(OpenWatcher(tmp_path / "video9", print)):
        assert set(threading.enumerate()) <= threads


def test_holders_other_than_us_are_found(node):
    with node.open():
        assert not other_holders(node)
        with held_elsewhere(node):
            assert other_holders(node)
