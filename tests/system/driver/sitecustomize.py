"""Plugs in the model webcam. It becomes the private root's sitecustomize.py, which only root can write."""

import os
import sys

SHARED = "@SHARED@"
CAPTURING = "bananalock.system.service" in sys.orig_argv

if CAPTURING or any(part.startswith(("bananalock.camera.", "bananalock.runtime.")) for part in sys.orig_argv):
    os.environ["WEBCAM_MODEL"] = SHARED
    sys.path.append(SHARED)
    import webcam_driver

    if CAPTURING:
        webcam_driver.install_capture()
