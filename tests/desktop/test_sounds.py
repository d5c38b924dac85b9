"""The lock screen's sounds, through real players into a real null sink."""

import threading
from pathlib import Path

import numpy as np
import psutil
import pytest

from bananalock.desktop import announcer as announcing
from bananalock.desktop.announcer import SystemAnnouncer
from bananalock.desktop.detect import find_announcer
from bananalock.desktop.protocols import Sound
from bananalock.desktop.sounds import wav
from tests import lab, speakers

QUIET = 32_767 / 5


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o700)


@pytest.mark.slow
@pytest.mark.parametrize("player", ["paplay", "pw-play", "aplay"])
def test_each_sound_is_heard_and_told_from_the_others(add, session_bus, installed, closed, player):
    env = add(speakers.null_sink)
    installed(player)
    before = set(psutil.Process().children()), psutil.Process().num_fds()
    announcer, sounds = closed(find_announcer()), [*Sound, Sound.STEP, Sound.STEP]
    for sound in sounds:
        announcer.play(sound)
    lab.wait_until(lambda: len(speakers.heard(env)) >= len(sounds), "the sounds")
    assert speakers.heard(env) == sounds
    assert np.abs(speakers.samples(env)).max() < QUIET
    announcer.close()
    assert (set(psutil.Process().children()), psutil.Process().num_fds()) == before


def test_a_player_with_no_server_gives_way_to_the_next(installed, closed, tmp_path):
    folder, played = installed("paplay", "cat"), tmp_path / "played"
    script(folder / "aplay", f"cat /dev/stdin > {played}")
    closed(find_announcer()).play(Sound.SEEN)
    lab.wait_until(lambda: played.exists() and played.read_bytes() == wav(Sound.SEEN), "the sound")


def test_with_no_player_and_no_desktop_it_is_silent(env, installed, caplog):
    installed()
    caplog.set_level("DEBUG")
    announcer = find_announcer()
    announcer.play(Sound.REFUSED)
    announcer.wake_display()
    announcer.show("Not unlocked")
    lab.wait_until(lambda: "paplay" in caplog.text and "session bus" in caplog.text)
    announcer.close()
    assert {record.levelname for record in caplog.records} == {"DEBUG"}
    assert not list(Path(env["XDG_RUNTIME_DIR"]).iterdir())


def test_a_hung_player_holds_up_nothing_else_and_stale_sounds_are_dropped(closed, monkeypatch):
    time_s, released, played, woken, shown = [0.0], threading.Event(), [], [], []
    monkeypatch.setattr(announcing, "now", lambda: time_s[0])

    def play(content):
        played.append(content)
        released.wait(lab.PATIENCE_S)

    announcer = closed(SystemAnnouncer(play, lambda: woken.append(True), shown.append))
    announcer.play(Sound.SEEN)
    announcer.play(Sound.STEP)
    announcer.wake_display()
    announcer.show("I see you")
    lab.wait_until(lambda: played and woken and shown)
    time_s[0] += announcing.STALE_AFTER_S + 1
    announcer.play(Sound.REFUSED)
    released.set()
    lab.wait_until(lambda: len(played) > 1)
    announcer.close()
    assert (played, shown) == ([wav(Sound.SEEN), wav(Sound.REFUSED)], ["I see you", ""])
