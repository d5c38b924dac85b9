"""Sounds, waking the display, and noticing a film."""

from tests import lab


def test_each_sound_is_played_and_the_display_woken(system):
    sounds, wav = list(system.load("desktop.protocols").Sound), system.load("desktop.sounds").wav
    system.load("desktop.announcer").STALE_AFTER_S = lab.PATIENCE_S
    announcer = system.closed(system.detect.find_announcer())
    announcer.show("I see you")
    announcer.wake_display()
    for sound in sounds:
        announcer.play(sound)
    lab.wait_until(lambda: system.woken and len(system.played) == len(sounds))
    assert system.played == list(map(wav, sounds)) and not system.awake


def test_without_a_speaker_it_is_silent(system, caplog):
    caplog.set_level("DEBUG")
    system.obeys = False
    system.closed(system.detect.find_announcer()).play(system.load("desktop.protocols").Sound.STEP)
    lab.wait_until(lambda: "speaker" in caplog.text)
    assert [record.levelname for record in caplog.records] == ["DEBUG"]


def test_a_film_keeps_the_screen_awake_and_neither_music_nor_we_do(system):
    ours = system.closed(system.detect.KeepAwake())
    sensors = system.detect.find_sensors(ours)
    system.music = True
    ours.hold(True)
    lab.wait_until(lambda: system.awake)
    assert not sensors.screen_kept_awake()
    ours.hold(False)
    assert not sensors.screen_kept_awake()
    system.film = True
    assert sensors.screen_kept_awake()
    system.readable = False
    assert not sensors.screen_kept_awake()
