"""The engine's CPU time and the camera's use over a simulated day of 8 hours, on the demo's face.

python -m benchmarks.day

In each hour the owner types for 35 minutes, with a pause every 42 s, reads for 15, and is away for 10. The
frames are YUYV, and the camera opens at once.
"""

import math
import time
from collections import Counter

import cv2

from bananalock.camera.frames import Frame
from bananalock.demo import footage
from bananalock.demo.footage import FPS
from bananalock.runtime.replay import Replay
from bananalock.session.events import Act
from bananalock.settings.schema import DEFAULTS
from benchmarks.clips import from_yuyv, to_yuyv
from benchmarks.corpus import enrolled

HOURS = 8
HOUR_S = 3600
AT_DESK_S = 3000
TASK_S = 300
BURSTS = 5
BURST_S = 42
PAUSE_S = 4


class Day:
    """Shaped like a Recording."""

    def __init__(self) -> None:
        def packed(frames):
            return [to_yuyv(frame) for frame in frames]

        sitter = footage.carphone()[footage.RESTING]
        talking = packed(footage.owner(footage.talking(2 * len(footage.TALKING) / FPS)))
        leaving, (room,) = packed(footage.leaving(sitter)), packed([footage.room()])
        returning = packed([*footage.arriving(sitter), *footage.owner(footage.gesture())])
        away = (HOUR_S - AT_DESK_S) * FPS - len(leaving) - len(returning)
        at_desk = [talking[number % len(talking)] for number in range(AT_DESK_S * FPS)]
        self._hour = [*at_desk, *leaving, *[room] * away, *returning]
        self._next, self._end = 0, HOURS * len(self._hour) + FPS

    def skip_to(self, t):
        self._next = max(self._next, math.ceil(min(t * FPS, self._end)))
        return self._next / FPS if self._next < self._end else None

    def read(self, not_before=0.0):
        self._next += 1
        return Frame(not_before, from_yuyv(self._hour[(self._next - 1) % len(self._hour)]))


def typing():
    return [
        (start, start + BURST_S - PAUSE_S)
        for hour in range(0, HOURS * HOUR_S, HOUR_S)
        for task in range(hour, hour + AT_DESK_S, TASK_S)
        for start in range(task, task + BURSTS * BURST_S, BURST_S)
    ]


def main():
    cv2.setNumThreads(1)
    spans = typing()
    replay = Replay(Day(), [enrolled(footage.carphone_path())], DEFAULTS, typing=spans)
    cpu_s, camera_s = Counter(), Counter()
    last = [0.0, time.process_time(), "guarding"]

    def after_step(t, _decisions):
        then, cpu_then, doing = last
        cpu_s[doing] += time.process_time() - cpu_then
        camera_s[doing] += t - then
        while len(spans) > 1 and spans[1][0] <= t:  # or searching them would be most of the work
            del spans[0]
        status = replay.guard.status
        last[:] = t, time.process_time(), str(status.state) if status.camera_on else "camera off"

    acts = Counter(decision.act for _, decision in replay.run(after_step))
    print(f"{acts[Act.LOCK]} locks, {acts[Act.UNLOCK]} unlocks, {acts[Act.CAMERA_ON]} starts of the camera")
    on_minutes = (camera_s.total() - camera_s["camera off"]) / 60
    print(f"{cpu_s.total():.0f} s of CPU, the camera on for {on_minutes:.0f} of {HOURS * 60} minutes")
    for doing, seconds in camera_s.most_common():
        print(f"  {doing:<16}{seconds / 60:6.1f} minutes {cpu_s[doing]:6.1f} s of CPU")


if __name__ == "__main__":
    main()
