"""Loads every model up front, so that the first face does not wait for them."""

import ctypes
import sys
from pathlib import Path

import cv2

from bananalock.models.active import extra, use_extra
from bananalock.models.detection import hog, mmod
from bananalock.models.embedding import resnet
from bananalock.models.landmarks import shape_predictor
from bananalock.models.loading import convert_missing


def load_essential() -> None:
    """Those that run with or without the extra models. Also keeps OpenCV to one thread."""
    cv2.setNumThreads(1)
    convert_missing("landmarks")  # before any model is in memory beside the conversion
    # In this order, the predictor fills the memory that ONNX Runtime frees after loading.
    resnet(), hog(), shape_predictor()


def load_all(extra_folder: Path | None = None) -> str | None:
    """Returns why the extra models cannot be used, if they cannot."""
    problem = use_extra(extra_folder)
    if not extra():
        mmod()
    load_essential()
    if sys.platform == "linux":  # glibc would keep the memory that loading has freed
        ctypes.CDLL(None).malloc_trim(0)
    return problem
