"""The real world as the guard's loop sees it. Everything here runs on that loop's thread."""

import math
import queue
from collections.abc import Callable
from dataclasses import dataclass, replace

from bananalock import clock
from bananalock.auth import counters
from bananalock.auth.people import Person
from bananalock.camera.frames import CameraBusy
from bananalock.desktop.builtin.protocol import Thumbnail
from bananalock.desktop.protocols import LockState, SessionEvent
from bananalock.perception.measurements import Attention, Observation
from bananalock.reasons import Reason
from bananalock.runtime import loop
from bananalock.runtime.access_log import Change
from bananalock.runtime.desktop_controller import DesktopController
from bananalock.runtime.lock_screen_state import Prompter
from bananalock.runtime.messages import CameraProblem, CameraRequest, Configuration, Report, View, Wanted
from bananalock.runtime.options import Options
from bananalock.runtime.records import Records
from bananalock.runtime.stored import Stored
from bananalock.runtime.vision_client import VisionClient
from bananalock.session.events import Act, CameraFault, Decision, Event
from bananalock.session.guard import Guard
from bananalock.session.status import State, Status
from bananalock.settings.schema import UnlockMode, weakened

UPKEEP_EVERY_S = 2.0
"""At most: files are looked at when the loop is awake anyway."""
MEND_EVERY_S = 10.0
RELEASE_BEFORE_SLEEP_S = 1.5
WATCHING_STATES = (State.GUARDING, State.BLIND, State.CAMERA_BUSY)
LOCK_STATES = (State.LOCKING, State.LOCK_FAILED, State.LOCKED, State.PASSWORD_NEEDED)
LOCK_HINTS = {
    UnlockMode.GESTURE: "Make your face gesture",
    UnlockMode.HANDS_FREE: "Blink and speak to unlock",
}


@dataclass(frozen=True)
class Preview:
    """A wish to see the camera's picture. `show` is called on another thread."""

    show: Callable[[View | CameraProblem], None]
    camera: str | None = None
    """In place of the one in the settings."""


Job = Callable[[], Event]


class Engine:
    def __init__(
        self, options: Options, publish: Callable[[Status | Decision], None], *, desktop: bool
    ) -> None:
        self.stored = Stored(options.home, options.overrides)
        self.records = Records(options.home, self.stored, lambda: self.post(self._adopt))
        self.previews: list[Preview] = []
        self.hands: DesktopController | None = None
        self._options = options
        self._publish = publish
        self._desktop = desktop
        self._inbox: queue.SimpleQueue[Event | Job] = queue.SimpleQueue()
        self._status = Status(State.STARTING)
        self._upkeep_at = -math.inf
        self._latest: Event = None
        self._showing: Preview | None = None
        self._awaiting_input = False
        self._prompter = Prompter()

    def post(self, event: Event | Job) -> None:
        """From any thread. A job is run on the loop's thread, and what it returns is the event."""
        self._inbox.put(event)

    def run(self) -> None:
        self._eyes = VisionClient(self._reported)  # first, so that the models load while the rest starts
        try:
            self.hands = (
                DesktopController(self.post, lambda: self.post(self._found_locked)) if self._desktop else None
            )
            self.stored.read()
            self._kept = counters.load(self._options.home)
            self._roster = Configuration(self.stored.people, self.stored.settings)
            state = self.hands.find_locker(self.stored.settings) if self.hands else None
            self._guard = Guard(clock.now(), self.stored.settings, self.stored.people, self._kept)
            if state is LockState.LOCKED:
                self._guard.start_locked(Reason.STARTED_LOCKED)
            if not self.hands:
                self._guard.start_paused()
            self._eyes.introduce(self._roster)
            loop.run(self._guard, self, clock.now())
        finally:
            self._eyes.close()
            self.records.close()
            if self.hands:
                self.hands.close()

    def _found_locked(self) -> None:
        """Nothing tells how long a locker that was out of reach has been locked."""
        if not self._guard.locked:
            self._guard.start_locked(Reason.STARTED_LOCKED)

    def _reload_counters(self) -> None:
        """Enrolment, perhaps by another process, restarts the time until the password is due."""
        password_at = max(self._guard.counters.password_at, counters.load(self._options.home).password_at)
        self._guard.counters = replace(self._guard.counters, password_at=password_at)

    # The world, for `loop.run`

    def wait(self, until: float) -> tuple[float, Event]:
        now = clock.now()
        until = min(until, self._eyes.deadline)
        if self.stored.store_error or self.records.problem or (self.hands and not self.hands.ready):
            until = min(until, now + MEND_EVERY_S)
        try:
            item = self._inbox.get(timeout=None if until == math.inf else max(0.0, until - now))
        except queue.Empty:
            item = None
        self._eyes.check()
        self._upkeep()
        self._latest = item() if callable(item) else item
        return clock.now(), self._latest

    def input_at(self, t: float) -> float | None:
        idle_s = self.hands.idleness.seconds() if self.hands else None
        return None if idle_s is None else t - idle_s

    def carry_out(self, t: float, attention: Attention, decisions: list[Decision]) -> None:
        # With no desktop nothing is counted, and the file may be a running app's.
        if self.hands and self._guard.counters != self._kept:
            self._kept = self._guard.counters
            self.records.keep(self._kept)
        if self.hands and self._latest is SessionEvent.SLEEPING and self._guard.status.state in LOCK_STATES:
            self.hands.before_sleep()
        for decision in decisions:
            self._act(t, decision)
        self._point_camera(attention)
        if self.hands:
            self._tend_desktop(self.hands)
            self._prompt(t, self.hands)
        if (status := self._current_status()) != self._status:
            self._status = status
            self._publish(status)
        for decision in decisions:
            self._publish(decision)

    def _act(self, t: float, decision: Decision) -> None:
        if self.hands and decision.act is Act.LOCK:
            self.hands.lock(self._hint())
        elif self.hands and decision.act is Act.UNLOCK:
            self.hands.unlock(t)
        self.records.note(decision)
        self._prompter.note(t, decision)

    def _prompt(self, t: float, hands: DesktopController) -> None:
        if builtin := hands.builtin:
            guard, blind = self._guard, self._eyes.problem is not None
            mode = guard.settings.unlock_mode
            builtin.show(self._prompter.scene(t, guard.status, guard.progress, mode, blind=blind))

    def _hint(self) -> str:
        guard = self._guard
        by_face = guard.can_unlock and self._roster.people and not guard.counters.password_needed(clock.now())
        return LOCK_HINTS.get(guard.settings.unlock_mode, "") if by_face else ""

    def _point_camera(self, attention: Attention) -> None:
        # While locked the camera is the guard's alone: a window left open behind the lock gets nothing.
        preview = (
            self.previews[-1] if self.previews and not (self._guard.locked or self._guard.away) else None
        )
        self._showing = preview
        camera = self._options.camera or (preview and preview.camera) or self._usual_camera()
        orders = CameraRequest(attention, camera, bool(self._options.camera), preview=preview is not None)
        builtin = self.hands.builtin if self.hands else None
        self._eyes.order(replace(orders, glimpses=bool(builtin and builtin.showing)))

    def _usual_camera(self) -> str:
        tied = (person.camera for person in self._roster.people if person.camera)
        return self._roster.settings.camera or next(tied, "")

    def _tend_desktop(self, hands: DesktopController) -> None:
        guard = self._guard
        guard.has_locker = hands.ready
        guard.can_unlock = hands.locker is not None and hands.locker.can_unlock
        guard.can_prompt = hands.builtin is not None and hands.builtin.can_prompt
        watched = guard.owner is not None and guard.status.state is State.GUARDING
        hands.keep_awake(guard.settings.keep_awake and watched)
        if self._latest is SessionEvent.SLEEPING:
            if guard.locked:  # an unlock may be on its way, and the guard would hear of it too late
                hands.lock(self._hint())
            hands.allow_sleep(lambda: self._eyes.released.wait(RELEASE_BEFORE_SLEEP_S))
        if guard.waits_for_input and not self._awaiting_input:
            self._awaiting_input = True
            hands.idleness.on_next_input(lambda: self.post(self._touched))

    def _touched(self) -> None:
        self._awaiting_input = False

    def _current_status(self) -> Status:
        status, hands, stored = self._guard.status, self.hands, self.stored
        no_faces = stored.store_error and status.state is State.NOT_ENROLLED
        no_locker = hands and not hands.ready and status.state in WATCHING_STATES
        problems = (
            stored.store_error,
            hands and hands.problem,
            self._eyes.problem,
            stored.settings_error,
            self.records.problem,
        )
        problem = next((str(problem) for problem in problems if problem), None)
        state = State.FAULT if no_faces or no_locker else status.state
        return replace(status, state=state, problem=problem, camera_on=self._eyes.on)

    # From the other threads

    def _reported(self, report: Report) -> None:
        if isinstance(report, View | CameraProblem) and (preview := self._showing):
            preview.show(report)
        if isinstance(report, Thumbnail) and self.hands and (builtin := self.hands.builtin):
            builtin.show(report)
        if not isinstance(report, View | Thumbnail):
            self.post(lambda: self._translate(report))

    def _translate(self, report: Report) -> Event:
        match report:
            case Observation():
                return report
            case Wanted() if not self._showing:
                return CameraFault.BUSY
            case CameraProblem(CameraBusy()):
                return CameraFault.BUSY
            # A camera that the guard is not using cannot fail it.
            case CameraProblem() if self._guard.attention is not Attention.OFF:
                return CameraFault.BROKEN
        return None

    def _upkeep(self) -> None:
        if clock.now() - self._upkeep_at >= UPKEEP_EVERY_S:
            self._upkeep_at = clock.now()
            self.records.refresh()
            if self.hands and self.records.problem:
                self.records.keep(self._kept)
            # A locker let go of while locked could no longer report the password.
            if self.hands and not (self.hands.locker and self._guard.status.state in LOCK_STATES):
                self.hands.follow(self._guard.settings)

    def _adopt(self) -> None:
        earlier, roster = self._roster, Configuration(self.stored.people, self.stored.settings)
        if keys := weakened(earlier.settings, roster.settings):
            self.records.log(Change.WEAKER, ", ".join(keys))
        same_people = list(map(_fingerprint, earlier.people)) == list(map(_fingerprint, roster.people))
        if not same_people:
            self._guard.set_people(roster.people)
        self._reload_counters()
        if not same_people or earlier.settings != roster.settings:
            self._roster, self._guard.settings = roster, roster.settings
            self._eyes.introduce(roster)
            self._upkeep_at = -math.inf


def _fingerprint(person: Person) -> object:
    templates = [(template.label, template.embedding.tobytes()) for template in person.templates]
    return person.name, person.role, person.gesture, person.calibration, person.camera, templates
