"""Runs the app and its camera process on a recording's clock, so that a slow machine changes nothing."""

from contextlib import contextmanager
from pathlib import Path

from bananalock import clock
from bananalock.perception.measurements import Observation
from bananalock.runtime.engine import Engine


class RecordingClock:
    def __init__(self, monkeypatch, folder):
        self._monkeypatch, self._hold = monkeypatch, folder / "recording-held"

    def install(self):
        """From here on, the app's time is that of the last frame that the guard was given."""
        now, wait, patch = clock.now(), Engine.wait, self._monkeypatch

        def wait_for_frames(engine, until):
            nonlocal now
            _, event = wait(engine, until)
            if isinstance(event, Observation):
                now = max(now, event.t)
            return now, event

        patch.setattr(Engine, "wait", wait_for_frames)
        patch.setattr(clock, "now", lambda: now)
        patch.setenv("PYTHONPATH", str(Path(__file__).with_name("paced")))
        patch.setenv("RECORDING_STARTS_AT", repr(now))
        patch.setenv("RECORDING_HELD_BY", str(self._hold))

    @contextmanager
    def held(self):
        """No frame comes and no time passes."""
        self._hold.touch()
        try:
            yield
        finally:
            self._hold.unlink()
