"""The options that OpenCV's video backends take only from the environment."""

import os

import cv2

READ_TIMEOUT_S = 3
"""How long to wait for one frame, the first included. OpenCV's own default is 10."""
FFMPEG_QUIET = -8


def configure() -> None:
    """Call before opening a capture: OpenCV reads some of these only once."""
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", str(FFMPEG_QUIET))
    os.environ["OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT"] = str(READ_TIMEOUT_S)
    # FFmpeg is handed an open file. With no protocol allowed, a playlist in it can reach nothing else.
    os.environ["OPENCV_FFMPEG_CAPTURE_OPTIONS"] = "protocol_whitelist;none"
    if "OPENCV_LOG_LEVEL" not in os.environ:
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
