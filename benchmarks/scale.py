"""How the commands' cost grows with their input. CPU seconds, start-up included.

python -m benchmarks.scale CORPUS
"""

import itertools
import json
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from bananalock.app.access_log import KEPT_BYTES
from bananalock.demo import footage
from bananalock.home import Home, write_private
from bananalock.identity.evaluation import photos_by_person
from bananalock.identity.store import Store
from bananalock.settings.schema import KeyStorage
from benchmarks.corpus import enrolled
from benchmarks.speed import command_s, encode, owner_video

SECONDS = 20


def linked(folder, people):
    for name, photos in people.items():
        (folder / name).mkdir(parents=True)
        for number, photo in enumerate(photos):
            (folder / name / f"{number:04}{photo.suffix}").symlink_to(photo.resolve())
    return folder


def five_faces(folder):
    """A row of them across 1280x480."""
    rows = (
        np.hstack([footage.carphone()[(n + 17 * k) % 60][:, 30:130] for k in range(5)]) for n in range(60)
    )
    for number, row in enumerate(rows):
        cv2.imwrite(str(folder / f"row{number:02}.png"), row)
    return encode(folder / "five.mp4", folder / "row%02d.png", SECONDS, "1280:370")


def main(folder, corpus):
    def show(name, home, *arguments):
        print(f"{name:<44}{command_s(folder / home, *arguments):6.2f} s", flush=True)

    people = photos_by_person(corpus / "lfw")
    owners = {name: photos for name, photos in people.items() if len(photos) >= 10}
    most = max(owners.values(), key=len)
    for count in (20, 200):
        photos = linked(folder / f"photos{count}", {"own": itertools.islice(itertools.cycle(most), count)})
        show(f"enroll, {count} photos", f"home{count}", "enroll", "--name", "x", "--from", photos)

    source = owner_video(folder)
    small, large = (
        encode(folder / f"{size[:3]}.mp4", source, SECONDS, size) for size in ("640:480", "1920:1080")
    )
    show(f"enroll, {SECONDS} s of video", "one", "enroll", "--name", "x", "--from", small)
    crowd = [enrolled(*photos[:5], name=name) for name, photos in itertools.islice(owners.items(), 19)]
    Store(Home.at(folder / "twenty"), KeyStorage.FILE).update(lambda _: (*crowd, enrolled(small)))
    for name, home, video in (
        ("640x480", "one", small),
        ("1920x1080", "one", large),
        ("five faces", "one", five_faces(folder)),
        ("20 people enrolled", "twenty", small),
    ):
        show(f"replay --locked, {SECONDS} s, {name}", home, "replay", "--locked", video)
        show(f"replay, {SECONDS} s, {name}", home, "replay", video)
    show(f"identify, {SECONDS} s of video", "one", "identify", small)

    line = json.dumps({"time": time.time(), "event": "lock", "reason": "absent", "person": None}) + "\n"
    write_private(Home.at(folder / "one").log, line.encode() * (KEPT_BYTES // len(line)))
    show("log, full", "one", "log")

    for count in (2, 20):
        some = {name: photos[:10] for name, photos in itertools.islice(owners.items(), count)}
        show(f"evaluate, {10 * count} photos", "one", "evaluate", linked(folder / f"people{count}", some))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), Path(sys.argv[1]))
