"""What importing each part of the package brings with it."""

import subprocess
import sys

import pytest

WITHOUT_AVX = """
import importlib, pathlib, sys
from bananalock import cpu
from bananalock.errors import UserError
cpu.CPUINFO = pathlib.Path(sys.argv[1])
try:
    importlib.import_module(sys.argv[2])
except UserError as error:
    print(error)
print(*sys.modules)
"""


@pytest.fixture
def imported_without_avx(tmp_path):
    """The error, if any, and the modules that were loaded."""
    (tmp_path / "cpuinfo").write_text("flags\t: fpu sse2\n")

    def imported(module):
        command = [sys.executable, "-c", WITHOUT_AVX, tmp_path / "cpuinfo", f"bananalock.models.{module}"]
        *error, loaded = subprocess.check_output(command, text=True).splitlines()
        return "".join(error), set(loaded.split())

    return imported


@pytest.mark.parametrize("module", ["assignment", "detection", "embedding"])
def test_the_processor_is_checked_before_dlib_is_imported(imported_without_avx, module):
    error, loaded = imported_without_avx(module)
    assert "lacks AVX" in error
    assert "dlib" not in loaded


@pytest.mark.parametrize("module", ["extra.files", "extra.install"])
def test_the_model_files_can_be_managed_without_a_heavy_library(imported_without_avx, module):
    error, loaded = imported_without_avx(module)
    assert error == ""
    assert not {"cv2", "dlib", "numpy", "onnx", "onnxruntime", "requests"} & loaded
