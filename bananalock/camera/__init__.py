"""Timestamped frames from a device or a file, and finding devices."""

import os

# With these transforms, some cameras take 4 to 20 s to open on Windows. It is set here, before anything loads
# OpenCV, because a library there may keep a copy of the environment from the moment that it was loaded.
os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")
