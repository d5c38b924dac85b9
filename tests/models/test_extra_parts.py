"""The parts of the extra models that need no weights."""

import cmath
import pickle

import cv2
import numpy as np
import pytest

from bananalock.models.box import Box
from bananalock.models.extra import minifasnet, sface
from bananalock.models.extra.layers import Convolution, Features, add_dense, add_prelu
from bananalock.models.extra.torch_file import MAGIC, read_tensors
from bananalock.models.extra.yunet import Rectangle, YuNetFace
from bananalock.models.graph_builder import Graph
from bananalock.models.loading import network


@pytest.mark.parametrize(("int8", "tolerance"), [(False, 1e-5), (True, 0.05)])
def test_rewritten_layers_equal_the_plain_arithmetic_for_any_slope(int8, tolerance):
    rng = np.random.default_rng(0)
    picture = rng.integers(0, 256, (1, 4, 4, 3), np.uint8)
    graph = Graph()
    x, expected = Features(graph.planes(), np.full(3, 1 / 255)), picture[0] / 255
    for outputs, inputs in ((37, 3), (37, 1), (48, 37)):
        weights, bias = rng.normal(size=(outputs, inputs)), rng.normal(size=outputs)
        slopes = np.resize([-0.5, 0.0, 0.3, 1.0, 1.7], outputs)
        x = add_prelu(graph, x, Convolution(weights[..., None, None], bias), slopes, int8 and inputs > 3)
        expected = (expected * weights[:, 0] if inputs == 1 else expected @ weights.T) + bias
        expected = np.where(expected > 0, expected, slopes * expected)
    weights, bias = rng.normal(size=(8, expected.size)), rng.normal(size=8)
    expected = weights @ expected.transpose(2, 0, 1).ravel() + bias
    output = add_dense(graph, x, weights, bias, int8)
    found = network(graph.serialised(output, batch=1, side_px=4))(picture)[0][0]
    assert np.linalg.norm(found - expected) < tolerance * np.linalg.norm(expected)


def test_a_pickle_that_names_a_function_is_refused_and_not_run(tmp_path):
    class Touch:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    with pytest.raises(pickle.UnpicklingError, match="open is not part of a tensor"):
        read_tensors(b"".join(pickle.dumps(part, 2) for part in (MAGIC, 1001, {}, {"x": Touch()}, [])))
    assert not (tmp_path / "ran").exists()
    with pytest.raises(pickle.UnpicklingError, match="not a file of PyTorch's"):
        read_tensors(pickle.dumps(1))


@pytest.mark.parametrize("scale", [0.8, 1.0, 2.0, 4.7])
def test_the_chip_puts_each_point_in_its_place(scale):
    five = (sface.CHIP_POINTS_PX - 56 - 56j) * cmath.rect(scale, 0.4) + 300 + 280j
    rows, columns = np.mgrid[:600, :600]
    for point, place in zip(five, sface.CHIP_POINTS_PX, strict=True):
        spot = 255 * np.exp(-((abs(columns + 1j * rows - point) / (3 * scale)) ** 2))
        found = cv2.moments(sface.chip(spot.astype(np.uint8), five))
        assert abs(complex(found["m10"], found["m01"]) / found["m00"] - place) < 0.1


def test_detail_too_fine_for_the_chip_makes_no_false_pattern():
    stripes = np.zeros((800, 800, 3), np.uint8)
    stripes[:, ::2] = 200
    assert sface.chip(stripes, sface.CHIP_POINTS_PX * 5.9 + 50 + 50j).std() < 10


@pytest.mark.parametrize(
    "five", [np.zeros(5, complex), sface.CHIP_POINTS_PX * 1e4], ids=["one place", "huge"]
)
def test_wild_points_still_give_a_chip(five):
    assert sface.chip(np.zeros((48, 64, 3), np.uint8), five).shape == (112, 112, 3)


@pytest.mark.parametrize(
    ("box", "columns", "rows"),
    [
        (Box(120 + 100j, 25), (65, 175), (45, 155)),
        (Box(5 + 195j, 25), (0, 110), (90, 200)),
        (Box(900 - 50j, 25), (140, 250), (0, 110)),
        (Box(120 + 100j, 150), (20, 220), (0, 200)),
    ],
    ids=["inside", "shifted", "outside", "shrunk"],
)
def test_the_spoof_crop_is_a_square_inside_the_picture(box, columns, rows):
    places = np.dstack([*np.meshgrid(np.arange(250), np.arange(200)), np.zeros((200, 250))]).astype(np.uint8)
    crop = minifasnet.crop(places, box, 4.0).astype(int)
    assert crop.shape == (80, 80, 3)
    assert tuple(crop[0, [0, -1], 0]) == pytest.approx(columns, abs=2)
    assert tuple(crop[[0, -1], 0, 1]) == pytest.approx(rows, abs=2)


def test_the_live_score_is_the_mean_chance_of_the_middle_class():
    logits = np.log([[1.0, 8.0, 1.0], [2.0, 1.0, 2.0]]) + 1000
    score = minifasnet.live_score(lambda _: [logits], np.zeros((48, 64, 3), np.uint8), Box(30 + 20j, 10))
    assert score == pytest.approx((0.8 + 0.2) / 2)


def test_a_frontal_box_rolls_with_the_eyes():
    five = sface.CHIP_POINTS_PX * cmath.rect(1, 0.3)
    assert YuNetFace(0.8, Rectangle(0, 0, 75, 100), five).box.roll == pytest.approx(0.3, abs=0.01)


@pytest.mark.parametrize("eyes", [0, 2j, -2 + 1j], ids=["together", "one above the other", "crossed"])
def test_a_profiles_box_is_upright_and_keeps_its_size(eyes):
    five = np.array([10 + 40j, 10 + 40j + eyes, 2 + 58j, 11 + 75j, 12 + 75j])
    box = YuNetFace(0.8, Rectangle(0, 0, 55, 100), five).box
    assert abs(box.roll) < 0.1
    assert box.size == pytest.approx(85)
