"""Prints the CPU milliseconds a frame of YuNet at 320x240 and SFace, through OpenCV 4's own classes.

python opencv_baseline.py MODELS VIDEO

`benchmarks.speed` runs it with OpenCV 4 on the path, because OpenCV 5 cannot load these model files.
"""

import sys
import time
from pathlib import Path

import cv2

FRAMES = 60
DETECTED_SIZE_PX = (320, 240)


def main(models, video):
    cv2.setNumThreads(1)
    detector = cv2.FaceDetectorYN.create(str(next(models.glob("*yunet*.onnx"))), "", DETECTED_SIZE_PX, 0.6)
    recogniser = cv2.FaceRecognizerSF.create(str(next(models.glob("*sface*.onnx"))), "")

    def embedding(frame):
        _, faces = detector.detect(cv2.resize(frame, DETECTED_SIZE_PX))
        if faces is not None:
            scale = frame.shape[1] / DETECTED_SIZE_PX[0]
            recogniser.feature(recogniser.alignCrop(frame, faces[0] * scale))

    capture = cv2.VideoCapture(video)
    first, *frames = (capture.read()[1] for _ in range(FRAMES + 1))
    embedding(first)
    began = time.process_time()
    for frame in frames:
        embedding(frame)
    print(1000 * (time.process_time() - began) / FRAMES)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
