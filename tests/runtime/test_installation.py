from importlib.metadata import requires

from packaging.requirements import Requirement


def test_nothing_is_required_that_compiles_or_brings_its_own_qt():
    required = {Requirement(line).name for line in requires("bananalock")}
    assert {"dlib-bin", "opencv-python-headless"} <= required
    assert not required & {"dlib", "face-recognition", "opencv-python", "opencv-contrib-python"}
