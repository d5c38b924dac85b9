"""Collects the words to translate: `python -m bananalock.ui.catalogue bananalock_fi.ts`."""

import json
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from bananalock.settings.schema import SETTINGS
from bananalock.ui.common.choice_words import SCHEMA_CONTEXT


def update(catalogue: Path) -> None:
    """The settings are declared without Qt, so their texts are written to a file that lupdate can scan."""
    words = (
        text for each in SETTINGS.values() for text in (each.label, each.help, *each.choice_help.values())
    )
    marked = (
        f'QT_TRANSLATE_NOOP("{SCHEMA_CONTEXT}", {json.dumps(text, ensure_ascii=False)})\n' for text in words
    )
    lupdate = Path(sysconfig.get_path("scripts"), "pyside6-lupdate")
    with tempfile.TemporaryDirectory() as folder:
        schema = Path(folder, "schema.py")
        schema.write_text("".join(marked), "utf-8")
        sources = [schema, *sorted(Path(__file__).parents[1].rglob("*.py"))]
        subprocess.run([lupdate, "-locations", "none", *sources, "-ts", catalogue], check=True)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    update(Path(sys.argv[1]))
