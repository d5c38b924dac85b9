"""Loads every model up front, so that the first face does not wait for them."""

import cv2

from bananalock.models.detection import hog, mmod
from bananalock.models.embedding import resnet
from bananalock.models.landmarks import shape_predictor


def load_all() -> None:
    """Also keeps OpenCV to one thread."""
    cv2.setNumThreads(1)
    # In this order, the predictor fills the memory that ONNX Runtime frees after loading.
    resnet(), mmod(), hog(), shape_predictor()
