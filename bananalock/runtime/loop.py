"""The one loop that feeds the guard and carries out what it decides, in the app and in a replay alike."""

from typing import Protocol

from bananalock.runtime.narration import Narrator
from bananalock.session.events import Decision, Event
from bananalock.session.guard import Guard


class Finished(Exception):
    """The world has nothing more to tell."""


class World(Protocol):
    def wait(self, until: float) -> tuple[float, Event]:
        """The time and the next event, which is None if `until` came first. Raises Finished."""

    def input_at(self, t: float) -> float | None:
        """When a key or the mouse was last touched."""

    def carry_out(self, t: float, decisions: list[Decision]) -> None:
        """The outcome of a lock or an unlock comes back through `wait`."""


def run(guard: Guard, world: World, t: float) -> None:
    event: Event = None
    narrator = Narrator(guard)
    try:
        while True:
            decisions = guard.handle(t, event, world.input_at(t))
            world.carry_out(t, decisions)
            narrator.note(event, decisions)
            t, event = world.wait(guard.next_tick())
    except Finished:
        pass
