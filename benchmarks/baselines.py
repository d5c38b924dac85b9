"""The classic methods, for comparison only."""

from dataclasses import dataclass
from functools import cache
from itertools import groupby

import cv2
import dlib
import numpy as np
from skimage.data import lbp_frontal_face_cascade_filename
from skimage.feature import Cascade
from sklearn.decomposition import PCA
from sklearn.svm import LinearSVC

from bananalock.camera.photos import read_photo
from bananalock.models.detection import hog
from bananalock.models.embedding import descriptors
from bananalock.models.loading import model_file

EIGENFACES = 150
SVM_BACKGROUND = 200
TEXTBOOK_EAR = 0.2
TEXTBOOK_FRAMES = 2
HOWDY_HEIGHT_PX = 320


@cache
def five_points():
    return dlib.shape_predictor(str(model_file("shape_predictor_5_face_landmarks.dat")))


@cache
def cascade():
    return Cascade(lbp_frontal_face_cascade_filename())


@dataclass(frozen=True)
class Reading:
    viola_jones: bool
    descriptor: np.ndarray | None = None
    pixels: np.ndarray | None = None


def read(path):
    """As face_recognition does by default: HOG with one upsample, five points, one pass of the network."""
    rgb = cv2.cvtColor(read_photo(path), cv2.COLOR_BGR2RGB)
    side = min(rgb.shape[:2])
    boxed = bool(cascade().detect_multi_scale(rgb, 1.2, 1, (side // 4,) * 2, (side,) * 2))
    if not (boxes := hog()(rgb, 1)):
        return Reading(boxed)
    box = min(boxes, key=lambda b: np.hypot(b.center().x - rgb.shape[1] / 2, b.center().y - rgb.shape[0] / 2))
    chip = dlib.get_face_chip(rgb, five_points()(rgb, box), 150, 0.25)
    small = cv2.equalizeHist(cv2.resize(cv2.cvtColor(chip, cv2.COLOR_RGB2GRAY)[25:-25, 25:-25], (40, 40)))
    return Reading(boxed, descriptors([chip])[0], small.ravel().astype(np.float32))


def nearest_template(found, project=np.array):
    probes = project(found)
    return lambda own: np.min(
        [np.linalg.norm(probes - template, axis=1) for template in project(own)], axis=0
    )


def eigenfaces(found):
    pca = PCA(EIGENFACES, whiten=True, random_state=0).fit(found)

    def project(pixels):
        weights = pca.transform(np.array(pixels))
        return weights / np.linalg.norm(weights, axis=1, keepdims=True)

    return nearest_template(found, project)


def linear_svm(found):
    """One per owner, against a sample of the photos. The sample is scored too, which favours this method."""
    probes = np.array(found)
    background = probes[np.random.default_rng(0).choice(len(probes), SVM_BACKGROUND, replace=False)]

    def distances_from(own):
        others = background[np.linalg.norm(background - np.mean(own, axis=0), axis=1) > 0.5]  # not the owner
        labels = [1] * len(own) + [0] * len(others)
        return -LinearSVC(class_weight="balanced").fit([*own, *others], labels).decision_function(probes)

    return distances_from


def textbook_blinks(openings):
    runs = (list(run) for shut, run in groupby(openings, lambda pair: pair[1] < TEXTBOOK_EAR) if shut)
    return [min(run, key=lambda pair: pair[1])[0] for run in runs if len(run) >= TEXTBOOK_FRAMES]


def howdy(frame, known):
    """Howdy's default work on one frame, on dlib itself. Returns the distance of each face."""
    grey = cv2.createCLAHE(2.0, (8, 8)).apply(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY))
    scale = HOWDY_HEIGHT_PX / len(frame)
    frame, grey = (
        cv2.resize(p, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA) for p in (frame, grey)
    )
    faces = (five_points()(frame, box) for box in hog()(grey, 1))
    found = (np.array(dlib_resnet().compute_face_descriptor(frame, face, 1)) for face in faces)
    return [np.linalg.norm(known - descriptor, axis=1).min() for descriptor in found]


@cache
def dlib_resnet():
    return dlib.face_recognition_model_v1(str(model_file("dlib_face_recognition_resnet_model_v1.dat")))
