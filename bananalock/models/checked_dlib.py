"""The one place that imports dlib, which would end the process on a processor without AVX."""

from bananalock.cpu import check_cpu

check_cpu()

import dlib  # noqa: E402

__all__ = ["dlib"]
