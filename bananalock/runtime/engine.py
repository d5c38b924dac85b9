"""The real world as the guard's loop sees it. Everything here runs on that loop's thread."""

import logging
import math
import queue
from collections.abc import Callable
from dataclasses import dataclass, replace

from bananalock import clock
from bananalock.auth.people import Person
from bananalock.camera.frames import CameraBusy
from bananalock.desktop.builtin.protocol import Thumbnail
from bananalock.desktop.protocols import SessionEvent
from bananalock.perception.measurements import Observation
from bananalock.reasons import Reason
from bananalock.runtime import known_cameras, loop
from bananalock.runtime.access_log import Change
from bananalock.runtime.desktop_controller import DesktopController
from bananalock.runtime.desktop_driver import DesktopDriver
from bananalock.runtime.messages import (
    CameraProblem,
    CameraRequest,
    Configuration,
    Configured,
    OpenedByOther,
    Report,
    View,
)
from bananalock.runtime.options import Options
from bananalock.runtime.records import Records
from bananalock.runtime.stored import Stored
from bananalock.runtime.vision_client import VisionClient
from bananalock.runtime.watchdog import HEARTBEAT_EVERY_S
from bananalock.runtime.watchdog_client import WatchdogClient
from bananalock.session.events import CameraEvent, CameraOpened, Connected, Decision, Event, Failure
from bananalock.session.guard import Guard
from bananalock.session.guard_state import LockerAbilities
from bananalock.session.status import LOCK_STATES, State, Status
from bananalock.settings.schema import weakened

RELEASE_BEFORE_SLEEP_S = 1.5


@dataclass(frozen=True)
class Preview:
    """A request to see the camera's picture. `show` is called on another thread."""

    show: Callable[[View | CameraProblem], None]
    camera: str | None = None
    """In place of the one in the settings."""


Job = Callable[[], Event]


class Engine:
    def __init__(
        self, options: Options, publish: Callable[[Status | Decision], None], *, desktop: bool
    ) -> None:
        """Starts the camera process, and no thread."""
        self.stored = Stored(options.home, options.overrides)
        self.records = Records(options.home, self.stored, lambda: self.post(self._adopt))
        self.previews: list[Preview] = []
        self.desktop: DesktopController | None = None
        self.vision = VisionClient(self._reported, lambda: self.post(Failure.CRASH if desktop else None))
        self._options = options
        self._publish = publish
        self._guards_desktop = desktop
        self._inbox: queue.SimpleQueue[Event | Job] = queue.SimpleQueue()
        self._status = Status(State.STARTING)
        self._upkeep_at = -math.inf
        self._latest: Event = None
        self._showing: Preview | None = None
        self._models_problem: str | None = None
        self._camera_request = CameraRequest()
        self._camera_problem: CameraProblem | None = None

    def post(self, event: Event | Job) -> None:
        """From any thread. A job is run on the loop's thread, and what it returns is the event."""
        self._inbox.put(event)

    def run(self, watchdog: WatchdogClient | None) -> None:
        self._watchdog = watchdog
        self.vision.start()
        stored = self.stored
        stored.read()
        self._saved_counters = self.records.load_counters()
        self._configuration = Configuration(stored.people, stored.settings)
        self._model_stamps = stored.model_stamps
        self.vision.configure(self._configuration)
        self.desktop = DesktopController(stored.settings, self.post) if self._guards_desktop else None
        self._guard = Guard(
            clock.now(),
            stored.settings,
            stored.people,
            self._saved_counters,
            opening_times=known_cameras.opening_times(self._options.home),
        )
        self._faces_unreadable = stored.faces_unreadable
        self._guard.set_people(stored.people, unreadable=self._faces_unreadable)
        if self.desktop is None:
            self._guard.start_paused()
        else:
            self._driver = DesktopDriver(self._guard, self.desktop, self.post)
            if self.desktop.found_locked:
                self._guard.start_locked(Reason.STARTED_LOCKED)
        self._note_locker()
        loop.run(self._guard, self, clock.now())

    def close(self) -> None:
        self.vision.close()
        self.records.close()
        if self.desktop:
            self.desktop.close()

    # The world, for `loop.run`

    def wait(self, until: float) -> tuple[float, Event]:
        until = min(until, self.vision.deadline, self._upkeep_at + HEARTBEAT_EVERY_S)
        try:
            item = self._inbox.get(timeout=max(0.0, until - clock.now()))
        except queue.Empty:
            item = None
        self._upkeep()
        self.vision.check()
        self._latest = item() if callable(item) else item
        self._note_locker()
        return clock.now(), self._latest

    def input_at(self, t: float) -> float | None:
        idle_s = self.desktop.idleness.seconds() if self.desktop else None
        return None if idle_s is None else t - idle_s

    def carry_out(self, t: float, decisions: list[Decision]) -> None:
        if (counters := self._guard.authenticator.counters) != self._saved_counters:
            self._saved_counters = counters
            self.records.save_counters(counters)
        for decision in decisions:
            self.records.note(decision)
        if isinstance(self._latest, CameraOpened):
            camera = self._latest.camera
            self.records.note_camera(camera, self._guard.cameras.opening_times.of(camera))
        self._ask_camera()
        if self.desktop:
            self._drive_desktop(t, self.desktop, decisions)
        if (status := self._current_status()) != self._status:
            if status.problem != self._status.problem:
                logging.getLogger(__name__).info("Problem: %s", status.problem)
            self._status = status
            self._publish(status)
        for decision in decisions:
            self._publish(decision)

    def _drive_desktop(self, t: float, desktop: DesktopController, decisions: list[Decision]) -> None:
        sleeping = self._latest is SessionEvent.SLEEPING
        if sleeping and self._guard.status.state in LOCK_STATES:
            desktop.before_sleep()
        self._driver.carry_out(t, decisions, no_camera=self._vision_problem is not None)
        if sleeping:
            desktop.allow_sleep(lambda: self.vision.released.wait(RELEASE_BEFORE_SLEEP_S))

    def _ask_camera(self) -> None:
        guard, named = self._guard, self._options.camera
        preview = self._showing = self.previews[-1] if self.previews and guard.may_preview else None
        builtin = self.desktop.lockers.builtin if self.desktop else None
        chosen = named or (preview and preview.camera)
        # A preview stays on its camera, so that no enrolment takes pictures from two.
        guard.cameras.pinned, guard.cameras.searches = bool(chosen), preview is None
        self._camera_request = CameraRequest(
            guard.attention,
            chosen or guard.cameras.request,
            may_yield=guard.may_yield_camera and preview is None,
            any_camera=bool(named),
            login_face=guard.login_face,
            preview=preview is not None,
            thumbnails=bool(builtin and builtin.showing),
        )
        self.vision.ask(self._camera_request)

    @property
    def _vision_problem(self) -> str | None:
        """Not that of a camera for which there is another."""
        problem = self._camera_problem
        return (
            self.vision.problem if problem and problem.camera in (None, self._camera_request.camera) else None
        )

    def _camera_failed(self, problem: CameraProblem) -> Event:
        self._camera_problem = problem
        if problem.camera not in (None, self._camera_request.camera):
            return None
        return CameraEvent.BUSY if isinstance(problem.error, CameraBusy) else CameraEvent.BROKEN

    def _note_models(self, problem: str | None) -> None:
        self._models_problem, self._guard.has_extra_models = problem, problem is None

    def _note_locker(self) -> None:
        if self.desktop:
            lockers = self.desktop.lockers
            can_prompt = bool((builtin := lockers.builtin) and builtin.can_prompt)
            self._guard.locker = LockerAbilities(lockers.ready, lockers.can_unlock, can_prompt)

    def _current_status(self) -> Status:
        problems = (
            self.stored.store_error,
            self.desktop and self.desktop.problem,
            self._vision_problem,
            self._guard.models_missing and f"{self._models_problem} Until then, only the password unlocks.",
            self.stored.settings_error,
            self.records.problem,
            self._watchdog and self._watchdog.problem,
        )
        problem = next((str(problem) for problem in problems if problem), None)
        return replace(
            self._guard.status,
            problem=problem,
            camera_on=self.vision.on,
            no_extra_models=not self._guard.has_extra_models,
        )

    def _upkeep(self) -> None:
        if clock.now() - self._upkeep_at < HEARTBEAT_EVERY_S:
            return
        self._upkeep_at = clock.now()
        if self.desktop and self.desktop.stuck:
            raise RuntimeError("a call to the desktop never returned")
        if self._watchdog and not self._watchdog.heartbeat():
            self.post(Failure.CRASH)
        self.vision.check_running()
        self.records.refresh()
        if self.records.problem:
            self.records.save_counters(self._saved_counters)
        if self.desktop and self._guard.status.state not in LOCK_STATES:
            self.desktop.refresh(self._guard.settings)

    # From the other threads

    def _reported(self, report: Report) -> None:
        if isinstance(report, View | CameraProblem) and (preview := self._showing):
            preview.show(report)
        match report:
            case Observation() | Connected() | CameraOpened():
                self.post(report)
            case Configured(problem):
                self.post(lambda: self._note_models(problem))
            case OpenedByOther():
                self.post(CameraEvent.OPENED_BY_OTHER)
            case CameraProblem():
                self.post(lambda: self._camera_failed(report))
            case Thumbnail() if self.desktop and (builtin := self.desktop.lockers.builtin):
                builtin.show(report)

    def _adopt(self) -> None:
        """Puts in force what has just been read from the disk."""
        guard, earlier, now = (
            self._guard,
            self._configuration,
            Configuration(self.stored.people, self.stored.settings),
        )
        if keys := weakened(earlier.settings, now.settings):
            self.records.log(Change.WEAKER, ", ".join(keys))
        if (counters := self.records.take_changed_counters()) is not None:
            guard.authenticator.counters = guard.authenticator.counters.merged_with(counters)
            self._saved_counters = counters
        same_people = list(map(_fingerprint, earlier.people)) == list(map(_fingerprint, now.people))
        if not same_people or self.stored.faces_unreadable != self._faces_unreadable:
            self._faces_unreadable = self.stored.faces_unreadable
            guard.set_people(now.people, unreadable=self._faces_unreadable)
        same_models, self._model_stamps = (
            self._model_stamps == self.stored.model_stamps,
            self.stored.model_stamps,
        )
        if not (same_people and same_models) or earlier.settings != now.settings:
            self._configuration, guard.settings = now, now.settings
            self.vision.configure(now)
            self._upkeep_at = -math.inf


def _fingerprint(person: Person) -> object:
    templates = [
        (each.label, each.embedding.tobytes(), each.camera, each.live_score) for each in person.templates
    ]
    return person.name, person.role, person.gesture, person.calibration, templates
