import cv2
import numpy as np
import pytest

from bananalock.camera.frames import Frame
from bananalock.demo import footage
from bananalock.models.box import Box
from bananalock.models.landmarks import fit_shape
from bananalock.perception.finder import FaceFinder, faces_in_photo
from bananalock.perception.measurements import SeatState
from bananalock.perception.picture import Picture
from bananalock.perception.quality import quality_of
from bananalock.perception.seat import Seat
from bananalock.perception.tracking import Face, assign
from tests.footage_fixtures import stranger


def owner(right_px=0, **options):
    return footage.seated(footage.carphone()[footage.RESTING], right_px, **options)


def followed(frames):
    finder = FaceFinder()
    return [finder.faces(Picture(Frame(n / 30, bgr)), searching=True) for n, bgr in enumerate(frames)]


def quality(bgr):
    scale = len(bgr) / footage.HEIGHT_PX
    box = faces_in_photo(owner())[1][0].shape.box
    grey = cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)
    return quality_of(
        Face(1, fit_shape(grey, Box(box.centre * scale, box.size * scale, box.roll)), frontal=True)
    )


def test_two_moving_faces_keep_their_tracks():
    frames = [owner(-100 - 3 * n, behind=footage.seated(stranger(), 200 - 4 * n)) for n in range(20)]
    left_to_right = {
        tuple(f.track for f in sorted(faces, key=lambda f: f.shape.box.centre.real))
        for faces in followed(frames)
    }
    (tracks,) = left_to_right
    assert len(tracks) == 2


def test_a_face_swapped_for_another_starts_a_new_track():
    before, after = followed([owner(), footage.seated(stranger())])
    assert before[0].track != after[0].track


def test_the_pairing_is_optimal_where_nearest_first_is_not():
    assert assign([Box(0, 100), Box(70, 100)], [Box(40, 100), Box(110, 100)]) == {0: 0, 1: 1}
    assert assign([Box(0, 100)], [Box(500, 100)]) == {}


def test_quality_names_what_is_wrong():
    assert quality(owner()).overall > 0.8
    assert quality(cv2.GaussianBlur(owner(), (0, 0), 7)).sharpness < 0.5
    assert quality(owner() // 8).light < 0.5
    assert quality(cv2.resize(owner(), None, fx=0.3, fy=0.3, interpolation=cv2.INTER_AREA)).size < 0.5


def test_light_is_measured_on_the_face():
    assert quality(owner(behind=np.zeros_like(footage.room()))).light == 1


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (900, 3), (40, 40)])
def test_a_picture_of_any_size_can_be_searched(shape):
    assert faces_in_photo(np.full((*shape, 3), 128, np.uint8))[1] == []


def test_a_head_without_a_face_is_seated_while_it_moves():
    picture, (face,) = faces_in_photo(owner())

    def faceless(right_px):
        bgr = owner(right_px)
        x, y, half = round(face.shape.box.centre.real + right_px), round(face.shape.box.centre.imag), 70
        bgr[y - half : y + half, x - half : x + half] = cv2.blur(
            bgr[y - half : y + half, x - half : x + half], (61, 61)
        )
        return bgr

    def occupied(frames):
        seat = Seat(picture, face.shape.box)
        return [
            seat.state(Picture(Frame(n + 1.0, bgr))) is SeatState.OCCUPIED for n, bgr in enumerate(frames)
        ]

    assert all(occupied(faceless(5 * (n % 3)) for n in range(12))[1:])
    assert not any(occupied([faceless(0)] * 12)[2:])
    assert not any(occupied(np.roll(footage.room(), 9 * n, axis=1) for n in range(3)))


@pytest.mark.parametrize("step_px", [0, 4, 12])
def test_a_faces_speed_is_in_its_own_widths(step_px):
    *_, (face,) = followed(owner(-step_px * n) for n in range(6))
    assert face.speed == pytest.approx(step_px * 30 / face.shape.box.size, abs=0.4)
