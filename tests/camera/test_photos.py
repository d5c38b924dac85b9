import re
import struct
import zlib
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image

from bananalock.camera.files import is_photo, media_in
from bananalock.camera.photos import read_photo
from bananalock.errors import UserError

ASTRONAUT = distribution("scikit-image").locate_file("skimage/data/astronaut.png")
HEIC = Path(__file__).with_name("astronaut.heic")
"""`photo`, by NASA and in the public domain, stored on its side as by a phone. pi-heif cannot write one."""
JPEG_KINDS = pytest.mark.parametrize(
    "kind",
    [{}, {"progressive": True}, {"restart_marker_rows": 1}],
    ids=["baseline", "progressive", "restarts"],
)


@pytest.fixture(scope="module")
def photo():
    with Image.open(ASTRONAUT) as image:
        return image.crop((100, 0, 340, 300))


def difference(pixels, image):
    return np.abs(pixels[:, :, ::-1] - np.asarray(image.convert("RGB"), int)).mean()


@pytest.mark.parametrize(
    ("name", "mode"),
    [
        ("Zoë 顔.JPG", "RGB"),
        ("print.jpg", "CMYK"),
        ("grey.jpeg", "L"),
        ("alpha.png", "RGBA"),
        ("grey-alpha.png", "LA"),
        ("palette.gif", "P"),
        ("scan.tif", "RGB"),
        ("web.webp", "RGB"),
    ],
)
def test_each_kind_of_photo_reads_as_bgr(tmp_path, photo, name, mode):
    photo.convert(mode).save(tmp_path / name)
    pixels = read_photo(tmp_path / name)
    assert (pixels.dtype, pixels.flags.c_contiguous, pixels.flags.writeable) == (np.uint8, True, True)
    assert difference(pixels, photo.convert(mode)) < 4


@pytest.mark.parametrize("suffix", ["png", "tif", "pgm"])
def test_sixteen_bits_are_scaled_rather_than_clipped(tmp_path, photo, suffix):
    grey = photo.convert("L")
    Image.fromarray(np.asarray(grey, np.uint16) * 257).save(tmp_path / f"deep.{suffix}")
    assert difference(read_photo(tmp_path / f"deep.{suffix}"), grey) == 0


def test_what_is_transparent_stays_unseen(tmp_path, photo):
    hidden = photo.copy()
    hidden.putalpha(0)
    hidden.save(tmp_path / "hidden.png")
    assert read_photo(tmp_path / "hidden.png").min() == 255


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
@pytest.mark.parametrize(("orientation", "degrees"), [(3, 180), (6, 90), (8, 270)])
def test_exif_rotation_is_applied(tmp_path, photo, suffix, orientation, degrees):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    photo.rotate(degrees, expand=True).save(tmp_path / f"phone.{suffix}", exif=exif)
    assert difference(read_photo(tmp_path / f"phone.{suffix}"), photo) < 4


def test_48_megapixels_are_shrunk(tmp_path, photo):
    grey = photo.convert("L")
    grey.resize((6240, 7800), Image.Resampling.NEAREST).save(tmp_path / "large.jpg")
    assert difference(read_photo(tmp_path / "large.jpg", longest_side=300), grey) < 4


@pytest.mark.parametrize("side", [12_000, 60_000])
def test_a_huge_photo_is_refused_by_its_header_alone(tmp_path, photo, side):
    path = tmp_path / "huge.png"
    photo.save(path)
    content = bytearray(path.read_bytes())
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    path.write_bytes(content)
    with pytest.raises(UserError, match="more than 120 megapixels"):
        read_photo(path)


@pytest.mark.parametrize(("length", "cause"), [(0, "empty"), (2, "known format"), (4000, "damaged")])
def test_a_broken_photo_is_refused_by_name(tmp_path, photo, length, cause):
    path = tmp_path / "cut.jpg"
    photo.save(path)
    path.write_bytes(path.read_bytes()[:length])
    with pytest.raises(UserError, match=f"cut.jpg .*{cause}"):
        read_photo(path)


def test_heic_is_read_upright(photo):
    assert difference(read_photo(HEIC), photo) < 4
    assert HEIC in media_in([HEIC.parent])


@pytest.mark.parametrize("length", [20, 300, 3000, -10])
def test_a_cut_heic_is_refused_by_name(tmp_path, length):
    (tmp_path / "cut.heic").write_bytes(HEIC.read_bytes()[:length])
    with pytest.raises(UserError, match=r"cut.heic is (damaged|not a photo)"):
        read_photo(tmp_path / "cut.heic")


@JPEG_KINDS
@pytest.mark.parametrize("lacking", [1, 2])
def test_a_jpeg_needs_no_end_marker(tmp_path, photo, kind, lacking):
    path = tmp_path / "sent.jpg"
    photo.save(path, **kind)
    whole = read_photo(path)
    path.write_bytes(path.read_bytes()[:-lacking])
    assert np.array_equal(read_photo(path), whole)


@JPEG_KINDS
def test_a_jpeg_that_lacks_more_is_refused_wherever_it_is_cut(tmp_path, photo, kind):
    path = tmp_path / "cut.jpg"
    photo.save(path, **kind)
    content = path.read_bytes()
    markers = [found.start() for found in re.finditer(rb"\xff[\xc4\xd0-\xd7\xda]", content)]
    lengths = [*range(700, len(content) - 10, 499), len(content) - 10, *markers, *(at + 2 for at in markers)]
    for length in lengths:
        path.write_bytes(content[:length])
        with pytest.raises(UserError, match=r"cut.jpg is (damaged|not a photo)"):
            read_photo(path)


def test_folders_give_their_media_in_name_order(tmp_path):
    media = ["a/1.png", "a/2.MOV", "b.JPG", "c/d/e.webp"]
    for name in [*reversed(media), "Thumbs.db", "notes.txt", "._b.JPG", ".cache/x.jpg"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "c/loop").symlink_to(tmp_path)
    found = media_in([tmp_path / "notes.txt", tmp_path])
    assert found == [tmp_path / name for name in ["notes.txt", *media]]
    assert [is_photo(path) for path in found] == [False, True, False, True, True]


def test_nothing_to_read_is_an_error(tmp_path):
    with pytest.raises(UserError, match="has no photos or videos"):
        media_in([tmp_path])
    with pytest.raises(UserError, match="gone: No such file"):
        media_in([tmp_path / "gone"])
