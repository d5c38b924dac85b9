"""What a model webcam shows."""

import cv2
import numpy as np

from bananalock.demo import footage

FPS = 30


class Scenes:
    def __init__(self, root):
        self._recorded, self._stranger = root / "frames.yuyv", np.load(root / "stranger.npy")
        self._clip = None if self._recorded.exists() else footage.carphone()
        gesture = [*footage.gesture(), *footage.held(footage.MOUTH_CLOSING[-1], 2)]
        talking = footage.talking(2 * len(footage.TALKING) / FPS)
        self._owner = {"owner": talking, "dim": talking, "gesture": gesture, "slow": gesture}
        self._owner["resting"] = [footage.RESTING]

    def picture(self, state, t):
        """`state` is a rig `Webcam`'s, and `t` is on the monotonic clock."""
        number = round((t - state["since"]) * FPS)
        if state["scene"] == "recorded":
            return self._recorded_frame(number)
        return np.ascontiguousarray(np.rot90(self._upright(state["scene"], number), state["rotation"] // 90))

    def _recorded_frame(self, number):
        size = footage.HEIGHT_PX * footage.WIDTH_PX * 2
        yuyv = np.fromfile(
            self._recorded, np.uint8, size, offset=number * size % self._recorded.stat().st_size
        )
        return cv2.cvtColor(yuyv.reshape(footage.HEIGHT_PX, footage.WIDTH_PX, 2), cv2.COLOR_YUV2BGR_YUYV)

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
