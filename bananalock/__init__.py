"""BananaLock locks the desktop when its owner leaves and unlocks it when the live owner returns."""

import os

# ONNX Runtime reads this as it loads. Its disable_telemetry_events() comes too late to stop the uploader.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

# With these transforms, some cameras take 4 to 20 s to open on Windows. It is set here, before anything loads
# OpenCV, because a library there may keep a copy of the environment from the moment that it was loaded.
os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")
