import subprocess
import sys
import warnings

import cv2
import dlib
import numpy as np
import pytest
from PIL import ImageFile

from bananalock.demo import footage
from bananalock.errors import UserError
from bananalock.models import loading
from bananalock.models.cache import cached
from bananalock.models.detection import HOG_SMALLEST_PX, hog, mmod, scan_any_pose, scan_frontal
from bananalock.models.embedding import chip, descriptors, resnet
from bananalock.models.landmarks import shape_predictor
from tests.footage_fixtures import astronaut


@pytest.fixture(scope="module")
def reference():
    with warnings.catch_warnings(action="ignore"):  # about pkg_resources
        import face_recognition
    ImageFile.LOAD_TRUNCATED_IMAGES = False  # which that import turns on for the whole process
    return face_recognition


def reference_landmarks(reference, picture, rectangle):
    return np.array(
        [complex(p.x, p.y) for p in reference.api.pose_predictor_68_point(picture, rectangle).parts()]
    )


@pytest.mark.parametrize("cropped", [False, True], ids=["whole", "partly outside the picture"])
def test_landmarks_are_as_near_face_recognitions_as_sensor_noise_leaves_its_own(reference, cropped):
    rng, ours, noisy = np.random.default_rng(0), [], []
    for frame in footage.carphone()[::6]:
        grey = cv2.cvtColor(footage.seated(frame), cv2.COLOR_BGR2GRAY)
        for box in (found.box for found in scan_frontal(grey, HOG_SMALLEST_PX)[:1]):
            side = round(box.size)
            left, top = round(box.centre.real - side / 2), round(box.centre.imag - side / 2)
            if cropped:
                grey, left = grey[:, left + side // 8 :].copy(), -(side // 8)
            rectangle = dlib.rectangle(left, top, left + side, top + side)
            expected = reference_landmarks(reference, grey, rectangle)
            ours.append(abs(shape_predictor()(grey, complex(left, top), side).round() - expected) / side)
            grainy = cv2.add(grey, rng.integers(0, 3, grey.shape, np.uint8))
            noisy.append(abs(reference_landmarks(reference, grainy, rectangle) - expected) / side)
    assert len(ours) > 10
    assert np.mean(ours) < min(np.mean(noisy), 0.003)


@pytest.mark.parametrize("picture", [astronaut, lambda: footage.seated(footage.carphone()[60])])
def test_boxes_and_embeddings_equal_face_recognitions(reference, picture):
    bgr = picture()
    rgb, grey = cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)
    location = top, right, bottom, left = reference.face_locations(grey, 0)[0]
    box = scan_frontal(grey, HOG_SMALLEST_PX)[0].box
    assert abs(box.centre - complex(left + right, top + bottom) / 2) < 1
    assert box.size == right - left + 1

    points = reference_landmarks(reference, rgb, dlib.rectangle(left, top, right, bottom))
    expected = reference.face_encodings(rgb, [location], model="large")[0]
    assert abs(descriptors([chip(bgr, points)])[0] - expected).max() < 1e-4


def test_mmod_finds_the_face_that_dlibs_own_does(reference):
    bgr = astronaut()[:256, 96:352]
    ((top, right, bottom, left),) = reference.face_locations(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), 0, "cnn")
    (found,) = scan_any_pose(bgr, 64)
    assert abs(found.box.centre - complex(left + right, top + bottom) / 2) < 0.25 * (right - left)
    assert not scan_any_pose(footage.room(), 100)


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[:1000], lambda b: b[:5000] + b"1234" + b[5004:]]
)
def test_a_damaged_cache_is_rebuilt(tmp_path, monkeypatch, damage):
    chips = np.zeros((1, 150, 150, 3), np.uint8)
    expected = descriptors(chips)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    resnet.__wrapped__()
    (path,) = (tmp_path / "bananalock").iterdir()
    intact = path.read_bytes()
    path.write_bytes(damage(intact))
    assert np.array_equal(resnet.__wrapped__()(chips)[0], expected)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [intact]


def test_the_landmark_tables_give_the_same_from_the_cache_as_fresh(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    grey = cv2.cvtColor(astronaut(), cv2.COLOR_BGR2GRAY)
    from_file = shape_predictor.__wrapped__()(grey, 175 + 75j, 95)
    (path,) = (tmp_path / "bananalock").iterdir()
    monkeypatch.setenv("XDG_CACHE_HOME", str(path))  # not a folder, so nothing is cached
    fresh = shape_predictor.__wrapped__()(grey, 175 + 75j, 95)
    assert np.array_equal(fresh, from_file)


@pytest.mark.parametrize("kept_bytes", [0, 300_000])
@pytest.mark.parametrize("model", ["landmarks", "resnet"])
def test_a_model_file_cut_short_is_named(tmp_path, monkeypatch, model, kept_bytes):
    whole, cut = loading.model_file, tmp_path / "cut.dat"

    def cut_short(name):
        cut.write_bytes(whole(name).read_bytes()[:kept_bytes])
        return cut

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(loading, "model_file", cut_short)
    with pytest.raises(UserError, match=r"cut\.dat is damaged"):
        {"landmarks": shape_predictor, "resnet": resnet, "mmod": mmod}[model].__wrapped__()


def test_the_cached_hog_detector_equals_the_built_in_one(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    built_in, from_file = (
        each.run(astronaut()) for each in (dlib.get_frontal_face_detector(), hog.__wrapped__())
    )
    assert len(list((tmp_path / "bananalock").iterdir())) == 1
    assert (list(built_in[0]), built_in[1]) == (list(from_file[0]), from_file[1])


def test_what_was_just_made_is_given_as_its_file(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert cached("name", "1", lambda: b"made").read_bytes() == b"made"


def test_another_version_is_made_afresh_and_replaces_the_old_one(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    other = cached("other", "1", lambda: b"kept")
    cached("name", "1", lambda: b"old")
    new = cached("name", "2", lambda: b"new")
    assert new.read_bytes() == b"new"
    assert set(new.parent.iterdir()) == {other, new}


def test_a_cache_that_cannot_be_written_only_costs_time(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert cached("name", "1", lambda: b"made") == b"made"


def test_models_load_without_importing_their_package():
    code = "import sys; from bananalock.models.preload import *; load_all(); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "dlib" in loaded
    assert not {"face_recognition_models", "pkg_resources"} & set(loaded)
