"""Does to the desktop what the guard decides, on a thread of its own since a locker may take seconds."""

import logging
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from bananalock import clock
from bananalock.desktop.chain import LockerChain
from bananalock.desktop.detect import KeepAwake, find_announcer, find_idleness, find_sensors, find_session
from bananalock.desktop.protocols import DesktopError, LockerReport, LockState, Sound
from bananalock.errors import UserError
from bananalock.session.events import Event, Failure, Surroundings, WrongPassword
from bananalock.settings.schema import Settings

UNLOCK_WITHIN_S = 1.0
"""An unlock that had to wait longer than this for its turn is dropped."""
STUCK_AFTER_S = 60.0
"""Longer than trying every locker in turn."""

Choice = tuple[str, tuple[str, ...], tuple[str, ...]]


def _choice(settings: Settings) -> Choice:
    return settings.locker, settings.lock_command, settings.unlock_command


class DesktopController:
    def __init__(self, settings: Settings, post: Callable[[Event], None]) -> None:
        """Blocks. What happens on the desktop goes to `post`."""
        self.found_locked = False
        self.idleness = find_idleness()
        self._post = post
        self._failure: str | None = None
        self._working_since = math.inf
        self._refreshing: Future[None] | None = None
        self._session = find_session()
        self._session.watch(post)
        self._awake, self._keeping_awake = KeepAwake(), False
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="desktop")
        # Separate, because releasing an inhibitor can wait seconds for a bus, and no lock may wait for that.
        self._inhibitor = ThreadPoolExecutor(1, thread_name_prefix="awake")
        self._announcer, self._sensors = find_announcer(), find_sensors(self._awake)
        self._text, self._text_mutex = "", threading.Lock()
        self._sensing: threading.Thread | None = None
        self._choice = _choice(settings)
        self._locked = False
        self.lockers = self._chain(self._choice)

    @property
    def problem(self) -> str | None:
        return self._failure or self.lockers.problem

    @property
    def stuck(self) -> bool:
        return time.monotonic() - self._working_since > STUCK_AFTER_S

    def refresh(self, settings: Settings) -> None:
        """Go back to the preferred locker, or to the one that the settings now name. Only while open."""
        free = self._refreshing is None or self._refreshing.done()
        if free and (_choice(settings) != self._choice or not self.lockers.healthy):
            self._refreshing = self._submit(lambda: self._refresh(_choice(settings)))

    def lock(self, hint: str) -> None:
        self._show(hint)
        self._submit(lambda: self.lockers.lock(hint), Failure.LOCK)

    def unlock(self, decided_at: float) -> None:
        def unlock() -> None:
            if clock.now() - decided_at > UNLOCK_WITHIN_S:
                raise DesktopError(
                    "The screen locker was too slow to unlock. Try again, or type your password."
                )
            self.lockers.unlock()

        self._submit(unlock, Failure.UNLOCK)

    def before_sleep(self) -> None:
        """Comes ahead of the guard's own lock, which still follows if this fails."""
        self._submit(lambda: self.lockers.before_sleep())

    def allow_sleep(self, first: Callable[[], object]) -> None:
        """After whatever has been asked so far, and then `first`."""
        self._submit(first)
        self._submit(self._session.ready_to_sleep)

    def keep_awake(self, awake: bool) -> None:
        if awake != self._keeping_awake:
            self._keeping_awake = awake
            self._inhibitor.submit(self._awake.hold, awake)

    def announce(self, sound: Sound | None, text: str, *, wake: bool) -> None:
        """Answer the person at the lock screen. `text` replaces the last, and "" removes it."""
        if wake:
            self._announcer.wake_display()
        if sound:
            self._announcer.play(sound)
        self._show(text)

    def sense(
        self, *, screen: bool, power: bool, networks: bool, camera_in_use: Callable[[], bool] | None
    ) -> None:
        """Post one Surroundings with what is asked for, unless the last reading is still being taken."""

        def read() -> None:
            sensors = self._sensors
            self._post(
                Surroundings(
                    screen_kept_awake=screen and sensors.screen_kept_awake(),
                    camera_in_use=bool(camera_in_use and camera_in_use()),
                    on_mains=power and sensors.on_mains(),
                    networks=sensors.networks() if networks else frozenset(),
                )
            )

        if not (self._sensing and self._sensing.is_alive()):
            # A daemon, so that a sensor that hangs cannot keep the app from quitting.
            self._sensing = threading.Thread(target=read, name="sensors", daemon=True)
            self._sensing.start()

    def close(self) -> None:
        self._thread.shutdown()
        self._inhibitor.shutdown()
        for part in (self.lockers, self._announcer, self.idleness, self._session, self._awake):
            part.close()

    def _chain(self, choice: Choice) -> LockerChain:
        return LockerChain(*choice, self._reported, lambda: self._post(WrongPassword()))

    def _refresh(self, choice: Choice) -> None:
        if choice == self._choice:
            self.lockers.refresh()
        elif not self._locked:  # don't switch lockers while locked: we would miss the unlock
            self.lockers.close()
            self._choice, self.lockers = choice, self._chain(choice)
        self._post(None)

    def _reported(self, report: LockerReport) -> None:
        self.found_locked = report is LockerReport.FOUND_LOCKED
        self._locked, self._failure = self.found_locked or report is LockerReport.LOCKED, None
        self._post(report)
        self._show("" if report.state is LockState.UNLOCKED else None)

    def _show(self, text: str | None) -> None:
        """None keeps the text. It waits for the lock, so that none is left on an open desktop."""
        with self._text_mutex:
            self._text = self._text if text is None else text
            wanted = self._text and self._locked and not self.lockers.builtin
            self._announcer.show(self._text if wanted else "")

    def _submit(self, job: Callable[[], object], failure: Failure | None = None) -> Future[None]:
        def run() -> None:
            self._working_since = time.monotonic()  # unlike clock.now(), it stops during sleep
            try:
                job()
            except Exception as error:  # whatever it was, the guard must hear that it did not happen
                if not isinstance(error, UserError):
                    logging.getLogger(__name__).exception("The locker failed")
                if failure:
                    self._failure = str(error)
                    self._post(failure)
            finally:
                self._working_since = math.inf

        return self._thread.submit(run)
