"""CPU per frame of 640x480 video at 30 fps, decoding included, against Howdy's recipe in the same run.

python -m benchmarks.speed [VIDEO]

VIDEO shows one person who blinks or talks; by default the demo's clip. Needs ffmpeg, to encode as H.264.
$BANANALOCK_BENCHMARK_MODELS names the extra models' folder. Without it, dlib's models run alone.
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from bananalock.camera.recording import Recording
from bananalock.demo import footage
from bananalock.home import Home
from bananalock.perception.measurements import MatchLevel
from bananalock.runtime.replay import Replay
from bananalock.session.events import Act
from bananalock.settings.schema import DEFAULTS
from benchmarks import baselines
from benchmarks.corpus import enrolled, use_models_in

SECONDS = 120
HOWDY_FRAMES = 60
NOISE = "noise=alls=4:allf=t"


def encode(path, source, seconds=SECONDS, size="640:480"):
    """Looped, with a sensor's noise."""
    fit = f"fps=30,scale={size}:force_original_aspect_ratio=increase,crop={size},{NOISE}"
    command = [
        "ffmpeg",
        "-v",
        "error",
        "-stream_loop",
        "-1",
        "-i",
        source,
        "-t",
        str(seconds),
        "-an",
        "-vf",
        fit,
    ]
    subprocess.run([*command, "-preset", "veryfast", "-pix_fmt", "yuv420p", path], check=True)
    return path


def cpu_ms(work, frames):
    began = time.process_time()
    work()
    return 1000 * (time.process_time() - began) / frames


def howdy_ms(video):
    known = np.zeros((5, 128))
    with Recording(video) as recording:
        baselines.howdy(recording.read().bgr, known)  # loads its models
        return cpu_ms(
            lambda: [baselines.howdy(recording.read().bgr, known) for _ in range(HOWDY_FRAMES)], HOWDY_FRAMES
        )


def replay_ms(video, people, locked):
    with Recording(video) as recording:
        replay = Replay(recording, people, DEFAULTS, locked=locked)
        ms = cpu_ms(replay.run, SECONDS * footage.FPS)
    changes = {decision.act for _, decision in replay.decisions} & {Act.LOCK, Act.UNLOCK, Act.CAMERA_OFF}
    assert not changes, f"{video.name} did not stay in the state being timed: {changes}"
    return ms


def command_s(home, *arguments):
    """The whole command, Python's start and the loading of models included."""

    def children_s():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    began = children_s()
    command = [sys.executable, "-m", "bananalock", "--home", home, "--set", "key_storage=file", *arguments]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return children_s() - began


def owner_video(folder):
    return footage.write(folder / "talk.mp4", footage.owner([*range(4, 100), *range(100, 4, -1)]))


def latencies(folder):
    """Recorded time from a face appearing until it is confirmed, and CPU on the frame that unlocks."""
    waits, works = [], []
    for offset in range(4):  # frames are sampled, so it matters on which the face appears
        frames = [*footage.empty(3 + offset / footage.FPS), *footage.owner(footage.gesture())]
        with Recording(footage.write(folder / "arrival.mp4", frames)) as recording:
            replay = Replay(recording, [enrolled(footage.carphone_path())], DEFAULTS, locked=True)
            steps, observe = [], replay.analyser.observe

            def timed(*arguments, steps=steps, observe=observe):
                began = time.process_time()
                seen = observe(*arguments)
                steps.append((seen, time.process_time() - began))
                return seen

            replay.analyser.observe = timed
            unlocked_at = next(t for t, decision in replay.run() if decision.act is Act.UNLOCK)
        known = next(
            s.t + cpu for s, cpu in steps if any(f.match.level is MatchLevel.STRONG_MATCH for f in s.faces)
        )
        waits.append(known - 3 - offset / footage.FPS)
        works.append(next(cpu for seen, cpu in steps if seen.t == unlocked_at))
    return max(waits), max(works)


def main(folder, source):
    cv2.setNumThreads(1)
    owner = encode(folder / "owner.mp4", source or owner_video(folder))
    empty = encode(folder / "empty.mp4", footage.write(folder / "room.mp4", footage.empty(1)))
    people = [enrolled(owner)]
    baseline, baseline_empty = howdy_ms(owner), howdy_ms(empty)
    with Recording(owner) as recording:
        decoding = cpu_ms(lambda: recording.skip_to(np.inf), SECONDS * footage.FPS)
    print(f"Howdy's recipe: {baseline:.1f} ms, {baseline_empty:.1f} with no face. Decoding: {decoding:.2f}")
    use_models_in(Home.at(folder))
    command_s(folder, "enroll", "--name", "owner", "--from", owner)
    for name, video, locked in (
        ("Locked, owner in view", owner, True),
        ("Guarding, owner in view", owner, False),
        ("Locked, empty still room", empty, True),
    ):
        ms = replay_ms(video, people, locked)
        whole = 1000 * command_s(folder, "replay", video, *["--locked"] * locked) / (SECONDS * footage.FPS)
        print(f"{name:<26}{ms:6.2f} ms {baseline / ms:5.0f}x less; as a command {baseline / whole:.0f}x")
    print("Face in view until confirmed: {:.2f} s. The unlocking frame: {:.3f} s".format(*latencies(folder)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), Path(sys.argv[1]) if sys.argv[1:] else None)
