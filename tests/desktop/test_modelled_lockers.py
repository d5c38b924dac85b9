"""Where KDE, Cinnamon and hyprlock differ from the lockers that can be run here."""

import threading
from contextlib import contextmanager

import pytest

from bananalock.desktop.linux import logind, programs
from bananalock.desktop.linux.bus import Bus, BusKind
from bananalock.desktop.protocols import DesktopError
from tests import lab
from tests.desktop.parts import LOCKED, UNLOCKED, needs_root, reports
from tests.desktop.screensaver_models import Cinnamon, CinnamonShield, Kde, Plasma


@contextmanager
def obeying_logind(screensaver):
    """Until the first Unlock."""

    def obey():
        lab.wait_until(bus.signals, "logind's Unlock")
        screensaver.type_password()

    with Bus(BusKind.SYSTEM) as bus:
        bus.subscribe(logind.our_session(), "Unlock")
        (thread := threading.Thread(target=obey)).start()
        yield
        thread.join()


@needs_root
@pytest.mark.slow
def test_a_face_unlock_wakes_kde_on_wayland(system, session_bus, add, watched, monkeypatch):
    add((kde := Kde()).running)
    add((plasma := Plasma()).running)
    monkeypatch.delenv("DISPLAY")
    locker, _ = watched("kde")
    locker.lock("")
    with obeying_logind(kde):
        locker.unlock()
    lab.wait_until(lambda: plasma.display_on)


@needs_root
@pytest.mark.slow
def test_logind_unlocks_cinnamons_own_shield(system, session_bus, add, watched):
    add((shield := CinnamonShield()).running)
    locker, seen = watched("cinnamon")
    locker.lock("")
    with obeying_logind(shield):
        locker.unlock()
    reports(seen, LOCKED, UNLOCKED)


def test_without_logind_cinnamons_own_shield_is_lock_only(session_bus, add, watched):
    add(CinnamonShield().running)
    locker, _ = watched("cinnamon")
    locker.lock("")
    assert not locker.can_unlock
    with pytest.raises(DesktopError, match="cannot be unlocked by another program"):
        locker.unlock()


def test_without_logind_cinnamon_screensaver_still_unlocks(session_bus, add, watched):
    add(Cinnamon().running)
    locker, seen = watched("cinnamon")
    locker.lock("")
    locker.unlock()
    reports(seen, LOCKED, UNLOCKED)


def test_hyprlock_is_locked_only_once_the_compositor_says_so_however_late(hyprland, watched, monkeypatch):
    monkeypatch.setattr(programs, "STARTUP_INTERVAL_S", 0.02)
    locker, seen = watched("hyprlock")
    with lab.running(["hyprlock"], None):
        lab.wait_until(lambda: hyprland.lock_queries, "hyprlock to ask for the lock")
        monkeypatch.setattr(programs, "CONFIRM_TIMEOUT_S", 0)
        asked = hyprland.lock_queries
        lab.wait_until(lambda: hyprland.lock_queries > asked + 2, "further looks")
        assert (locker.state(), seen) == (UNLOCKED, [])
        hyprland.locked = True
        reports(seen, LOCKED)
        locker.unlock()
    reports(seen, LOCKED, UNLOCKED)
