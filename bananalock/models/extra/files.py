"""The extra models' files: who publishes them, where they are kept, and whether they are intact."""

import hashlib
import os
import stat
import sys
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from bananalock.errors import UserError
from bananalock.home import Home, read_bounded


@dataclass(frozen=True)
class ModelFile:
    name: str
    """The publisher's name for the file, which is also its name on disk."""
    model: str
    purpose: str
    licence: str
    base_url: str
    size_bytes: int
    sha256: str

    @property
    def url(self) -> str:
        return f"{self.base_url}/{self.name}"

    def matches(self, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.sha256


class FileState(StrEnum):
    INSTALLED = "installed"
    MISSING = "missing"
    DAMAGED = "damaged"
    """Something has the file's name, but it cannot be read or fails the checksum."""


_MINIVISION_URL = (
    "https://raw.githubusercontent.com/minivision-ai/Silent-Face-Anti-Spoofing"
    "/b6d5f04ad78778917853b25c778acef6d5626d15/resources/anti_spoof_models"
)
SFACE = ModelFile(
    name="face_recognition_sface_2021dec_int8bq.onnx",
    model="SFace",
    purpose="recognises faces",
    licence="Apache-2.0",
    base_url="https://huggingface.co/opencv/face_recognition_sface/resolve/main",
    size_bytes=10_667_852,
    sha256="fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
)
YUNET = ModelFile(
    name="face_detection_yunet_2023mar_int8bq.onnx",
    model="YuNet",
    purpose="finds faces that are turned, small or partly covered",
    licence="MIT",
    base_url="https://huggingface.co/opencv/face_detection_yunet/resolve/main",
    size_bytes=122_489,
    sha256="49f000ec501fef24739071fc7e68267d32209045b6822c0c72dce1da25726f10",
)
MINIFASNET_V2 = ModelFile(
    name="2.7_80x80_MiniFASNetV2.pth",
    model="MiniFASNet V2",
    purpose="tells a real face from a photo or a screen",
    licence="Apache-2.0",
    base_url=_MINIVISION_URL,
    size_bytes=1_849_453,
    sha256="a5eb02e1843f19b5386b953cc4c9f011c3f985d0ee2bb9819eea9a142099bec0",
)
MINIFASNET_V1SE = ModelFile(
    name="4_0_0_80x80_MiniFASNetV1SE.pth",
    model="MiniFASNet V1SE",
    purpose="tells a real face from a photo or a screen",
    licence="Apache-2.0",
    base_url=_MINIVISION_URL,
    size_bytes=1_856_130,
    sha256="84ee1d37d96894d5e82de5a57df044ef80a58be2b218b5ed7cdfd875ec2f5990",
)
FILES = (SFACE, YUNET, MINIFASNET_V2, MINIFASNET_V1SE)
NETWORKS = {"sface": (SFACE,), "yunet": (YUNET,), "minifasnet": (MINIFASNET_V2, MINIFASNET_V1SE)}
"""The files that each network is made from."""


PACKAGED = Path(sys.prefix, "share/bananalock/models")
"""Where the Debian package has them."""


def folder(models_dir: str) -> Path:
    """The folder for that setting. The default ignores `--home`, so that all homes share one download."""
    if not models_dir:
        return PACKAGED if PACKAGED.is_dir() else Home.at(None).data / "models"
    return Path(os.path.expanduser(models_dir)).absolute()  # noqa: PTH111, as Path's raises on an unknown ~user


def states(folder: Path) -> dict[ModelFile, FileState]:
    """Reads every file in full, which takes 10 to 50 ms."""
    return {file: _state(folder / file.name, file) for file in FILES}


def check(folder: Path) -> None:
    """Raises UserError for the first file that is missing or damaged."""
    for file, state in states(folder).items():
        if state is not FileState.INSTALLED:
            raise _unusable(folder / file.name, state)


def read(folder: Path, file: ModelFile) -> bytes:
    """The file's content, which has passed its checksum. Raises UserError."""
    content = read_bounded(folder / file.name, file.size_bytes)
    if content is None or not file.matches(content):
        raise _unusable(folder / file.name, FileState.MISSING if content is None else FileState.DAMAGED)
    return content


def _state(path: Path, file: ModelFile) -> FileState:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode) or status.st_size != file.size_bytes:
            return FileState.DAMAGED
        with path.open("rb") as stream:
            intact = hashlib.file_digest(stream, "sha256").hexdigest() == file.sha256
    except (FileNotFoundError, NotADirectoryError):
        return FileState.MISSING
    except OSError:
        return FileState.DAMAGED
    return FileState.INSTALLED if intact else FileState.DAMAGED


def _unusable(path: Path, state: FileState) -> UserError:
    return UserError(f"The model file {path} is {state}. Run `bananalock models install`.")
