"""The real app against mate-screensaver, with each of its processes killed or stopped in each state."""

import os
import signal
from contextlib import ExitStack

import pytest

from bananalock.runtime.children import MAX_SHORT_LIVES
from tests import lab
from tests.scenarios.rig import App, command_of, mains_of, running_app

pytestmark = pytest.mark.slow

STATES = (
    "guarding",
    "cannot-see-you",
    "about-to-lock",
    "paused",
    "camera-in-use",
    "locked",
    "password-needed",
)
PROCESSES = {"main": lambda app: app.pid, "camera": App.camera_process, "watchdog": App.watchdog}
EVERY_CASE = bool(os.environ.get("BANANALOCK_EVERY_CRASH"))
"""All 42 take minutes. By default each process meets each signal once, and each state comes once."""


def cases():
    faults = [(process, ending) for process in PROCESSES for ending in (signal.SIGKILL, signal.SIGSTOP)]
    if EVERY_CASE:
        return [(state, *fault) for state in STATES for fault in faults]
    return [(state, *faults[number % len(faults)]) for number, state in enumerate(STATES)]


def brought_to(state, start, webcam, stack):
    webcam.show("empty" if state == "cannot-see-you" else "owner")
    if state == "camera-in-use":
        stack.enter_context(webcam.in_a_call())
    app = start()
    app.reaches(state if state in ("cannot-see-you", "camera-in-use") else "guarding")
    if state == "about-to-lock":
        webcam.show("empty")
    elif command := {
        "paused": ["pause"],
        "locked": ["lock"],
        "password-needed": ["lock", "--until-password"],
    }.get(state):
        assert app.run(*command).returncode == 0
    app.reaches(state)
    return app


@pytest.mark.parametrize(
    ("state", "process", "ending"), cases(), ids=lambda value: getattr(value, "name", value)
)
def test_it_locks_or_stays_locked_and_runs_again(mate_screensaver, webcam, start, state, process, ending):
    def replaced():
        assert not was_locked or lab.mate_is_active(mate_screensaver)
        return not command_of(victim)

    with ExitStack() as stack:
        app = brought_to(state, start, webcam, stack)
        was_locked, victim = lab.mate_is_active(mate_screensaver), PROCESSES[process](app)
        os.kill(victim, ending)
        lab.wait_until(lambda: lab.mate_is_active(mate_screensaver), "the lock")
        lab.wait_until(replaced, "it to be ended")
    webcam.show("owner")
    if process == "main":
        app.is_restarted()
    app.reaches("locked", "password-needed")
    assert lab.mate_is_active(mate_screensaver)
    assert was_locked or state == "about-to-lock" or ("lock", "crash") in app.log()
    processes = [find(app) for find in PROCESSES.values()]
    lab.unlock_mate(mate_screensaver)
    app.reaches("guarding", "paused")
    assert app.run("verify").returncode == 0
    assert [find(app) for find in PROCESSES.values()] == processes


def test_an_exception_in_the_guards_thread_locks_and_restarts_but_not_for_ever(
    mate_screensaver, webcam, start
):
    def watchdogs():
        return (webcam.root / "watchdogs").read_text().split()

    app = start(crashes=True)
    app.is_well()
    (webcam.root / "guard-fails").touch()
    lab.wait_until(lambda: lab.mate_is_active(mate_screensaver), "the lock")
    for restarts in range(MAX_SHORT_LIVES):
        lab.wait_until(lambda restarts=restarts: len(watchdogs()) > restarts + 1, "a restart")
    lab.wait_until(lambda: not command_of(watchdogs()[-1]), "the watchdog to give up")
    assert len(watchdogs()) == 1 + MAX_SHORT_LIVES
    assert not mains_of(app.home)
    assert lab.mate_is_active(mate_screensaver)


@pytest.mark.parametrize("how", ["signals", "display"])
def test_logging_out_ends_it_cleanly(env, webcam, enrolled_home, how):
    with ExitStack() as desktop:
        os.environ.update(desktop.enter_context(lab.xvfb(env)))
        with running_app(enrolled_home) as app:
            app.reaches("guarding")
            processes = [find(app) for find in PROCESSES.values()]
            if how == "display":
                desktop.close()
            else:
                for pid in reversed(processes):
                    os.kill(pid, signal.SIGTERM)
            lab.wait_until(lambda: not any(map(command_of, processes)), "every process to end")
            assert not mains_of(enrolled_home)
            assert "lock" not in dict(app.log())


def test_qt_is_loaded_before_any_thread_starts(app, webcam):
    """Shiboken walks `sys.modules` as it loads, and aborts if another thread imports something meanwhile."""
    assert set((webcam.root / "threads-at-qt-imports").read_text().split()) == {"1"}
