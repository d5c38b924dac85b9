"""Reads photos in the common formats as upright 8-bit pixels."""

import warnings
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pi_heif
from PIL import Image, ImageOps, UnidentifiedImageError

from bananalock.camera import jpeg
from bananalock.camera.files import open_media
from bananalock.camera.frames import Pixels
from bananalock.errors import UserError

LONGEST_SIDE_PX = 1280
MAX_PHOTO_MEGAPIXELS = 120
FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "AVIF", "HEIF")
"""Pillow knows many more, and hands some of them to outside programs."""


def read_photo(path: Path, longest_side: int = LONGEST_SIDE_PX) -> Pixels:
    """The photo in BGR, shrunk to `longest_side` pixels if it is larger."""
    too_large = UserError(f"{path} has more than {MAX_PHOTO_MEGAPIXELS} megapixels. Save a smaller copy.")
    # Pillow warns of sizes within our limit, and of metadata errors that do not affect the pixels.
    with open_media(path) as file, warnings.catch_warnings(action="ignore"):
        try:
            pi_heif.register_heif_opener()
            image = Image.open(file, formats=FORMATS)
            if image.width * image.height > MAX_PHOTO_MEGAPIXELS * 1e6:
                raise too_large
            return _decoded(image, file, longest_side)
        except Image.DecompressionBombError as error:
            raise too_large from error
        except UnidentifiedImageError as error:
            raise UserError(f"{path} is not a photo in a known format. Save it as JPEG or PNG.") from error
        except (EOFError, OSError, RuntimeError, SyntaxError, ValueError) as error:
            cause = " ".join(str(error).split())
            raise UserError(f"{path} is damaged: {cause}. Use another copy.") from error


def _decoded(image: Image.Image, file: BinaryIO, longest_side: int) -> Pixels:
    def decode(mended: BinaryIO) -> Pixels:
        return _pixels(Image.open(mended, formats=["JPEG"]), longest_side)

    try:
        return _pixels(image, longest_side)
    except OSError:
        file.seek(0)
        if image.format == "JPEG" and (pixels := jpeg.without_end_marker(file.read(), decode)) is not None:
            return pixels
        raise


def _pixels(image: Image.Image, longest_side: int) -> Pixels:
    scale = longest_side / max(image.size)
    if scale < 1:
        # A JPEG then decodes at a half, a quarter or an eighth of its size.
        image.draft(None, (max(1, round(image.width * scale)), max(1, round(image.height * scale))))
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip to white
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    mode = "RGBA" if image.has_transparency_data else "RGB"
    if image.mode not in (mode, "L") or "transparency" in image.info:
        image = image.convert(mode)
    image.thumbnail((longest_side, longest_side))
    if image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
    return np.ascontiguousarray(np.asarray(image.convert("RGB"))[:, :, ::-1])
