"""Real people's recordings, which docs/accuracy.md lists."""

from functools import partial

import pytest

from bananalock.auth.matching import Gallery
from bananalock.auth.media import identify
from bananalock.camera.recording import Recording
from bananalock.perception.steps import Step
from bananalock.runtime.trace import trace
from bananalock.session.events import Act
from bananalock.settings.schema import DEFAULTS
from benchmarks import corpus
from benchmarks.accuracy import blink_scores, our_blinks
from benchmarks.corpus import enrolled, live_clips, play_scene, replayed, scenes
from benchmarks.variations import degraded_scenes, unlocks_degraded
from tests.outside_data import CORPUS, MODELS, needs_corpus, needs_models

pytestmark = [pytest.mark.slow, needs_corpus]
SCENES = [*scenes(CORPUS), *scenes(CORPUS, "cases")] if CORPUS.is_dir() else []
each_scene = partial(pytest.mark.parametrize, "scene", ids=lambda scene: scene["video"])


@pytest.fixture
def extra_models(monkeypatch):
    monkeypatch.setattr(corpus, "MODELS", MODELS)


@each_scene([scene for scene in SCENES if "_gesture-" not in scene["video"]])
def test_scene_with_dlib_alone(scene):
    right, acts = play_scene(CORPUS, scene)
    assert right, acts


@needs_models
@each_scene(SCENES)
def test_scene_with_the_extra_models(scene, extra_models):
    right, acts = play_scene(CORPUS, scene)
    assert right, acts


@pytest.mark.parametrize("models", [None, pytest.param(MODELS, marks=needs_models, id="extra")])
def test_nobody_is_locked_out_while_seated(models, monkeypatch):
    monkeypatch.setattr(corpus, "MODELS", models)
    assert [clip.name for clip in live_clips(CORPUS) if replayed(clip, enrolled(clip, first_s=3.0))] == []


def test_blink_timing():
    assert min(blink_scores(CORPUS, our_blinks)) >= 0.9


@needs_models
def test_noise_does_not_make_a_slideshow_move(extra_models):
    noisy = [item for item in degraded_scenes(CORPUS, "slideshow") if "noise" in item[1]]
    assert noisy and not any(unlocks_degraded(CORPUS, item)[0] for item in noisy)


@needs_models
@pytest.mark.parametrize("name", "ab")
def test_a_screen_is_called_fake_and_keeps_no_desk_open(name, extra_models):
    live, screen = (CORPUS / "screens" / f"{name}_{kind}.mp4" for kind in ("live", "screen"))
    gallery = Gallery([person := enrolled(live)], DEFAULTS.match_threshold)
    assert {found.live for found in identify(screen, gallery)} == {False}
    assert identify(live, gallery)[0].live
    assert [act for _, act in replayed(screen, person)] == [Act.LOCK]
    assert replayed(live, person) == []


@needs_models
def test_a_head_turned_to_profile_is_a_turn_and_never_shut_eyes(extra_models):
    for clip in corpus.performed(CORPUS):
        video = CORPUS / "performed" / clip["video"]
        with Recording(video) as recording:
            seen = [
                event
                for event in trace(recording, [enrolled(video)], DEFAULTS)
                if event.reason in tuple(Step)
            ]
        for step, start, end in clip["steps"]:
            assert {event.reason for event in seen if start <= event.t <= end + 0.5} == {step}
