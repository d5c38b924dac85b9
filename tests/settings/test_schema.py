import subprocess
import sys
from dataclasses import fields, replace
from pathlib import Path

import pytest

from bananalock.errors import UserError
from bananalock.settings import reference
from bananalock.settings.schema import (
    DEFAULTS,
    PRESETS,
    SETTINGS,
    KeyStorage,
    Settings,
    UnlockMode,
    changed,
    parse,
    show,
    weakened,
)


@pytest.mark.parametrize("key", [field.name for field in fields(Settings)])
def test_each_default_is_allowed_and_survives_being_shown(key):
    value = parse(key, show(DEFAULTS, key))
    assert (value, type(value)) == (getattr(DEFAULTS, key), type(getattr(DEFAULTS, key)))


@pytest.mark.parametrize(
    ("key", "text", "value"),
    [
        ("lock_after", " 120 ", 120),
        ("lock_after", "4.5s", 4.5),
        ("always_watch", "True", True),
        ("learn_looks", "no", False),
        ("unlock_mode", "Hands_Free", UnlockMode.HANDS_FREE),
        ("key_storage", "file", KeyStorage.FILE),
        ("lock_command", "i3lock -c #000 -i 'my cat.png'", ("i3lock", "-c", "#000", "-i", "my cat.png")),
        ("lock_command", '["i3lock", "-n"]', ("i3lock", "-n")),
    ],
)
def test_text_is_parsed(key, text, value):
    assert parse(key, text) == value
    assert parse(key, show(replace(DEFAULTS, **{key: value}), key)) == value


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        *[("lock_after", bad, "from 4 to 120 s") for bad in ("3.9", "121", "nan", "inf", "", "8,5", 10**400)],
        ("blink_sensitivity", True, "from 0.7 to 1.3"),
        ("always_watch", "maybe", "true or false"),
        ("unlock_mode", "gestures", "one of off, challenge, gesture, hands-free.*Did you mean gesture"),
        ("camera", "a\nb", "one line"),
        *[("lock_command", bad, "a program") for bad in ("say 'hi", ["a", 1], [""], ["a\0"], 7)],
        ("lock-after", "8", "Did you mean lock_after"),
        ("zzz", "8", "The settings are lock_after, "),
    ],
    ids=lambda value: str(value)[:20].replace("\0", ""),
)
def test_a_wrong_key_or_value_is_named_with_what_is_allowed(key, value, message):
    with pytest.raises(UserError, match=f"{key}.*{message}") as raised:
        parse(key, value)
    assert "\n" not in str(raised.value)


LOOSER = {
    "lock_after": 9,
    "stranger_after": 3,
    "unlock_mode": "hands-free",
    "match_threshold": 0.3,
    "blink_sensitivity": 1.3,
    "lip_sensitivity": 1.3,
    "always_watch": False,
    "onlooker_notice": False,
    "keep_awake": True,
    "sounds": False,
    "battery_only": True,
    "trusted_networks": "Home 'Office 5G'",
    "learn_looks": True,
    "camera": "another",
    "locker": "command",
    "lock_command": "true",
    "unlock_command": "true",
    "key_storage": "file",
    "models_dir": "/srv/models",
}


def test_every_setting_knows_its_weaker_direction():
    strict = replace(DEFAULTS, always_watch=True, learn_looks=False)
    loose = changed(strict, LOOSER)
    assert weakened(strict, loose) == [key for key in SETTINGS if key != "sounds"]
    assert weakened(loose, strict) == ["camera", "locker", "lock_command", "unlock_command", "models_dir"]
    assert weakened(loose, loose) == []
    assert weakened(replace(DEFAULTS, unlock_mode=UnlockMode.OFF), DEFAULTS) == ["unlock_mode"]


def test_presets_lie_either_side_of_the_defaults():
    strict, balanced, relaxed = (changed(DEFAULTS, values) for values in PRESETS.values())
    assert balanced == DEFAULTS
    assert strict.match_threshold < balanced.match_threshold < relaxed.match_threshold


def test_the_reference_page_is_current():
    written = (Path(__file__).parents[2] / "docs/settings.md").read_text(encoding="utf-8")
    assert written == reference.page(), "run: python -m bananalock.settings.reference > docs/settings.md"


def test_reading_settings_imports_nothing_heavy():
    script = "import sys, bananalock.settings.file; print({'numpy', 'tomlkit', 'filelock'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
