import json

import pytest

from bananalock.cli.main import main


@pytest.fixture
def run(home, capfd):
    """In this process, which has the models loaded. Gives the status, JSON lines and standard error."""

    def run(*arguments):
        try:
            status = main(["--home", str(home.data), *map(str, arguments), "--json"])
        except SystemExit as stop:
            status = stop.code
        out, err = capfd.readouterr()
        return status, [json.loads(line) for line in out.splitlines()], err

    return run
