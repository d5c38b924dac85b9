"""The extra models with their real files, which cannot be shipped."""

import shutil
import subprocess
import sys
from itertools import islice

import cv2
import numpy as np
import pytest

from bananalock.camera.recording import Recording
from bananalock.demo import footage
from bananalock.errors import UserError
from bananalock.models.detection import HOG_SMALLEST_PX, scan_frontal
from bananalock.models.extra import files, loading, minifasnet_graph, sface, sface_graph
from bananalock.models.extra.loading import load
from bananalock.models.landmarks import settle_shape
from bananalock.models.loading import network
from tests.footage_fixtures import astronaut
from tests.outside_data import CORPUS, MODELS, linked_models, needs_models

pytestmark = needs_models


@pytest.fixture
def models():
    return load(MODELS)


@pytest.fixture(scope="module")
def float_sface():
    return network(sface_graph.build(files.read(MODELS, files.SFACE), int8=False))


@pytest.fixture
def own_folder(tmp_path):
    return linked_models(tmp_path)


def check_input(side):
    """Element i is i % 251, counting with channels first."""
    return (np.arange(3 * side * side) % 251).astype(np.uint8).reshape(1, 3, side, side).transpose(0, 2, 3, 1)


def owner(number):
    return cv2.resize(footage.carphone()[number], None, fx=2, fy=2)


def shape_in(bgr):
    grey = cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)
    return settle_shape(grey, scan_frontal(grey, HOG_SMALLEST_PX)[0].box)


def test_sface_gives_the_check_values(float_sface):
    found = float_sface(check_input(112)[..., ::-1].copy())[0][0]
    assert found[:4] == pytest.approx([0.2136, 0.3421, -0.3639, 0.3608], abs=2e-4)


def test_the_minifasnets_give_the_check_values():
    graph = minifasnet_graph.build(*(files.read(MODELS, file) for file in files.NETWORKS["minifasnet"]))
    found = network(graph)(check_input(80).repeat(2, axis=0))[0]
    assert found == pytest.approx(np.array([[-4.3579, -2.3129, 6.6727], [-2.9331, 1.8307, 1.1019]]), abs=2e-4)


def test_int8_barely_moves_an_embedding(models, float_sface):
    for bgr in (astronaut(), astronaut() // 4, owner(0), owner(60)):
        exact = sface.embedding(float_sface, bgr, sface.five_points(points := shape_in(bgr).points), False)
        assert models.embed(bgr, points) @ exact > 0.995


def test_embeddings_tell_the_owner_from_a_stranger(models):
    first, later, stranger = (
        models.embed(bgr, shape_in(bgr).points) for bgr in (owner(0), owner(60), astronaut())
    )
    assert (first.shape, first.dtype) == ((128,), np.float32)
    assert np.linalg.norm(first) == pytest.approx(1, abs=1e-5)
    assert first @ later > 0.6
    assert first @ stranger < 0.25


def test_mirroring_and_enlarging_keep_the_identity(models):
    bgr = astronaut()
    points = shape_in(bgr).points
    plain = models.embed(bgr, points)
    assert 0.85 < plain @ models.embed(bgr, points, mirrored=True) < 0.995
    assert plain @ models.embed(cv2.resize(bgr, None, fx=4, fy=4), 4 * points + 1.5 + 1.5j) > 0.97


@pytest.mark.parametrize("size", [(640, 320), (333, 171)])
def test_detections_equal_opencvs(models, size):
    both = np.hstack([astronaut(), cv2.resize(footage.carphone()[0], (512, 512))])
    bgr = cv2.resize(both, size, interpolation=cv2.INTER_AREA)
    try:
        _, expected = cv2.FaceDetectorYN.create(str(MODELS / files.YUNET.name), "", size, 0.7).detect(bgr)
    except cv2.error:
        pytest.skip("this OpenCV cannot run YuNet's file")
    found = [[*face.rectangle, *face.five_points.view(float), face.score] for face in models.detect(bgr, 0.7)]
    assert len(found) == 2
    assert np.array(found) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("degrees", [0, 15, -15])
@pytest.mark.parametrize("picture", [astronaut, lambda: owner(0)], ids=["stranger", "owner"])
def test_the_box_is_near_where_the_landmarks_settle(models, picture, degrees):
    bgr = picture()
    bgr = cv2.warpAffine(bgr, cv2.getRotationMatrix2D((200, 130), degrees, 1), bgr.shape[1::-1])
    found = models.detect(bgr, 0.7)[0].box
    settled = settle_shape(cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY), found).box
    assert found.apart(settled) < 0.08
    assert found.size == pytest.approx(settled.size, rel=0.2)
    assert settled.roll == pytest.approx(shape_in(picture()).box.roll - np.radians(degrees), abs=0.05)


def test_a_picture_of_any_size_with_no_face_gives_none(models):
    for bgr in (footage.room(), footage.room()[::3, ::7], np.zeros((1, 1, 3), np.uint8)):
        assert models.detect(bgr, 0.6) == []


@pytest.mark.skipif(not CORPUS.is_dir(), reason="there is no corpus")
@pytest.mark.parametrize("person", ["a", "b"])
def test_a_real_face_scores_far_above_the_same_on_a_screen(models, person):
    def score(kind):
        with Recording(CORPUS / "screens" / f"{person}_{kind}.mp4") as recording:
            pictures = [frame.bgr for frame in islice(iter(recording.read, None), 0, 30, 10)]
        return np.mean([models.live_score(bgr, models.detect(bgr, 0.6)[0].box) for bgr in pictures])

    assert score("live") > max(0.8, score("screen") + 0.3)


@pytest.mark.parametrize("state", ["missing", "damaged"])
def test_no_cache_stands_in_for_a_file(own_folder, state):
    assert load(own_folder) is load(own_folder)
    for file in files.FILES:
        path = own_folder / file.name
        path.unlink()
        if state == "damaged":
            path.write_bytes((MODELS / file.name).read_bytes()[:-1] + b"?")
        with pytest.raises(UserError, match=f"{file.name} is {state}. Run `bananalock models install`"):
            load(own_folder)
        shutil.copyfile(MODELS / file.name, path)


def test_a_file_that_changes_after_the_check_is_not_converted(own_folder, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(own_folder / "cache"))
    monkeypatch.setattr(files, "check", lambda _: None)
    (own_folder / files.SFACE.name).unlink()
    (own_folder / files.SFACE.name).write_bytes(b"other")
    with pytest.raises(UserError, match=f"Cannot prepare SFace .*{files.SFACE.name} is damaged"):
        load(own_folder)
    assert not (own_folder / "cache").exists()


def test_a_conversion_is_done_once(own_folder, monkeypatch):
    load(own_folder)
    loading._loaded.cache_clear()
    monkeypatch.setattr(sys, "executable", "/nonexistent")
    assert len(load(own_folder).detect(astronaut(), 0.8)) == 1


def test_loading_works_with_no_cache_and_imports_neither_onnx_nor_dlib(env, tmp_path):
    (tmp_path / "file").touch()
    code = (
        "import pathlib, sys; from bananalock.models.extra.loading import load;"
        "load(pathlib.Path(sys.argv[1])); print(*sys.modules)"
    )
    env = env | {"XDG_CACHE_HOME": str(tmp_path / "file")}
    loaded = subprocess.check_output([sys.executable, "-c", code, MODELS], env=env, text=True).split()
    assert "onnxruntime" in loaded
    assert not {"onnx", "dlib"} & set(loaded)
