"""Passes the guard's decisions on to the desktop, and asks it for what the guard needs to know."""

import math
from collections.abc import Callable

from bananalock.camera.contention import streamed_by_other
from bananalock.desktop.protocols import Sound
from bananalock.runtime.cue_words import LOCK_HINTS, words_for
from bananalock.runtime.desktop_controller import DesktopController
from bananalock.runtime.lock_screen_state import LockScreenState
from bananalock.session.events import Act, Decision
from bananalock.session.guard import Guard

SENSE_EVERY_S = 5.0
SOONEST_SENSING_S = 1.0


class DesktopDriver:
    """Runs on the guard's thread. `post` runs a job there."""

    def __init__(
        self, guard: Guard, desktop: DesktopController, post: Callable[[Callable[[], None]], None]
    ) -> None:
        self._guard, self._desktop, self._post = guard, desktop, post
        self._lock_screen = LockScreenState()
        self._sensed_at, self._sensed_screen = -math.inf, False
        self._awaiting_input = False

    def carry_out(self, t: float, decisions: list[Decision], *, no_camera: bool) -> None:
        guard, desktop, mode = self._guard, self._desktop, self._guard.settings.unlock_mode
        for decision in decisions:
            self._lock_screen.note(t, decision)
            if decision.act is Act.LOCK:
                desktop.lock("" if guard.password_needed else LOCK_HINTS.get(mode, ""))
            elif decision.act is Act.UNLOCK:
                desktop.unlock(t)
            elif decision.act is Act.CUE:
                sound = decision.sound if guard.settings.sounds else None
                desktop.announce(sound, words_for(decision, mode), wake=decision.sound is Sound.SEEN)
        self._sense(t)
        desktop.keep_awake(guard.keep_awake)
        if guard.waits_for_input and not self._awaiting_input:
            self._awaiting_input = True
            desktop.idleness.on_next_input(lambda: self._post(self._input_came))
        if builtin := desktop.lockers.builtin:
            builtin.show(self._lock_screen.scene(t, guard.status, guard.progress, mode, no_camera=no_camera))

    def _sense(self, t: float) -> None:
        guard, settings = self._guard, self._guard.settings
        screen, power, networks = guard.film_matters, settings.battery_only, bool(settings.trusted_networks)
        every_s = SOONEST_SENSING_S if screen and not self._sensed_screen else SENSE_EVERY_S
        if (screen or power or networks) and t - self._sensed_at >= every_s:
            self._sensed_at, self._sensed_screen = t, screen
            camera_in_use = streamed_by_other if guard.call_matters else None
            self._desktop.sense(screen=screen, power=power, networks=networks, camera_in_use=camera_in_use)

    def _input_came(self) -> None:
        self._awaiting_input = False
