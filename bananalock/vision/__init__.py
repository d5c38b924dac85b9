"""Finds, follows, rates and embeds faces. The only package that knows dlib or ONNX."""

from bananalock.cpu import check_cpu

check_cpu()  # before any module here imports dlib
