"""Desk scenes made of real frames: the "carphone" video-coding test clip, re-timed and moved about."""

from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path

import cv2
import numpy as np

from bananalock.camera.frames import Pixels
from bananalock.camera.recording import Recording

FPS = 30
WIDTH_PX, HEIGHT_PX = 640, 480
ZOOM = 2.6
WALK_S = 0.7
SWAY_PX = 2.0

# Frames of the clip.
TALKING = range(62, 100)
RESTING = 39
BLINK = (40, 41, 42, 43, 44)
MOUTH_OPENING = range(45, 61)
MOUTH_CLOSING = (61, 62, 63, 64, 65, 66)


def carphone_path() -> Path:
    return Path(str(files("bananalock.resources") / "carphone.mp4"))


@cache
def carphone() -> list[Pixels]:
    with Recording(carphone_path()) as recording:
        return [frame.bgr for frame in iter(recording.read, None)]


@cache
def room() -> Pixels:
    """The background: a wall with a window and a shelf."""
    picture = (
        np.linspace((188, 196, 200), (140, 150, 158), HEIGHT_PX)[:, None].repeat(WIDTH_PX, 1).astype(np.uint8)
    )
    cv2.rectangle(picture, (30, 50), (150, 230), (235, 215, 175), -1)
    cv2.rectangle(picture, (30, 50), (150, 230), (240, 240, 240), 6)
    cv2.line(picture, (90, 50), (90, 230), (240, 240, 240), 4)
    cv2.rectangle(picture, (490, 170), (630, 180), (70, 95, 130), -1)
    for number, colour in enumerate([(90, 80, 170), (60, 190, 230), (130, 120, 60), (100, 140, 90)]):
        cv2.rectangle(picture, (505 + 20 * number, 112 + 6 * number), (521 + 20 * number, 169), colour, -1)
    return picture


@cache
def _outline(shape: tuple[int, ...]) -> Pixels:
    rows, columns = shape[:2]
    mask = np.zeros((rows, columns), np.uint8)
    cv2.ellipse(
        mask, (columns * 9 // 20, rows * 5 // 8), (columns * 7 // 20, rows * 3 // 5), 0, 0, 360, 255, -1
    )
    return np.asarray(cv2.blur(mask, (5, 5)), np.uint8)


def seated(sitter: Pixels, right_px: float = 0.0, behind: Pixels | None = None) -> Pixels:
    """The middle of a 176x144 picture, enlarged, in front of the room."""
    rows, columns = sitter.shape[:2]
    place = np.array(
        [[ZOOM, 0, (WIDTH_PX - ZOOM * columns) / 2 + right_px], [0, ZOOM, HEIGHT_PX - ZOOM * rows + 4]]
    )
    person = cv2.warpAffine(sitter, place, (WIDTH_PX, HEIGHT_PX))
    share = cv2.warpAffine(_outline(sitter.shape), place, (WIDTH_PX, HEIGHT_PX)).astype(np.float32) / 255
    return np.asarray(
        cv2.blendLinear(person, room() if behind is None else behind, share, 1 - share), np.uint8
    )


def held(number: int, seconds: float) -> list[int]:
    return [number] * round(seconds * FPS)


def talking(seconds: float) -> list[int]:
    there_and_back = [*TALKING, *reversed(TALKING)]
    return [there_and_back[index % len(there_and_back)] for index in range(round(seconds * FPS))]


def eyes_shut(seconds: float = 0.6) -> list[int]:
    return [*BLINK[:2], *held(BLINK[2], seconds), *BLINK[3:]]


def mouth_open(seconds: float = 0.6) -> list[int]:
    return [*MOUTH_OPENING, *held(MOUTH_OPENING[-1], seconds), *MOUTH_CLOSING]


def gesture() -> list[int]:
    return [*held(RESTING, 0.8), *eyes_shut(), *mouth_open(), *held(MOUTH_CLOSING[-1], 0.3)]


def sitting(sitters: Iterable[Pixels]) -> Iterator[Pixels]:
    for index, sitter in enumerate(sitters):
        yield seated(sitter, SWAY_PX * np.sin(index / 9))


def owner(numbers: Iterable[int]) -> Iterator[Pixels]:
    return sitting(carphone()[number] for number in numbers)


def leaving(sitter: Pixels) -> list[Pixels]:
    return [seated(sitter, -WIDTH_PX * share**2) for share in np.linspace(0, 0.9, round(WALK_S * FPS))]


def arriving(sitter: Pixels) -> list[Pixels]:
    return leaving(sitter)[::-1]


def empty(seconds: float) -> list[Pixels]:
    return [room()] * round(seconds * FPS)


def leave_and_return(stay_s: float = 4.0, away_s: float = 10.0, after_s: float = 3.0) -> Iterator[Pixels]:
    yield from owner(talking(stay_s))
    yield from leaving(carphone()[talking(stay_s)[-1]])
    yield from empty(away_s)
    yield from arriving(carphone()[RESTING])
    yield from owner(gesture() + talking(after_s))


def write(path: Path, frames: Iterable[Pixels], fps: float = FPS) -> Path:
    writer = cv2.VideoWriter()
    for frame in frames:
        if not writer.isOpened():
            size = frame.shape[1], frame.shape[0]
            writer.open(str(path), cv2.CAP_FFMPEG, cv2.VideoWriter.fourcc(*"mp4v"), fps, size)
        writer.write(frame)
    writer.release()
    return path
