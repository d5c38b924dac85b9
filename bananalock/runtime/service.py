"""The running guard as the windows and the commands use it. Safe to call from any thread.

A method that says it blocks must not be called from the interface's thread.
"""

import logging
import queue
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Self

from bananalock.errors import Refused, UserError
from bananalock.reasons import Reason
from bananalock.runtime.engine import Engine, Preview
from bananalock.runtime.loop import Finished
from bananalock.runtime.messages import CameraProblem, View
from bananalock.runtime.options import Options
from bananalock.runtime.stored import Stored
from bananalock.session.events import Act, Ask, Decision, Request
from bananalock.session.status import State, Status

ANSWER_WITHIN_S = 30.0
ENROLLING_PAUSE_S = 600.0
LOCKED_STATES = (State.LOCKED, State.PASSWORD_NEEDED)

News = Status | Decision
Listener = Callable[[News], None]


class Service:
    def __init__(self, options: Options, *, desktop: bool = True) -> None:
        """Without `desktop` it guards nothing, and only verifies and previews. Returns at once."""
        self.options = options
        self.status = Status(State.STARTING)
        self._listeners: list[Listener] = []
        self._started = threading.Event()
        self._asking = threading.Lock()
        self._subscribing = threading.Lock()
        self._engine = Engine(options, self._publish, desktop=desktop)
        self._thread = threading.Thread(target=self._run, name="guard", daemon=True)
        self._thread.start()

    @property
    def stored(self) -> Stored:
        """The settings and people in force, and why not if they could not be read. For reading only."""
        return self._engine.stored

    @property
    def can_unlock(self) -> bool | None:
        """False on a desktop that can only be locked, and None where there is no locker."""
        hands = self._engine.hands
        return hands.locker.can_unlock if hands and hands.locker else None

    @property
    def can_prompt(self) -> bool:
        hands = self._engine.hands
        return bool(hands and hands.builtin and hands.builtin.can_prompt)

    @property
    def guarding(self) -> bool:
        return bool(self.stored.people)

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

        def outcome(news: News) -> bool:
            return isinstance(news, Status) and news.state in (*LOCKED_STATES, State.LOCK_FAILED)

        request = Request(Ask.LOCK_UNTIL_PASSWORD if until_password else Ask.LOCK)
        with self._news() as news:
            self._engine.post(request)
            self.settle()
            if not outcome(self.status):
                self._await(news, outcome)
        if self.status.state is State.LOCK_FAILED:
            raise Refused(self.status.problem or "The desktop did not lock.")

    def pause(self, seconds: float | None = None) -> None:
        """Blocks while it looks for the owner. Raises Refused, having locked, if they are not there."""
        self._ask_or_lock(Request(Ask.PAUSE, seconds), Act.PAUSE)

    def resume(self) -> None:
        self._engine.post(Request(Ask.RESUME))

    def ask_to_quit(self) -> None:
        """Like `pause`. If granted, listeners get a QUIT decision, and whoever owns this calls `close`."""
        self._ask_or_lock(Request(Ask.QUIT), Act.QUIT)

    def verify(self) -> str:
        """Blocks until a live enrolled person is at the camera, and names them. Raises Refused."""
        return self._check(Ask.VERIFY, "No live enrolled person was seen.") or ""

    def prove(self) -> None:
        """Blocks until the owner is proved, by their live face or by a recent password. Raises Refused."""
        self._check(
            Ask.PROVE,
            "This needs proof of the owner. Look at the camera and blink, or lock the screen while "
            "BananaLock runs, come back with your password and try again within 5 minutes.",
        )

    @contextmanager
    def welcoming(self) -> Iterator[None]:
        """Blocks. Lets someone not yet enrolled sit at the camera without being locked out."""
        pausing = self.status.state not in (State.PAUSED, State.NOT_ENROLLED, State.FAULT)
        if pausing:
            self.pause(ENROLLING_PAUSE_S)
        try:
            yield
        finally:
            if pausing:
                self.resume()

    def settle(self) -> None:
        """Blocks until everything asked so far has been handled."""
        done = threading.Event()
        self._engine.post(None)
        self._engine.post(done.set)
        done.wait(ANSWER_WITHIN_S)

    def close(self) -> None:
        def finish() -> None:
            raise Finished

        self._engine.post(finish)
        self._thread.join()

    def __enter__(self) -> Self:
        self.wait_until_started()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self) -> None:
        try:
            self._engine.run()
        except Exception as error:
            logging.getLogger(__name__).exception("The guard failed")
            self._publish(Status(State.FAULT, problem=f"BananaLock failed: {error!r}. Start it again."))

    def _publish(self, news: News) -> None:
        if isinstance(news, Status):
            self.status = news
            self._started.set()
        for listener in self._listeners:
            try:
                listener(news)
            except Exception:  # a fault in a window must not end the guarding
                logging.getLogger(__name__).exception("A listener failed")

    @contextmanager
    def _news(self) -> Iterator[queue.SimpleQueue[News]]:
        news: queue.SimpleQueue[News] = queue.SimpleQueue()
        unsubscribe = self.subscribe(news.put)
        try:
            yield news
        finally:
            unsubscribe()

    @staticmethod
    def _await(news: queue.SimpleQueue[News], wanted: Callable[[News], bool]) -> News:
        with suppress(queue.Empty):
            while True:
                if wanted(item := news.get(timeout=ANSWER_WITHIN_S)):
                    return item
        raise Refused("BananaLock did not get an answer in time. Try again.")

    def _ask(self, request: Request, *answers: Act) -> Decision:
        # One at a time, so that nobody is handed the answer to someone else's question.
        with self._asking, self._news() as news:
            self._engine.post(request)
            answer = self._await(news, lambda item: isinstance(item, Decision) and item.act in answers)
        assert isinstance(answer, Decision)
        return answer

    def _ask_or_lock(self, request: Request, granted: Act) -> None:
        if self._ask(request, granted, Act.NOT_VERIFIED).act is not granted:
            raise Refused("The owner was not seen, so the desktop is being locked instead.")

    def _check(self, ask: Ask, refusal: str) -> str | None:
        self.wait_until_started()
        if not self.stored.people:
            raise self.stored.store_error or UserError(
                "Nobody is enrolled. Run `bananalock enroll --name NAME`."
            )
        answer = self._ask(Request(ask), Act.VERIFIED, Act.NOT_VERIFIED)
        if answer.act is Act.VERIFIED:
            return answer.person
        cause = (
            "Another program is using the camera."
            if answer.reason is Reason.CAMERA_BUSY
            else self.status.problem
        )
        raise Refused(f"{refusal} {cause}" if cause else refusal)
