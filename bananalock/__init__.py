"""BananaLock locks the desktop when its owner leaves and unlocks it when the live owner returns."""

import os

# ONNX Runtime reads this as it loads. Its disable_telemetry_events() comes too late to stop the uploader.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
