"""How the commands' cost grows with their input. CPU seconds, start-up included.

python -m benchmarks.scale CORPUS

About 4 minutes. Needs ffmpeg.
"""

import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from bananalock.auth.evaluation import photos_by_person
from bananalock.auth.store.file import Store
from bananalock.demo import footage
from bananalock.home import Home, write_private
from bananalock.models.preload import load_all
from bananalock.runtime.access_log import KEPT_BYTES
from bananalock.settings.schema import KeyStorage
from benchmarks.clips import demo_video, encode
from benchmarks.corpus import MODELS, enrolled, use_models_in

SECONDS = 20


def linked(folder, people):
    for name, photos in people.items():
        (folder / name).mkdir(parents=True)
        for number, photo in enumerate(photos):
            (folder / name / f"{number:04}{photo.suffix}").symlink_to(photo.resolve())
    return folder


def row_of_faces(folder, count):
    """Across 1280x370, each at its own point of the clip."""
    there_and_back = [*range(4, 100), *range(100, 4, -1)]
    for number in range(len(there_and_back)):
        faces = [footage.carphone()[there_and_back[number - 37 * k]][:, 30:130] for k in range(5)]
        row = np.hstack([face if k < count else np.full_like(face, 128) for k, face in enumerate(faces)])
        cv2.imwrite(str(folder / f"row{number:03}.png"), row)
    return encode(folder / f"row{count}.mp4", folder / "row%03d.png", SECONDS, "1280:370")


def command_s(home, *arguments):
    """The whole command, Python's start and the loading of models included."""
    use_models_in(Home.at(home))
    command = [sys.executable, "-m", "bananalock", "--home", home, "--set", "key_storage=file", *arguments]
    before = os.times()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def main(folder, corpus):
    def show(name, home, *arguments):
        print(f"{name:<44}{command_s(folder / home, *arguments):7.2f} s", flush=True)

    load_all(MODELS)  # or the first command would convert them
    people = photos_by_person(corpus / "lfw")
    owners = {name: photos for name, photos in people.items() if len(photos) >= 10}
    most = max(owners.values(), key=len)
    for count in (20, 200):
        photos = linked(folder / f"photos{count}", {"own": itertools.islice(itertools.cycle(most), count)})
        show(f"enroll, {count} photos", f"home{count}", "enroll", "--name", "x", "--from", photos)
    for count in (10, 100):
        few = dict(itertools.islice(owners.items(), count // 10))
        some = {name: photos[:10] for name, photos in few.items()}
        some |= {name: people[name][:1] for name in sorted(people.keys() - owners.keys())[: 4 * count]}
        show(f"evaluate, {5 * count} photos", "one", "evaluate", linked(folder / f"people{count}", some))

    source = demo_video(folder)
    small, large = (
        encode(folder / f"{size[:3]}.mp4", source, SECONDS, size) for size in ("640:480", "1920:1080")
    )
    show(f"enroll, {SECONDS} s of video", "one", "enroll", "--name", "x", "--from", small)
    crowd = [enrolled(*photos[:5], name=name) for name, photos in itertools.islice(owners.items(), 19)]
    (owner,) = Store(Home.at(folder / "one"), KeyStorage.FILE).load()
    Store(Home.at(folder / "twenty"), KeyStorage.FILE).update(lambda _: (*crowd, owner))
    for name, home, video in (
        ("640x480", "one", small),
        ("1920x1080", "one", large),
        ("one face in a row", "one", row_of_faces(folder, 1)),
        ("five faces in a row", "one", row_of_faces(folder, 5)),
        ("20 people enrolled", "twenty", small),
    ):
        show(f"replay --locked, {SECONDS} s, {name}", home, "replay", "--locked", video)
        show(f"replay, {SECONDS} s, {name}", home, "replay", video)
    show(f"replay --trace, {SECONDS} s", "one", "replay", "--trace", small)
    show("identify, one photo", "one", "identify", most[0])
    show(f"identify, {SECONDS} s of video", "one", "identify", small)
    show("identify, the corpus's live videos", "one", "identify", corpus / "live")

    line = json.dumps({"time": time.time(), "event": "lock", "reason": "absent", "person": None}) + "\n"
    write_private(Home.at(folder / "twenty").log, line.encode() * (KEPT_BYTES // len(line)))
    for command in (
        ["log"],
        ["log", "--since", "today"],
        ["cameras"],
        ["people", "list"],
        ["models", "list"],
    ):
        for home in ("one", "twenty"):
            show(f"{' '.join(command)}, {home} enrolled", home, *command)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), Path(sys.argv[1]))
