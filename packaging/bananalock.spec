# One folder that runs without Python, for the system it is built on. In a fresh environment:
#
#   pip install ".[bundle]"
#   pyinstaller packaging/bananalock.spec

import sys
from importlib.metadata import distribution
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata


def shipped(package, *paths):
    """Files that are found through a package's metadata, since the package is never imported."""
    files = [(str(distribution(package).locate_file(path)), str(Path(path).parent)) for path in paths]
    return files + copy_metadata(package)


MODELS = ("dlib_face_recognition_resnet_model_v1", "mmod_human_face_detector", "shape_predictor_68_face_landmarks")

analysis = Analysis(
    ["bundled_main.py"],
    hiddenimports=collect_submodules("bananalock"),
    datas=[
        *collect_data_files("bananalock.resources"),
        *copy_metadata("bananalock"),
        *shipped("face_recognition_models", *(f"face_recognition_models/models/{name}.dat" for name in MODELS)),
    ],
    excludes=["matplotlib", "scipy", "tkinter"],
)
program = EXE(
    PYZ(analysis.pure), analysis.scripts, exclude_binaries=True, name="bananalock", hide_console="hide-early"
)
folder = COLLECT(program, analysis.binaries, analysis.datas, name="bananalock")

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="BananaLock.app",
        bundle_identifier="org.bananalock.BananaLock",
        info_plist={
            "LSBackgroundOnly": False,
            "LSUIElement": True,
            "NSCameraUsageDescription": "BananaLock uses the camera to lock the screen when you leave.",
        },
    )
