"""The engine's CPU time per frame of 640x480 video at 30 fps, against two baselines in the same run.

python -m benchmarks.speed [VIDEO...]

Each VIDEO shows one person; the default is the demo's clip. Needs ffmpeg.
$BANANALOCK_BENCHMARK_MODELS names the extra models' folder. Without it, dlib's models run alone. With it, pip
installs OpenCV 4 into a temporary folder for the second baseline.
"""

import math
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np

from bananalock.camera.recording import Recording
from bananalock.demo import footage
from bananalock.runtime.replay import Replay
from bananalock.session.events import Act
from bananalock.settings.schema import DEFAULTS
from benchmarks import baselines
from benchmarks.clips import FORMATS, SECONDS, demo_video, encode, owner_of
from benchmarks.corpus import MODELS

HOWDY_FRAMES = 30
STATES = {"locked": True, "guarding": False}


def howdy_ms(video):
    known = np.zeros((5, 128))
    with Recording(video) as recording:
        first, *frames = (recording.read(t).bgr for t in np.linspace(0, 5, HOWDY_FRAMES + 1))
    baselines.howdy(first, known)  # loads its models
    began = time.process_time()
    for frame in frames:
        baselines.howdy(frame, known)
    return 1000 * (time.process_time() - began) / HOWDY_FRAMES


def opencv_ms(video, opencv_4):
    if not MODELS:
        return math.nan
    if not opencv_4.exists():
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps"]
        subprocess.run([*pip, "--target", opencv_4, "opencv-python-headless>=4.11,<5"], check=True)
    command = [sys.executable, Path(__file__).with_name("opencv_baseline.py"), MODELS, video]
    return float(subprocess.check_output(command, env={"PYTHONPATH": str(opencv_4)}))


def engine_ms(recording, owner, locked):
    with recording:
        replay = Replay(recording, [owner], DEFAULTS, locked=locked)
        began = time.process_time()
        replay.run()
        spent_s = time.process_time() - began - recording.camera_s
    changes = {decision.act for _, decision in replay.decisions} & {Act.LOCK, Act.UNLOCK, Act.CAMERA_OFF}
    assert not changes, f"{recording.path.name} did not stay in the state being timed: {changes}"
    return 1000 * spent_s / (SECONDS * footage.FPS)


def main(folder, sources):
    cv2.setNumThreads(1)
    results = defaultdict(list)
    for number, source in enumerate(sources):
        video = encode(folder / f"{number}.mp4", source)
        owner, howdy, opencv = owner_of(video), howdy_ms(video), opencv_ms(video, folder / "opencv-4")
        print(f"{source.name}: Howdy's recipe {howdy:.0f} ms, YuNet and SFace {opencv:.1f} ms")
        for state, locked in STATES.items():
            print(f"  {state:<9}", end="")
            for name, opened in FORMATS.items():
                ms = engine_ms(opened(video), owner, locked)
                results[state, name].append((howdy / ms, opencv / ms, ms))
                print(f"  {name} {ms:.2f} ms {howdy / ms:3.0f}x {opencv / ms:3.0f}x", end="")
            print(flush=True)
    for (state, name), rows in results.items():
        summaries = {"median": np.median(rows, axis=0), "worst": min(rows)}
        texts = ("{} {:.0f}x {:.0f}x {:.2f} ms".format(which, *row) for which, row in summaries.items())
        print(f"{state:<9}{name:<6}", "; ".join(texts))
    empty = encode(folder / "empty.mp4", footage.write(folder / "room.mp4", footage.empty(1)))
    ms, howdy = engine_ms(FORMATS["YUYV"](empty), owner, locked=True), howdy_ms(empty)
    print(f"Locked, an empty room, YUYV: {ms:.2f} ms. Howdy's recipe there: {howdy:.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), list(map(Path, sys.argv[1:])) or [demo_video(Path(scratch))])
