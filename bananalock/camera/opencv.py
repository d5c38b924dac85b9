"""The options that OpenCV's video backends take only from the environment."""

import os

import cv2

READ_TIMEOUT_S = 3
"""How long to wait for each frame after the first."""
FIRST_FRAME_S = 23
"""Some cameras need 20 s."""
FFMPEG_QUIET = -8


def configure() -> None:
    """Call before opening a capture: OpenCV reads some of these only once."""
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", str(FFMPEG_QUIET))
    # A first grab that times out cannot be tried again: it would queue buffers that are queued already.
    os.environ["OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT"] = str(FIRST_FRAME_S)
    # FFmpeg is handed an open file. With no protocol allowed, a playlist in it can reach nothing else.
    os.environ["OPENCV_FFMPEG_CAPTURE_OPTIONS"] = "protocol_whitelist;none"
    if "OPENCV_LOG_LEVEL" not in os.environ:
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
