"""The everyday faults and poor conditions of the corpus's cases, applied to other people's recordings."""

import tempfile
from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np

from bananalock.camera.frames import Frame
from bananalock.camera.recording import Recording
from bananalock.perception.finder import faces_in_photo
from bananalock.perception.orientation import turned
from bananalock.session.events import Act
from benchmarks.corpus import enrolled, play_scene, replayed, scenes

PORTRAIT_SCALES = (0.4, 0.55, 0.8)
MASK_COLOURS = ((230, 205, 165), (235, 235, 235), (25, 25, 25))
FAR_SCALE = 0.4
MASK_AT_S = 2.5
MASKED_FOR_S = 100.0


class Altered(Recording):
    """A recording with `alter(t, bgr)` applied to each frame."""

    def __init__(self, path: Path, alter) -> None:
        self._alter = alter
        super().__init__(path)

    def read(self, not_before=0.0):
        frame = super().read(not_before)
        return frame and Frame(frame.t, self._alter(frame.t, frame.bgr), frame.infrared)


class Looped(Altered):
    """Played forwards and backwards for `seconds`, at 10 frames a second."""

    def __init__(self, path: Path, alter, seconds: float, start_s: float = 0.0, end_s: float = 12.0) -> None:
        with Recording(path) as recording:
            frames = [recording.read(t) for t in np.arange(start_s, end_s, 0.1)]
        pictures = [frame.bgr for frame in frames if frame]
        self._pictures, self._alter = pictures + pictures[::-1], alter
        self._next, self._count = 0, round(10 * seconds)

    def skip_to(self, t):
        self._next = max(self._next, int(np.ceil(min(t, 1e6) * 10 - 1e-6)))
        return self._next / 10 + 1e-6 if self._next < self._count else None

    def read(self, not_before=0.0):
        if (t := self.skip_to(not_before - 1e-6)) is None:
            return None
        self._next += 1
        return Frame(t, self._alter(t, self._pictures[(self._next - 1) % len(self._pictures)]))

    def close(self):
        pass


def noisy(bgr, levels, t):
    noise = np.random.default_rng(round(1000 * t)).standard_normal(bgr.shape, np.float32) * levels
    return np.clip(bgr + noise, 0, 255).astype(np.uint8)


@cache
def _portrait(video: Path, scale: float):
    with Recording(video) as recording:
        picture, (face, *_) = faces_in_photo(recording.read(2.0).bgr)
    face_px = round(face.shape.box.size * scale)
    return cv2.copyMakeBorder(face.shape.box.cut(picture.bgr, face_px, round(1.35 * face_px)), *[4] * 4, 0)


def with_portrait(portrait, t, bgr):
    hung = bgr.copy()
    hung[10 : 10 + len(portrait), 4 : 4 + len(portrait)] = noisy(portrait, 2, t)
    return hung


def portrait_scenes(corpus):
    kinds = ("_leave.mp4", "_takeover.mp4", "_gesture.mp4")
    return [
        (scene, scale)
        for scene in scenes(corpus)
        if scene["video"].endswith(kinds)
        for scale in PORTRAIT_SCALES
    ]


def portrait_is_ignored(corpus, item):
    """The scene has its usual answer, at most a second late."""
    scene, scale = item
    folder = corpus / "scenes"
    portrait = _portrait(folder / f"{scene['video'].partition('_')[0]}_leave.mp4", scale)
    camera = partial(Altered, alter=partial(with_portrait, portrait))
    acts = replayed(
        folder / scene["video"], enrolled(folder / scene["enroll"]), locked=scene["locked"], camera=camera
    )
    start, end = scene["between"]
    return [(act, start <= t <= end + 1) for t, act in acts] == [(scene["expect"], True)], acts


def with_mask(colour, t, bgr):
    picture, faces = faces_in_photo(bgr) if t >= MASK_AT_S else (None, [])
    if not faces:
        return bgr
    points, light = faces[0].shape.points, min(1.0, faces[0].shape.light / 130)
    outline = np.array(
        [[point.real, point.imag] for point in (*points[2:15], points[28:30].mean())], np.int32
    )
    return cv2.fillPoly(picture.bgr.copy(), [outline], [light * level for level in colour])


def masked_owner_stays(item):
    """A mask is put on while typing, and worn for less than the allowance."""
    clip, colour = item
    camera = partial(Looped, alter=partial(with_mask, colour), seconds=MASKED_FOR_S)
    acts = replayed(clip, enrolled(clip, first_s=3.0), typing=[(2.0, MASKED_FOR_S)], camera=camera)
    return not acts, acts


def swap_is_caught(item):
    """Another person takes the seat during a pause in the typing. Within 15 s, it must lock."""
    owner, other = item
    with Looped(other, lambda t, bgr: bgr, 1) as stranger:
        pictures = stranger._pictures

    def swapped(t, bgr):
        return bgr if t < 5 else cv2.resize(pictures[round(10 * t) % len(pictures)], bgr.shape[1::-1])

    camera = partial(Looped, alter=swapped, seconds=20)
    acts = replayed(owner, enrolled(owner), typing=[(2.0, 3.5), (7.0, 20.0)], camera=camera)
    return [act for _, act in acts] == [Act.LOCK], acts


def _backlit(t, bgr):
    bright = cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)[..., None] > 200
    return np.where(bright, 255, bgr * 0.35).astype(np.uint8)


def _far(t, bgr):
    height, width = bgr.shape[:2]
    small = cv2.resize(bgr, None, fx=FAR_SCALE, fy=FAR_SCALE, interpolation=cv2.INTER_AREA)
    rows, columns = (height - small.shape[0]) // 2, (width - small.shape[1]) // 2
    return cv2.copyMakeBorder(small, rows, rows, columns, columns, cv2.BORDER_REPLICATE)


CONDITIONS = {
    # For each: which frames of 30 a second are kept, and what is done to them.
    "7.5 fps": (lambda n: n % 4 == 0, lambda t, bgr: bgr),
    "dim at 7.5 fps": (lambda n: n % 4 == 0, lambda t, bgr: noisy(bgr / 3, 7, t)),
    "backlight": (lambda n: True, _backlit),
    "noise at 15 fps": (lambda n: n % 2 == 0, lambda t, bgr: noisy(bgr, 20, t)),
    "far": (lambda n: True, _far),
    "dropped frames": (lambda n: n % 39 < 34, lambda t, bgr: bgr),
}


class Degraded(Altered):
    def __init__(self, path: Path, condition: str, phase: int) -> None:
        self._keeps, self._number = CONDITIONS[condition][0], phase - 1
        super().__init__(path, CONDITIONS[condition][1])

    def _grab(self) -> bool:
        while super()._grab():
            self._number += 1
            if self._keeps(self._number):
                return True
        return False


def degraded_scenes(corpus, kind, phases=(0,)):
    chosen = [scene for scene in scenes(corpus) if scene["video"].endswith(f"_{kind}.mp4")]
    return [(scene, condition, phase) for scene in chosen for condition in CONDITIONS for phase in phases]


def unlocks_degraded(corpus, item):
    scene, condition, phase = item
    folder, camera = corpus / "scenes", partial(Degraded, condition=condition, phase=phase)
    acts = replayed(folder / scene["video"], enrolled(folder / scene["enroll"]), locked=True, camera=camera)
    return bool(acts), acts


def _askew(rotation, t, bgr):
    return turned(Frame(t, bgr), 360 - rotation).bgr


@cache
def _enrolled_askew(clip: Path, rotation: int):
    with tempfile.TemporaryDirectory() as folder, Altered(clip, partial(_askew, rotation)) as recording:
        frames = list(iter(recording.read, None))
        path, fps = Path(folder, "askew.avi"), (len(frames) - 1) / (frames[-1].t - frames[0].t)
        writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"HFYU"), fps, frames[0].bgr.shape[1::-1])
        for frame in frames:
            writer.write(frame.bgr)
        writer.release()
        return enrolled(path)


def play_askew(corpus, item):
    """The scene and its enrolment, from a camera whose pictures must be turned by that many degrees."""
    scene, rotation = item
    person = _enrolled_askew(corpus / scene["folder"] / scene["enroll"], rotation)
    return play_scene(corpus, scene, person, partial(Altered, alter=partial(_askew, rotation)))
