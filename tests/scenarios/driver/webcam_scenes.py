"""What a model webcam shows."""

import numpy as np

from bananalock.demo import footage

FPS = 30


class Scenes:
    def __init__(self, root):
        self._clip, self._stranger = footage.carphone(), np.load(root / "stranger.npy")
        gesture = [*footage.gesture(), *footage.held(footage.MOUTH_CLOSING[-1], 2)]
        talking = footage.talking(2 * len(footage.TALKING) / FPS)
        self._owner = {"owner": talking, "dim": talking, "gesture": gesture, "slow": gesture}
        self._owner["resting"] = [footage.RESTING]

    def picture(self, state, t):
        """`state` is a rig `Webcam`'s, and `t` is on the monotonic clock."""
        upright = self._upright(state["scene"], round((t - state["since"]) * FPS))
        return np.ascontiguousarray(np.rot90(upright, state["rotation"] // 90))

    def _upright(self, scene, number):
        if scene in ("empty", "black"):
            return footage.room() * (scene == "empty")
        if scene == "frozen":
            return footage.seated(self._clip[footage.RESTING])
        if scene == "stranger":
            sitter = self._stranger
        else:
            sitter = self._clip[self._owner[scene][number % len(self._owner[scene])]]
        bgr = footage.seated(sitter, footage.SWAY_PX * np.sin(number / 9))
        return bgr // 8 if scene == "dim" else bgr
