"""The lock, idleness, sleep and keeping awake, against fakes of the system calls."""

import ctypes
import threading

import pytest

from tests.lab import PATIENCE_S, wait_until
from tests.platforms import fake_macos


def watched(part):
    heard = []
    part.watch(lambda event: heard.append(event.name))
    return heard


def test_the_system_locks_and_only_the_password_unlocks(system):
    locker = system.closed(system.detect.find_locker("auto"))
    heard = watched(locker)
    locker.lock("a hint")
    locker.lock("again")
    assert system.locked and not locker.can_unlock
    with pytest.raises(system.DesktopError, match="password"):
        locker.unlock()
    wait_until(lambda: heard == ["LOCKED"])
    system.locked = False
    wait_until(lambda: heard == ["LOCKED", "UNLOCKED"])


def test_a_lock_that_has_no_effect_is_an_error(system):
    system.load("desktop.locker").CONFIRM_TIMEOUT_S = 0.01
    system.obeys = False
    with pytest.raises(system.DesktopError, match="did not lock"):
        system.closed(system.detect.find_locker("auto")).lock("")


def test_a_lock_that_cannot_be_read_is_unknown(system):
    system.locked = True
    heard = watched(system.closed(system.detect.find_locker("auto")))
    system.readable = False
    wait_until(lambda: heard == ["UNKNOWN"])
    with pytest.raises(system.DesktopError):
        system.detect.find_locker("auto")


def test_there_is_no_pam_and_no_display_to_lose(system, monkeypatch):
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    assert system.detect.password_checker() is None and not system.detect.display_is_gone()


def test_a_linux_locker_is_refused(system):
    with pytest.raises(system.DesktopError, match="needs Linux"):
        system.detect.find_locker("i3lock")


@pytest.mark.parametrize(("fact", "value"), [("flags", -1), ("flags", 2), ("level", 2), ("size", 20)])
def test_a_strange_answer_from_windows_is_unknown(windows, fact, value):
    locker = windows.closed(windows.detect.find_locker("auto"))
    setattr(windows, fact, value)
    assert locker.state().name == "UNKNOWN"
    assert not windows.buffers


def test_windows_structures_have_the_layout_of_its_headers(windows):
    calls = windows.load("desktop.windows.calls")
    facts = calls.SessionFacts
    assert calls.SessionInfo.facts.offset == 8
    assert [field.offset for field in (facts.id, facts.flags, facts.logon_time)] == [0, 8, 160]
    assert (ctypes.sizeof(calls.LastInput), calls.LastInput.tick_ms.offset) == (8, 4)
    assert (ctypes.sizeof(calls.Subscription), calls.Subscription.context.offset) == (16, 8)


def chained(system):
    seen = []
    chain = system.load("desktop.chain").LockerChain("auto", (), (), lambda report: seen.append(report.name))
    return system.closed(chain), seen


@pytest.mark.parametrize(
    ("status", "after_blank", "after_our_lock"),
    [
        ("screenLock delay is immediate", "UNLOCKED", "UNLOCKED"),
        ("screenLock delay is 300 seconds", "DISMISSED", "UNLOCKED"),
        ("something new", "DISMISSED", "UNLOCKED"),
        ("screenLock is off", "DISMISSED", "DISMISSED"),
    ],
)
def test_a_blank_macos_is_locked_and_a_touch_is_no_password(macos, status, after_blank, after_our_lock):
    macos.command_stderr = f"2025-01-01 09:00:00.000 sysadminctl[1:2] {status}\n"
    chain, seen = chained(macos)
    macos.locked = True
    wait_until(lambda: seen == ["UNLOCKED", "LOCKED"])
    assert macos.lock_calls == 1
    macos.locked = False
    wait_until(lambda: seen[2:])
    chain.lock("")
    macos.locked = False
    wait_until(lambda: seen[4:])
    assert seen[2:] == [after_blank, "LOCKED", after_our_lock]


def test_the_builtin_screen_is_no_fallback_for_the_system_that_takes_its_password(system):
    system.load("desktop.locker").CONFIRM_TIMEOUT_S = 0.01
    system.obeys = False
    chain, seen = chained(system)
    with pytest.raises(system.DesktopError, match="did not lock"):
        chain.lock("")
    assert seen == ["UNLOCKED"] and chain.builtin is None


def test_a_macos_without_the_private_call_says_so(macos):
    del macos.libraries[fake_macos.LOGIN]
    with pytest.raises(macos.DesktopError, match="on this version of macOS"):
        macos.closed(macos.detect.find_locker("auto")).lock("")


def test_idleness_is_read_and_input_is_noticed(system):
    system.set_idle(9000)
    idleness, callback = system.closed(system.detect.find_idleness()), threading.Event()
    idleness.on_next_input(callback.set)
    assert not callback.wait(0.03)
    assert idleness.seconds() == pytest.approx(9000, abs=PATIENCE_S)
    system.set_idle(0)
    assert callback.wait(PATIENCE_S) and idleness.seconds() < 2 * PATIENCE_S


@pytest.mark.parametrize(
    ("tick_ms", "idle_s", "read_s"), [(1000, 900, 900), (2**31 + 9, 900, 900), (9, -50, 0)]
)
def test_windows_ticks_wrap_and_may_run_ahead(windows, tick_ms, idle_s, read_s):
    windows.first_tick_ms = tick_ms
    windows.set_idle(idle_s)
    assert windows.load("desktop.windows.calls").idle_seconds() == pytest.approx(read_s, abs=PATIENCE_S)


def test_idleness_that_cannot_be_read_is_none(windows):
    windows.readable = False
    assert windows.closed(windows.detect.find_idleness()).seconds() is None


def test_sleep_waits_until_the_app_is_ready(system):
    system.load("desktop.system_desktop").calls.SLEEP_DELAY_S = 2 * PATIENCE_S  # or it gives up waiting
    session = system.closed(system.detect.find_session())
    heard = watched(session)
    for count in (1, 2):
        session.ready_to_sleep()  # a late one, from the sleep before
        going = threading.Thread(target=system.sleep)
        going.start()
        wait_until(lambda count=count: heard.count("SLEEPING") == count)
        going.join(0.02)
        assert going.is_alive()
        session.ready_to_sleep()
        going.join(PATIENCE_S)
        assert not going.is_alive()
        system.wake()
    assert heard == ["SLEEPING", "AWAKE"] * 2
    session.close()
    assert system.listener is None


def test_macos_is_answered_even_if_the_app_is_not_ready(macos):
    macos.load("desktop.macos.calls").SLEEP_DELAY_S = 0.01
    session = macos.detect.find_session()
    heard = watched(session)
    assert macos.activities == [fake_macos.USER_INITIATED_ALLOWING_SLEEP]
    macos.send(0xE0000270)  # only considering sleep
    assert not heard
    macos.sleep()
    macos.wake()
    session.close()
    assert macos.allowed == [(fake_macos.POWER, fake_macos.QUESTION)] * 2
    assert macos.released == [fake_macos.NOTIFIER, fake_macos.POWER, fake_macos.PORT, fake_macos.QUEUE]
    assert not macos.activities


def test_user_switching_is_heard_even_where_sleep_is_not(system, caplog):
    system.on_console = system.obeys = False
    heard = watched(system.closed(system.detect.find_session()))
    wait_until(lambda: heard == ["INACTIVE"])
    system.on_console = True
    wait_until(lambda: heard == ["INACTIVE", "ACTIVE"])
    assert "before sleep" in caplog.text


def test_keeping_awake_ends_from_any_thread(system):
    awake = system.detect.KeepAwake()
    asking = threading.Thread(target=lambda: [awake.hold(True), awake.hold(True)])
    asking.start()
    asking.join()
    wait_until(lambda: system.awake)
    awake.close()
    assert not system.awake
