"""Recordings that cannot be shipped. $BANANALOCK_CORPUS names their folder; docs/accuracy.md lists them."""

import os
from pathlib import Path

import pytest

from benchmarks.accuracy import blink_scores, our_blinks
from benchmarks.corpus import enrolled, live_clips, play_scene, replayed, scenes

CORPUS = Path(os.environ.get("BANANALOCK_CORPUS", Path(__file__).parents[3] / "shared" / "corpus"))
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CORPUS.is_dir(), reason="there is no corpus")]
CASES = [
    case for case in (scenes(CORPUS, "cases") if CORPUS.is_dir() else []) if "_gesture-" not in case["video"]
]


@pytest.mark.parametrize("scene", scenes(CORPUS) if CORPUS.is_dir() else [], ids=lambda scene: scene["video"])
def test_scene(scene):
    right, acts = play_scene(CORPUS, scene)
    assert right, acts


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["video"])
def test_case(case):
    right, acts = play_scene(CORPUS, case)
    assert right, acts


def test_nobody_is_locked_out_while_seated():
    assert [clip.name for clip in live_clips(CORPUS) if replayed(clip, enrolled(clip, first_s=3.0))] == []


def test_blink_timing():
    assert min(blink_scores(CORPUS, our_blinks)) >= 0.9
