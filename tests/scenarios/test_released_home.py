"""A home that release 0.1.0 wrote."""

import json
import math
import shutil
from pathlib import Path

import pytest

from bananalock.auth import counters
from bananalock.auth.store.file import Store
from bananalock.demo import footage
from bananalock.models.extra import files
from bananalock.runtime.access_log import AccessLog
from bananalock.settings import file
from bananalock.settings.schema import KeyStorage
from tests import lab
from tests.footage_fixtures import bananalock
from tests.outside_data import MODELS, linked_models, needs_models
from tests.scenarios.rig import running_app, unlocks_by_gesture

RELEASED = Path(__file__).parents[1] / "released" / "0.1.0"


@pytest.fixture
def old_home(home):
    shutil.copytree(RELEASED, home.data)
    return home


def stored(home):
    (person,) = Store(home, KeyStorage.FILE).load()
    return person


def test_every_file_opens_whole(old_home):
    person, settings = stored(old_home), file.load(old_home)
    assert (person.name, person.needs_extra_models) == ("Alex", False)
    assert (settings.key_storage, settings.lock_after, settings.always_watch) == (KeyStorage.FILE, 6, True)
    assert [entry.event for entry in AccessLog(old_home).entries()] == [
        *["config"] * 3,
        "enroll",
        "lock",
        "unlock",
    ]
    assert counters.load(old_home).password_at > -math.inf


@pytest.mark.parametrize("models", ["", pytest.param(MODELS, marks=needs_models, id="extra")])
def test_it_unlocks_without_enrolling_again(old_home, film, models):
    video = film(footage.owner(footage.gesture()))
    done = bananalock(old_home, "--set", f"models_dir={models}", "replay", video, "--locked", "--json")
    assert [(line["event"], line["person"]) for line in map(json.loads, done.stdout.splitlines())] == [
        ("unlock", "Alex")
    ]
    assert old_home.faces.read_bytes() == (RELEASED / "faces.bin").read_bytes()


@needs_models
def test_only_the_owner_completes_the_template_and_then_a_lost_model_means_the_password(
    mate_screensaver, webcam, old_home, tmp_path
):
    folder = linked_models(tmp_path / "models")
    file.save(old_home, {"models_dir": str(folder)})
    counters.note_enrolment(old_home, first=True)  # as a recent password would
    before = stored(old_home).templates[0].embedding

    webcam.show("stranger")  # who is taken for whoever logged in
    with running_app(old_home) as app:
        assert app.reaches("guarding")["extra_models"]
        app.reload()
        assert not stored(old_home).needs_extra_models

        webcam.show("owner")
        app.logs("upgrade", "face")
        app.reload()
        (embedding, *_) = (template.embedding for template in stored(old_home).templates)
        assert embedding.shape == (2, 128) and (embedding[0] == before[0]).all()
        assert app.run("lock").returncode == 0
        app.reaches("locked")
        unlocks_by_gesture(app, webcam)
        assert app.run("quit").returncode == 0

    (folder / files.SFACE.name).unlink()
    with running_app(old_home) as app:
        lab.wait_until(lambda: not app.reaches("guarding")["extra_models"], "the model to be missed")
        assert app.run("lock").returncode == 0
        webcam.show("gesture")
        assert app.reaches("password-needed")["reason"] == "models-missing"
        assert lab.mate_is_active(mate_screensaver)
