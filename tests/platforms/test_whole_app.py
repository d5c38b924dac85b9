import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize("platform", ["win32", "darwin"])
def test_everything_imports_and_the_app_locks_on_command(platform, tmp_path):
    done = subprocess.run(
        [sys.executable, "-m", "tests.platforms.whole_app", platform, str(tmp_path)],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"QT_QPA_PLATFORM": "offscreen"},
        capture_output=True,
        text=True,
        timeout=180,
        check=False,
    )
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stdout + done.stderr
