"""In place of the scenario tests' scenes: plays the frames that `Sitter` has drawn and listed."""

import numpy as np

FPS = 30


class Scenes:
    def __init__(self, root):
        self._frames = np.load(root / "frames.npy", mmap_mode="r")

    def picture(self, state, t):
        once, looped, number = state["once"], state["looped"], max(0, round((t - state["since"]) * FPS))
        return np.array(self._frames[once[number] if number < len(once) else looped[number % len(looped)]])
