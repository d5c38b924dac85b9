from concurrent.futures import ThreadPoolExecutor

import pytest

from bananalock.errors import UserError
from bananalock.home import Home
from bananalock.settings.file import load, restore_defaults, save
from bananalock.settings.schema import DEFAULTS, Settings, UnlockMode, changed

BY_HAND = '# Zoë\'s desk\nlock_after   = 20  # slow reader\n\nunlock_mode = "off"\n'
CHANGES = {
    "stranger_after": 1.5,
    "always_watch": True,
    "unlock_mode": UnlockMode.HANDS_FREE,
    "camera": 'Caméra "HD"',
    "lock_command": ("C:\\lock.exe", "a b"),
}


@pytest.fixture
def home(tmp_path):
    return Home.at(tmp_path)


def test_no_file_means_defaults_and_reading_makes_none(tmp_path):
    assert load(Home.at(tmp_path / "new")) == DEFAULTS
    assert not any(tmp_path.iterdir())


def test_overrides_win_and_are_not_stored(home):
    save(home, {"lock_after": 20})
    assert load(home, {"lock_after": "5"}).lock_after == 5
    assert load(home).lock_after == 20


@pytest.mark.parametrize(
    "content",
    [BY_HAND, "\ufeff" + BY_HAND.replace("\n", "\r\n"), BY_HAND.rstrip(), BY_HAND.replace("20", '"20"')],
    ids=["plain", "notepad", "no last newline", "quoted number"],
)
def test_a_file_written_by_hand_is_read_and_keeps_its_comments(home, content):
    home.settings.write_bytes(content.encode())
    assert load(home) == Settings(lock_after=20, unlock_mode=UnlockMode.OFF)
    save(home, {"lock_after": 30, **CHANGES})
    assert load(home) == changed(Settings(lock_after=30), CHANGES)
    assert home.settings.read_text("utf-8").startswith("# Zoë's desk\nlock_after   = 30  # slow reader\n")
    restore_defaults(home)
    assert load(home) == DEFAULTS
    assert "# slow reader" in home.settings.read_text("utf-8")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"lock_after = 8\nunlock_mode = off\n", "not valid TOML.*line 2"),
        (b"lock_after = 8\nlock_after = 9\n", "not valid TOML.*line 2"),
        (b"lock_afer = 8", "lock_afer.*Did you mean lock_after"),
        (b"[general]\nlock_after = 8", "no setting 'general'"),
        (b"match_threshold = nan", "match_threshold must be a number from 0.18 to 0.3"),
        ("lock_after = 8".encode("utf-16"), "Save it again as UTF-8"),
        pytest.param(b"#" * 300_000, "larger than", id="huge"),
        pytest.param(b"camera = " + b"[" * 5000, "not valid TOML", id="nested"),
    ],
)
def test_a_broken_file_is_named_and_never_overwritten(home, content, cause):
    home.settings.write_bytes(content)
    for use in (load, restore_defaults, lambda home: save(home, {"keep_awake": True})):
        with pytest.raises(UserError, match=f"settings.toml.*{cause}"):
            use(home)
    assert home.settings.read_bytes() == content


def test_one_wrong_change_stores_none(home):
    with pytest.raises(UserError):
        save(home, {"keep_awake": True, "lock_after": 0})
    assert not home.settings.exists()


def test_writers_at_the_same_time_lose_nothing(home):
    with ThreadPoolExecutor(len(CHANGES)) as pool:
        list(pool.map(lambda key: save(home, {key: CHANGES[key]}), CHANGES))
    assert load(home) == changed(DEFAULTS, CHANGES)
