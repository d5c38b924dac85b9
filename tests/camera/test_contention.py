import queue
import signal
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest

from bananalock.camera import devices
from bananalock.camera.contention import other_holders, streamed_by_other
from bananalock.camera.open_watcher import MODULE, OpenWatcher
from bananalock.camera.open_watcher_protocol import own_open
from bananalock.runtime.children import start_module
from tests.lab import PATIENCE_S, wait_until


@pytest.fixture
def node(tmp_path):
    (tmp_path / "video0").write_bytes(b"buffers")
    return tmp_path / "video0"


@pytest.fixture
def watcher(node, monkeypatch):
    """With its `calls`, and the `processes` that it has started."""
    monkeypatch.setattr("bananalock.camera.open_watcher.ANSWER_S", PATIENCE_S)
    calls, processes = queue.SimpleQueue(), []

    def start(link):
        processes.append(start_module(MODULE, stdout=link))
        return processes[-1]

    with closing(OpenWatcher(start, lambda: calls.put(True))) as watcher:
        watcher.calls, watcher.processes = calls, processes
        watcher.watch(str(node))
        yield watcher
    wait_until(lambda: processes[-1].returncode is not None)


def heard(watcher):
    watcher.hold(None)
    return len([watcher.calls.get() for _ in range(watcher.calls.qsize())])


@contextmanager
def held_elsewhere(node, *, mapped=False, child=False):
    script = (
        f"import mmap; file = open({str(node)!r}, 'r+b'); buffers = {mapped} and mmap.mmap(file.fileno(), 0)"
    )
    command = [sys.executable, "-Sc", f"{script}; print(flush=True); open(0).read()"]
    shell = [] if child else ["sh", "-c", '"$@"; true', "sh"]
    with subprocess.Popen([*shell, *command], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        yield


def test_every_open_is_noticed_but_our_own(node, watcher):
    for _ in range(2):
        subprocess.run(["cat", node], check=True)
        assert watcher.calls.get(timeout=PATIENCE_S)
    with own_open(node):
        node.read_bytes()
    with own_open(node):
        pass  # it failed
    assert heard(watcher) == 0


def test_an_open_just_after_our_own_is_noticed_on_a_busy_machine(node, watcher):
    with own_open(node):
        watcher.processes[0].send_signal(signal.SIGSTOP)
        node.read_bytes()
        subprocess.run(["cat", node], check=True)
        watcher.processes[0].send_signal(signal.SIGCONT)
    assert heard(watcher) == 1


def test_only_the_last_node_is_watched_even_once_it_is_plugged_in_again(node, watcher):
    other = node.with_name("video2")
    watcher.watch(str(other))
    other.touch()
    watcher.watch(str(other))
    node.read_bytes()
    assert heard(watcher) == 0
    other.read_bytes()
    assert heard(watcher) == 1


def test_a_watching_process_that_died_is_replaced(node, watcher):
    watcher.processes[0].kill()
    wait_until(lambda: watcher.processes[0].returncode is not None)
    watcher.watch(str(node))
    node.read_bytes()
    assert heard(watcher) == 1


def test_the_copy_of_the_handle_is_closed_with_ours(node, watcher):
    with node.open() as handle:
        watcher.hold(handle.fileno())
        assert other_holders(node)
        watcher.hold(None)
        assert not other_holders(node)


@pytest.mark.parametrize(
    ("holder", "expected"), [({"mapped": True}, True), ({}, False), ({"mapped": True, "child": True}, False)]
)
def test_only_another_programs_stream_counts_as_use(node, monkeypatch, holder, expected):
    monkeypatch.setattr(devices, "SYSFS", node.parent)
    monkeypatch.setattr(devices, "DEV", node.parent)
    with held_elsewhere(node, **holder):
        assert streamed_by_other() is expected
    assert not streamed_by_other()
