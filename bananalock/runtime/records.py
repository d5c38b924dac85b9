"""Everything that the running app reads from or writes to the disk, on a thread of its own."""

import logging
import math
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait

from bananalock.auth import counters
from bananalock.auth.completion import completed, tied_to
from bananalock.auth.counters import Counters
from bananalock.auth.learning import with_learned
from bananalock.auth.people import Person
from bananalock.camera.device import Device
from bananalock.errors import UserError
from bananalock.home import Home, Stamp, stamp_of
from bananalock.runtime import known_cameras
from bananalock.runtime.access_log import AccessLog
from bananalock.runtime.stored import Stored
from bananalock.session.events import Act, Decision

UNLOGGED = frozenset(
    {Act.WARN, Act.WARN_OVER, Act.CAMERA_ON, Act.CAMERA_OFF, Act.ONLOOKER, Act.CUE, Act.REPORT}
)


class Records:
    def __init__(self, home: Home, stored: Stored, changed: Callable[[], None]) -> None:
        """`changed` is called whenever `stored` has been read again, or `problem` has changed."""
        self.problem: str | None = None
        self._home = home
        self._stored = stored
        self._changed = changed
        self._log = AccessLog(home)
        self._reading: Future[None] | None = None
        self._counters_stamp: Stamp = None
        self._changed_counters: Counters | None = None
        self._noted_cameras: dict[str, int] = {}
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="records")
        # Separate, because the other can wait seconds for a keyring.
        self._writer = ThreadPoolExecutor(1, thread_name_prefix="log")

    def refresh(self) -> None:
        if (self._reading is None or self._reading.done()) and self._stored.stale():
            self._reading = self.read()

    def read(self) -> Future[None]:
        """Done once the files have been read, and all that was noted before has been written."""
        written = self._writer.submit(self._read_counters)  # each thread takes its jobs in order
        self._thread.submit(wait, [written])
        return self._thread.submit(self._read)

    def load_counters(self) -> Counters:
        self._counters_stamp = stamp_of(self._home.counters)
        return counters.load(self._home)

    def take_changed_counters(self) -> Counters | None:
        """As another process stored them, if one had by the latest `read`. Enrolment and `verify` do."""
        changed, self._changed_counters = self._changed_counters, None
        return changed

    def save_counters(self, current: Counters) -> None:
        def save() -> None:
            counters.save(self._home, current)
            self._counters_stamp = stamp_of(self._home.counters)

        self._writer.submit(self._guarded, save)

    def log(self, event: str, reason: str, person: str | None = None) -> None:
        self._writer.submit(self._guarded, lambda: self._log.add(event, reason, person))

    def note(self, decision: Decision) -> None:
        if decision.act not in UNLOGGED:
            self.log(decision.act, decision.reason, decision.person)
        if decision.act in (Act.LEARN, Act.UPGRADE, Act.TIE_CAMERA):
            self._thread.submit(self._guarded, lambda: self._amend(decision))

    def note_camera(self, camera: Device, opening_s: float | None) -> None:
        """Not at every presence check, which would keep the disk awake, and not before anyone is enrolled."""
        seconds = math.ceil(opening_s or 0)
        if self._stored.people and self._noted_cameras.get(camera.id) != seconds:
            self._noted_cameras[camera.id] = seconds
            self._writer.submit(self._guarded, lambda: known_cameras.remember(self._home, camera, opening_s))

    def close(self) -> None:
        self._thread.shutdown()
        self._writer.shutdown()

    def _read_counters(self) -> None:
        if stamp_of(self._home.counters) != self._counters_stamp:
            self._changed_counters = self.load_counters()

    def _read(self) -> None:
        self._stored.read()
        self._changed()

    def _amend(self, decision: Decision) -> None:
        def amended(person: Person) -> Person:
            if person.name != decision.person:
                return person
            if (seen := decision.appearance) is None:
                return tied_to(person, decision.camera or "", decision.rotation)
            if decision.act is Act.UPGRADE:
                return completed(person, seen)
            return with_learned(person, seen.embedding, self._stored.settings.match_threshold, time.time())

        self._stored.store.update(lambda people: tuple(map(amended, people)))
        self._read()

    def _guarded(self, write: Callable[[], None]) -> None:
        problem = None
        try:
            write()
        except UserError as error:
            problem = str(error)
        except Exception:
            logging.getLogger(__name__).exception("A record could not be kept")
        if problem != self.problem:
            self.problem = problem
            self._changed()
