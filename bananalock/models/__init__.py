"""The face detectors, the landmark predictor and the embedder. Only this package knows dlib and ONNX."""

from bananalock.cpu import check_cpu

check_cpu()  # before any module here imports dlib
