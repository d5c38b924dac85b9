"""The running guard as the windows and the commands use it. Safe to call from any thread.

A method that says it blocks must not be called from the interface's thread.
"""

import logging
import queue
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Self
from weakref import WeakSet

from bananalock.desktop.detect import password_checker
from bananalock.errors import Refused, UserError
from bananalock.reasons import Reason
from bananalock.runtime.engine import Engine, Preview
from bananalock.runtime.loop import Finished
from bananalock.runtime.messages import CameraProblem, View
from bananalock.runtime.options import Options
from bananalock.runtime.refusals import NotProved
from bananalock.runtime.stored import Stored
from bananalock.runtime.watchdog_client import WatchdogClient
from bananalock.session.events import Act, Ask, Cancel, Decision, Failure, Proof, Request
from bananalock.session.owner_check import PASSWORD_WITHIN_S
from bananalock.session.status import LOCKED_STATES, State, Status

ANSWER_WITHIN_S = 45.0
"""Longer than a face check on the slowest camera."""

Update = Status | Decision
Listener = Callable[[Update], None]


class Service:
    def __init__(self, options: Options, *, desktop: bool = True) -> None:
        """Starts the camera process, and no thread. Without `desktop` it only verifies and previews."""
        self.options = options
        self.status = Status(State.STARTING)
        self._listeners: list[Listener] = []
        self._started = threading.Event()
        self._subscribing = threading.Lock()
        self._checking_password = threading.Lock()
        self._cancelling = threading.Lock()
        self._cancelled: WeakSet[Request] = WeakSet()
        self._engine = Engine(options, self._publish, desktop=desktop)
        self._thread: threading.Thread | None = None

    def start(self, watchdog: WatchdogClient | None = None) -> Self:
        """Returns at once."""
        self._thread = threading.Thread(target=self._run, args=(watchdog,), name="guard", daemon=True)
        self._thread.start()
        return self

    @property
    def stored(self) -> Stored:
        """The settings and people in force, and why not if they could not be read. For reading only."""
        return self._engine.stored

    @property
    def can_unlock(self) -> bool | None:
        """False on a desktop that can only be locked, and None where there is no locker."""
        desktop = self._engine.desktop
        return desktop.lockers.can_unlock if desktop and desktop.lockers.ready else None

    @property
    def can_prompt(self) -> bool:
        desktop = self._engine.desktop
        return bool(desktop and (builtin := desktop.lockers.builtin) and builtin.can_prompt)

    def subscribe(self, listener: Listener) -> Callable[[], None]:
        """`listener` is called on the guard's thread and must return quickly. Returns the way to stop."""
        with self._subscribing:
            self._listeners = [*self._listeners, listener]

        def unsubscribe() -> None:
            with self._subscribing:
                self._listeners = [other for other in self._listeners if other is not listener]

        return unsubscribe

    def preview(
        self, show: Callable[[View | CameraProblem], None], camera: str | None = None
    ) -> Callable[[], None]:
        """Turn the camera on, and keep guarding. Nothing is shown while locked. Returns the way to stop."""
        preview, previews = Preview(show, camera), self._engine.previews
        self._engine.post(lambda: previews.append(preview))
        return lambda: self._engine.post(lambda: previews.remove(preview) if preview in previews else None)

    def wait_until_started(self) -> None:
        """Blocks."""
        self._started.wait(ANSWER_WITHIN_S)

    def reload(self) -> None:
        """Blocks until what is stored has been read again and is in force."""
        self.wait_until_started()
        self._engine.records.read().result()
        self.settle()

    def lock(self, *, until_password: bool = False) -> None:
        """Blocks until the lock is confirmed. Raises Refused."""

        def outcome(update: Update) -> bool:
            return isinstance(update, Status) and update.state in (*LOCKED_STATES, State.LOCK_FAILED)

        with self._updates() as updates:
            self._engine.post(Request(Ask.LOCK_UNTIL_PASSWORD if until_password else Ask.LOCK))
            self.settle()
            if not outcome(self.status):
                self._await(updates, outcome, 2 * ANSWER_WITHIN_S)
        if self.status.state is State.LOCK_FAILED:
            raise Refused(self.status.problem or "The screen did not lock.")

    def lock_after_crash(self) -> None:
        self._engine.post(Failure.CRASH)

    def resume(self) -> None:
        self._engine.post(Request(Ask.RESUME))

    def camera_is_free(self) -> None:
        self._engine.vision.note_camera_free()
        self._engine.post(Request(Ask.RETRY_CAMERA))

    def end_enrolment(self) -> None:
        self._engine.post(Request(Ask.END_ENROLMENT))

    def ask(self, request: Request) -> str | None:
        """Blocks while the owner is proved. Returns whose face it was, if it was one. Raises NotProved.

        If a QUIT is granted, listeners get that decision, and whoever owns this calls `close`.
        """
        return self._ask(request, request.proof)

    def ask_with_password(self, request: Request, password: str) -> None:
        """Blocks, for as long as PAM delays a wrong password. Raises NotProved."""
        if (is_right := password_checker()) is None:
            raise UserError("BananaLock cannot check your password on this system.")
        with self._checking_password:  # one at a time, so that PAM's delay limits guessing
            proof = Proof.PASSWORD if is_right(password) else Proof.WRONG_PASSWORD
        self._ask(request, proof)

    def cancel(self, request: Request) -> None:
        """Also works before the guard has the request, as while PAM is still checking its password."""
        with self._cancelling:
            self._cancelled.add(request)
            self._engine.post(Cancel(request))

    def settle(self) -> None:
        """Blocks until everything asked so far has been handled."""
        done = threading.Event()
        self._engine.post(None)
        self._engine.post(done.set)
        done.wait(ANSWER_WITHIN_S)

    def close(self) -> None:
        def finish() -> None:
            raise Finished

        if self._thread:
            self._engine.post(finish)
            self._thread.join()
        self._engine.close()

    def __enter__(self) -> Self:
        self.start().wait_until_started()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _ask(self, request: Request, proof: Proof) -> str | None:
        self.wait_until_started()
        if request.ask is Ask.VERIFY and not self.stored.people:
            raise self.stored.store_error or UserError(
                "Nobody is enrolled. Run `bananalock enroll --name NAME`."
            )
        within_s = ANSWER_WITHIN_S + (PASSWORD_WITHIN_S if proof is Proof.LOCK else 0)
        sent = request if proof is request.proof else replace(request, proof=proof)
        with self._updates() as updates:
            with self._cancelling:
                if request in self._cancelled:
                    raise NotProved(Reason.CANCELLED, None)
                self._engine.post(sent)
            answer = self._await(
                updates, lambda item: isinstance(item, Decision) and item.request is sent, within_s
            )
        assert isinstance(answer, Decision)
        if answer.act is Act.NOT_VERIFIED:
            raise NotProved(answer.reason, self.status.problem)
        return answer.person

    def _run(self, watchdog: WatchdogClient | None) -> None:
        try:
            self._engine.run(watchdog)
        except Exception as error:
            logging.getLogger(__name__).exception("The guard failed")
            self._publish(Status(State.FAULT, problem=f"BananaLock had an error: {error!r}. Restart it."))
            if watchdog:
                watchdog.report_failure()

    def _publish(self, update: Update) -> None:
        if isinstance(update, Status):
            self.status = update
            self._started.set()
        for listener in self._listeners:
            try:
                listener(update)
            except Exception:  # a fault in a window must not end the guarding
                logging.getLogger(__name__).exception("A listener failed")

    @contextmanager
    def _updates(self) -> Iterator[queue.SimpleQueue[Update]]:
        updates: queue.SimpleQueue[Update] = queue.SimpleQueue()
        unsubscribe = self.subscribe(updates.put)
        try:
            yield updates
        finally:
            unsubscribe()

    @staticmethod
    def _await(
        updates: queue.SimpleQueue[Update], wanted: Callable[[Update], bool], within_s: float
    ) -> Update:
        with suppress(queue.Empty):
            while True:
                if wanted(update := updates.get(timeout=within_s)):
                    return update
        raise Refused("The request took too long. Try again.")
