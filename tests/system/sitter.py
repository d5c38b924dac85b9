"""Whoever is before the model webcam. The owner learns the prompts only by reading the terminal."""

import shutil
import time
from pathlib import Path
from random import Random
from unittest import mock

import numpy as np

from bananalock.demo import footage
from bananalock.perception.steps import DEFAULT_GESTURE, Step
from tests.footage_fixtures import stranger
from tests.scenarios import rig
from tests.session import performer

HOLD_S = 0.7
JOIN_FRAMES = 13
"""In real time frames are dropped, and a quicker dissolve can look like a cut to another face."""
REACTION_S = (0.35, 0.7)
SWAY = [round(footage.SWAY_PX * np.sin(number / 9)) for number in range(56)]


class Sitter(rig.Webcam):
    def __init__(self, root):
        super().__init__(root)
        shutil.copy(Path(rig.__file__).with_name("driver") / "sitecustomize.py", root / "webcam_driver.py")
        shutil.copy(Path(__file__).with_name("driver") / "webcam_scenes.py", root)
        shutil.chown(self.node, group="video")
        self.node.chmod(0o660)
        self._rng, numbers, frames = Random(0), {}, []

        def drawn(keys, draw=performer.picture):
            for key in keys:
                if (draw, key) not in numbers:
                    numbers[draw, key] = len(frames)
                    frames.append(draw(key))
            return [numbers[draw, key] for key in keys]

        with mock.patch.object(performer, "JOIN_FRAMES", JOIN_FRAMES):
            self._steps = {step: drawn(performer.frames_of(step, HOLD_S)) for step in Step}
        self._rest = drawn([performer.AT_REST])
        gesture = [frame for step in DEFAULT_GESTURE for frame in self._steps[step]]
        self._scenes = {
            "owner": self._rest,
            "talking": drawn(footage.talking(2 * len(footage.TALKING) / footage.FPS)),
            "photo": drawn(SWAY, lambda px: np.roll(performer.picture(performer.AT_REST), 4 * px, axis=1)),
            "recording": gesture + self._rest * 15,
            "stranger": drawn(SWAY, lambda px: footage.seated(stranger(), px)),
            "empty": drawn([0], lambda _: footage.room()),
        }
        np.save(root / "frames.npy", np.array(frames))
        self.sit("owner")

    def sit(self, scene):
        self._set(scene=scene, since=time.monotonic(), once=[], looped=self._scenes[scene])

    def streaming(self):
        return f":{self.node.stat().st_ino} " in Path("/proc/locks").read_text()

    def make(self, step):
        """After a reaction time, and after finishing the step before."""
        now = time.monotonic()
        left = self.state["once"][round((now - self.state["since"]) * footage.FPS) :]
        reacting = self._rest * round(self._rng.uniform(*REACTION_S) * footage.FPS)
        self._set(since=now, once=left + reacting[len(left) :] + self._steps[step], looped=self._rest)
