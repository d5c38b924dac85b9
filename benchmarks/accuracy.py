"""Recognition, liveness and presence on real recordings, under default settings.

python -m benchmarks.accuracy CORPUS [SECTION...]

$BANANALOCK_BENCHMARK_MODELS names the extra models' folder. Without it, dlib's models run alone.
"""

import csv
import itertools
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from bananalock.auth import portraits
from bananalock.auth.evaluation import Trial, photos_by_person
from bananalock.auth.matching import WEAK_DISTANCE, Gallery
from bananalock.auth.media import best_of_tracks, embedded_tracks, identify
from bananalock.camera.recording import Recording
from bananalock.models.preload import load_all
from bananalock.perception.measurements import MatchLevel
from bananalock.perception.signs.blink_timing import BlinkTiming
from bananalock.perception.steps import Step
from bananalock.runtime.trace import trace
from bananalock.session.events import Act
from bananalock.settings.schema import DEFAULTS, UnlockMode
from benchmarks import baselines, variations
from benchmarks.corpus import (
    MODELS,
    SlowCamera,
    enrolled,
    live_clips,
    performed,
    play_scene,
    replayed,
    scenes,
)

HANDS_FREE = replace(DEFAULTS, unlock_mode=UnlockMode.HANDS_FREE)
LOOSEST = {"match_threshold": 0.30}
SLOW_FPS = (5, 7.5, 10)
PHASES = 5
ATTACKS = ("slideshow", "stranger-gesture", "accomplice", "relay", "wrong-order")
STEP_SLACK_S = 0.5
EYEBLINK_FPS = 30
TAG_SLACK_FRAMES = 3

# Model-labelled, from the clips' descriptions and the traces of their eyes and lips.
BLINK_AND_SPEECH = {
    *("bbaf2n", "brbk7n", "id2_vcd_swwp2s", "lbax4n", "pwij3p"),
    *("WDA_AlexandriaOcasioCortez_000", "d13", "d6", "franck", "multi_face"),
}


def each(function, items):
    with ProcessPoolExecutor(
        mp_context=get_context("spawn"), initializer=load_all, initargs=(MODELS,)
    ) as pool:
        return list(pool.map(function, items))


def share(flags):
    flags = list(flags)
    return f"{sum(flags)} of {len(flags)}"


def _scenes(corpus, folder):
    results = each(partial(play_scene, corpus), scenes(corpus, folder))
    print(f"{folder.capitalize()} right:", share(right for right, _ in results))
    for scene, (right, acts) in zip(scenes(corpus, folder), results, strict=True):
        if not right:
            print("  wrong:", scene["video"], acts)


def section_scenes(corpus):
    _scenes(corpus, "scenes")


def section_cases(corpus):
    _scenes(corpus, "cases")


def _variation(name, check, items):
    results = each(check, items)
    print(f"{name}:", share(right for right, _ in results))
    return [item for item, (right, _) in zip(items, results, strict=True) if not right]


def section_rotations(corpus):
    for rotation in (90, 180, 270):
        items = [(scene, rotation) for scene in scenes(corpus)]
        wrong = _variation(
            f"Scenes right at {rotation} degrees", partial(variations.play_askew, corpus), items
        )
        for scene, _ in wrong:
            print("  wrong:", scene["video"])


def section_conditions(corpus):
    unlocks = partial(variations.unlocks_degraded, corpus)
    missed = _variation(
        "Gestures that unlock in poor conditions",
        unlocks,
        variations.degraded_scenes(corpus, "gesture", (0, 1, 2, 3, 18)),
    )
    print("  missed:", *(f"{scene['video'][:3]} {condition};" for scene, condition, _ in missed))
    attacks = [item for kind in ATTACKS for item in variations.degraded_scenes(corpus, kind)]
    results = each(unlocks, attacks)
    print("Attacks that unlock in the same conditions:", share(opened for opened, _ in results))
    print(
        *(
            f"  {scene['video']} {condition}"
            for (scene, condition, _), (opened, _) in zip(attacks, results, strict=True)
            if opened
        )
    )


def section_variations(corpus):
    _variation(
        "Scenes still right with a portrait on the wall",
        partial(variations.portrait_is_ignored, corpus),
        variations.portrait_scenes(corpus),
    )
    masks = list(zip(live_clips(corpus), itertools.cycle(variations.MASK_COLOURS), strict=False))
    _variation("Masked typing owners who stay unlocked", variations.masked_owner_stays, masks)
    students = [min(folder.iterdir()) for folder in sorted((corpus / "nuaa" / "live").iterdir())]
    _variation(
        "Look-alikes locked out within 15 s of a swap",
        variations.swap_is_caught,
        list(itertools.permutations(students, 2)),
    )


def _steps_seen(clip):
    person = enrolled(clip)
    with Recording(clip) as recording:
        return [
            (event.t, event.reason)
            for event in trace(recording, [person], DEFAULTS)
            if event.reason in tuple(Step)
        ]


def section_steps(corpus):
    clips = performed(corpus)
    results = each(_steps_seen, [corpus / "performed" / clip["video"] for clip in clips])
    labelled = [(step, seen) for clip, seen in zip(clips, results, strict=True) for step in clip["steps"]]
    during = [
        (name, [step for t, step in seen if start <= t <= end + STEP_SLACK_S])
        for (name, start, end), seen in labelled
    ]
    print("Real people's steps seen:", share(name in seen for name, seen in during), end="; ")
    print(
        "shut eyes during a turn:",
        sum(name != Step.EYES_SHUT and Step.EYES_SHUT in seen for name, seen in during),
    )


def _called_fake(item):
    clip, source = item
    found = identify(clip, Gallery([enrolled(source)] if source else [], DEFAULTS.match_threshold))
    return any(each.live is False for each in found[:1]), all(each.live is False for each in found)


def section_spoofs(corpus):
    first_take = {folder.name: min(folder.iterdir()) for folder in (corpus / "nuaa" / "live").iterdir()}
    real = [
        (clip, clip)
        for clip in (*live_clips(corpus), *corpus.glob("performed/*.mp4"), *corpus.glob("screens/*_live.mp4"))
    ]
    real += [(clip, first_take[clip.parent.name]) for clip in corpus.glob("nuaa/live/*/*")]
    prints = [(clip, first_take[clip.parent.name]) for clip in corpus.glob("nuaa/prints/*/*")]
    screens = [
        (clip, clip.with_name(clip.name.replace("screen", "live")))
        for clip in corpus.glob("screens/*_screen.mp4")
    ]
    for name, items, index in (("Prints", prints, 1), ("Screens", screens, 1), ("Real clips", real, 0)):
        for who, chosen in (("the owner", items), ("nobody", [(clip, None) for clip, _ in items])):
            print(
                f"{name} called fake, {who} enrolled:",
                share(result[index] for result in each(_called_fake, chosen)),
            )
    for settings in (DEFAULTS, HANDS_FREE):
        opened = (replayed(clip, enrolled(source), settings, locked=True) for clip, source in screens)
        print(f"Screens that unlock, {settings.unlock_mode}:", share(map(bool, opened)))


def section_lfw(corpus):
    people = photos_by_person(corpus / "lfw")
    paths = [path for own in people.values() for path in own]

    def trial(readings):
        readings = iter(readings)
        return Trial({name: list(itertools.islice(readings, len(own))) for name, own in people.items()})

    def row(name, scores, threshold=None):
        rates = f"{scores.frr_at(1e-4):6.1%} at 1e-4, {scores.frr_at(1e-5):6.1%} at 1e-5"
        usual = (
            f"; at {threshold}: FAR {scores.far(threshold):.1e}, FRR {scores.frr(threshold):.1%}"
            if threshold
            else ""
        )
        print(f"  {name:<38}{rates}{usual}")

    ours = list(portraits.read_portraits(paths, MODELS))
    classic = each(baselines.read, paths)
    print(f"LFW, {len(paths)} photos. Owners refused:")
    scores = portraits.score(trial(ours))
    row("BananaLock", scores, DEFAULTS.match_threshold)
    print(f"  ({len(scores.genuine)} owners' photos, {len(scores.impostor)} strangers' tries)")
    descriptors = trial(reading.descriptor for reading in classic)
    row(
        "Usual recipe, nearest template",
        descriptors.scores(baselines.nearest_template(descriptors.found)),
        0.6,
    )
    row("Usual recipe, linear SVM", descriptors.scores(baselines.linear_svm(descriptors.found)))
    pixels = trial(reading.pixels for reading in classic)
    row("Eigenfaces", pixels.scores(baselines.eigenfaces(pixels.found)))
    print("  Faces found: BananaLock", share(p is not None for p in ours), end=", ")
    print("HOG", share(r.descriptor is not None for r in classic), end=", ")
    print("Viola-Jones", share(r.viola_jones for r in classic))


def _yale_person(folder):
    usual = [path for name in ("normal", "happy", "sad") for path in folder.glob(f"{name}.jpg")]
    return enrolled(*usual, name=folder.name), usual


def section_yale(corpus):
    people, used = zip(*each(_yale_person, sorted((corpus / "yale").iterdir())), strict=True)
    paths = sorted(set(corpus.glob("yale/*/*.jpg")) - set(itertools.chain(*used)))
    gallery = Gallery(people, DEFAULTS.match_threshold)
    read = list(zip(paths, portraits.read_portraits(paths, MODELS), each(baselines.read, paths), strict=True))
    print("Yale, enrolled from normal, happy and sad:")
    for condition in sorted({path.stem for path in paths}):
        rows = [
            (path.parent.name, p and gallery.match(p.embedding), r)
            for path, p, r in read
            if path.stem == condition
        ]
        own = [match.distance if match and match.person == name else np.inf for name, match, _ in rows]
        wrong = [bool(m and m.level is MatchLevel.STRONG_MATCH and m.person != name) for name, m, _ in rows]
        print(
            f"  {condition:<12} unlocks {share(d <= gallery.threshold for d in own)},"
            f" keeps open {share(d <= WEAK_DISTANCE for d in own)}, wrong person {sum(wrong)};"
            f" found by us {share(m is not None for _, m, _ in rows)},"
            f" HOG {share(r.descriptor is not None for *_, r in rows)},"
            f" Viola-Jones {share(r.viola_jones for *_, r in rows)}"
        )


def _best_matches(people, clip):
    """Against each person alone, so that every pair of clips is a trial of its own."""
    faces = list(embedded_tracks(clip))
    galleries = (Gallery([person], DEFAULTS.match_threshold) for person in people)
    return [[found.match for found in best_of_tracks(faces, gallery)] for gallery in galleries]


def _pairs(name, clips):
    results = each(partial(_best_matches, each(enrolled, clips)), clips)
    known = {True: [], False: []}
    nearest = np.inf
    for (probed, probed_who), row in zip(clips.items(), results, strict=True):
        for (source, who), matches in zip(clips.items(), row, strict=True):
            if source != probed:
                known[who == probed_who].append(
                    any(match.level is MatchLevel.STRONG_MATCH for match in matches)
                )
            if who != probed_who:
                nearest = min([nearest, *(match.distance for match in matches if match.distance)])
    print(
        f"{name}: known in another take {share(known[True])}; strangers accepted {share(known[False])}",
        end="",
    )
    print(f" (the nearest at {nearest:.3f})")


def section_nuaa(corpus):
    _pairs("NUAA", {clip: clip.parent.name for clip in sorted(corpus.glob("nuaa/live/*/*"))})


def section_strangers(corpus):
    _pairs("Live clips", live_clips(corpus))


def _unlocks(settings, clip):
    acts = replayed(clip, enrolled(clip), settings, locked=True)
    return any(act is Act.UNLOCK for _, act in acts)


def _print_unlocks(corpus, settings, clip):
    """Enrolled from the print itself as well, so that only liveness stands in its way."""
    live = sorted((corpus / "nuaa" / "live" / clip.parent.name).iterdir())
    prints = enrolled(*sorted(clip.parent.glob("*_08_*")))
    person = replace(prints, templates=prints.templates + enrolled(*live).templates)
    return bool(replayed(clip, person, replace(settings, **LOOSEST), locked=True))


def section_prints(corpus):
    prints = sorted(corpus.glob("nuaa/prints/*/*"))
    for settings in (DEFAULTS, HANDS_FREE):
        results = each(partial(_print_unlocks, corpus, settings), prints)
        print(f"Printed photos that unlock, {settings.unlock_mode}:", share(results))


def section_videos(corpus):
    clips = [*live_clips(corpus), *sorted(corpus.glob("nuaa/live/*/*"))]
    print("Ordinary videos that pass the gesture:", share(each(partial(_unlocks, DEFAULTS), clips)))
    opened = dict(zip(clips, each(partial(_unlocks, HANDS_FREE), clips), strict=True))
    speaking = {clip.stem: unlocked for clip, unlocked in opened.items() if clip.stem in BLINK_AND_SPEECH}
    print("Hands-free, clips with a blink and speech that unlock:", share(speaking.values()), end="; ")
    print("missed:", [name for name, unlocked in speaking.items() if not unlocked])
    print("Hands-free, all live clips:", share(opened[clip] for clip in live_clips(corpus)))


def _slow_camera_unlocks(clip):
    """The rates and phases at which the clip passes the gesture."""
    person = enrolled(clip)
    return [
        (fps, phase)
        for fps, phase in itertools.product(SLOW_FPS, range(PHASES))
        if replayed(clip, person, locked=True, camera=partial(SlowCamera, fps=fps, phase=phase / PHASES))
    ]


def section_slow(corpus):
    clips = list(live_clips(corpus))
    results = each(_slow_camera_unlocks, clips)
    tries = len(clips) * len(SLOW_FPS) * PHASES
    print(
        f"Ordinary videos that pass the gesture at {SLOW_FPS} fps: {sum(map(len, results))} of {tries}",
        end=" ",
    )
    print(*((clip.name, passed) for clip, passed in zip(clips, results, strict=True) if passed))


def _locks(typing, clip):
    return bool(replayed(clip, enrolled(clip, first_s=3.0), typing=typing))


def section_presence(corpus):
    clips = list(live_clips(corpus))
    for name, typing in (("no input", ()), ("typing", [(0.0, 1e9)])):
        locked = each(partial(_locks, typing), clips)
        print(f"Locks while seated, {name}:", share(locked), *itertools.compress(clips, locked))


def blink_scores(corpus, detect):
    """Precision and recall. `detect` turns (frame, opening) pairs into the frames of blinks."""
    hits = found = tagged = 0
    for path in sorted(corpus.glob("eyeblink8/*.csv")):
        with path.open() as file:
            rows = list(csv.DictReader(file))
        blinks = np.array(detect([(n, float(row["ear"])) for n, row in enumerate(rows) if row["ear"]]))
        edges = np.flatnonzero(np.diff([0, *(int(row["tag"] != "0") for row in rows), 0])).reshape(-1, 2)
        unclaimed = np.ones(len(blinks), bool)
        for start, end in edges:
            inside = unclaimed & (blinks >= start - TAG_SLACK_FRAMES) & (blinks < end + TAG_SLACK_FRAMES)
            unclaimed[np.flatnonzero(inside)[:1]] = False
        hits, found, tagged = hits + np.sum(~unclaimed), found + len(blinks), tagged + len(edges)
    return hits / found, hits / tagged


def our_blinks(openings):
    timing = BlinkTiming()
    dips = (timing.feed(frame / EYEBLINK_FPS, opening) for frame, opening in openings)
    return [round(dip.lowest * EYEBLINK_FPS) for dip in dips if dip]


def section_blinks(corpus):
    for name, detect in (("BananaLock", our_blinks), ("textbook", baselines.textbook_blinks)):
        print("Eyeblink8, {}: precision {:.3f}, recall {:.3f}".format(name, *blink_scores(corpus, detect)))


if __name__ == "__main__":
    sections = {
        name.removeprefix("section_"): run for name, run in globals().items() if name.startswith("section_")
    }
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= sections.keys():
        sys.exit(f"{__doc__}\nSections: {', '.join(sections)}")
    for name in sys.argv[2:] or sections:
        sections[name](Path(sys.argv[1]))
        sys.stdout.flush()
