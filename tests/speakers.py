"""A real PipeWire whose only output is a null sink, and the names of the sounds that were played into it."""

import itertools
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np

from bananalock.desktop.protocols import Sound
from tests import lab

RATE_HZ = 16_000
WINDOW_S = 0.02
AUDIBLE = 100
"""Of 32,767."""
NOTES_HZ = {"D4": 294, "G4": 392, "C5": 523, "E5": 659, "A5": 880, "E6": 1319}
TUNES = {("E5", "A5"): Sound.SEEN, ("E6",): Sound.STEP, ("G4", "D4"): Sound.REFUSED, ("C5",): Sound.PASSWORD}

WITHOUT_DEVICE_MONITORS = 'load_module("metadata"); default_access.enable(); device_defaults.enable()'
"""For WirePlumber 0.4, so that the developer's speakers are never opened."""
# Long cycles survive a busy machine.
SERVER_CONFIG = """
context.properties = {
    core.daemon = true, core.name = pipewire-0, support.dbus = false, default.clock.min-quantum = 2048
}
context.spa-libs = { audio.convert.* = audioconvert/libspa-audioconvert, support.* = support/libspa-support }
context.modules = [
    { name = libpipewire-module-protocol-native } { name = libpipewire-module-metadata }
    { name = libpipewire-module-spa-node-factory } { name = libpipewire-module-client-node }
    { name = libpipewire-module-access } { name = libpipewire-module-adapter }
    { name = libpipewire-module-link-factory } { name = libpipewire-module-session-manager }
]
context.objects = [
    { factory = adapter, args = {
        factory.name = support.null-audio-sink, node.name = speakers, media.class = Audio/Sink
        audio.position = [ MONO ]
    } }
]
"""


@contextmanager
def null_sink(env):
    """Needs a session bus. paplay, pw-play and aplay all reach it."""
    runtime = Path(env["XDG_RUNTIME_DIR"])
    (config := runtime / "null-sink.conf").write_text(SERVER_CONFIG)
    (alsa := runtime / "alsa.conf").write_text("pcm.default { type pipewire }")
    (parts := Path(env["HOME"], ".config/wireplumber/main.lua.d/90-enable-all.lua")).parent.mkdir(
        parents=True
    )
    parts.write_text(WITHOUT_DEVICE_MONITORS)
    form = [f"--rate={RATE_HZ}", "--channels=1", "--format=s16", "--properties={stream.capture.sink=true}"]
    with ExitStack() as stack:
        stack.enter_context(lab.running(["pipewire", "--config", config], env))
        lab.wait_until((runtime / "pipewire-0").exists, "PipeWire")
        stack.enter_context(lab.running(["wireplumber"], env))
        stack.enter_context(lab.running(["pipewire-pulse"], env))
        lab.wait_until(lambda: subprocess.check_output(["pw-link", "--input"], env=env), "the sink's ports")
        recording = stack.enter_context(_recording(env).open("wb"))
        stack.enter_context(
            lab.running(["pw-record", *form, "--target=speakers", "-"], env, stdout=recording)
        )
        lab.wait_until(
            lambda: len(samples(env)) > RATE_HZ / 10 and (runtime / "pulse/native").exists(), "the recording"
        )
        yield env | {"ALSA_CONFIG_PATH": str(alsa)}


def _recording(env):
    return Path(env["XDG_RUNTIME_DIR"], "null-sink.raw")


def samples(env):
    return np.fromfile(_recording(env), np.int16)


def heard(env):
    """The Sounds that have ended so far, in order. Anything else comes as the notes that it had."""
    recorded, size = samples(env), round(WINDOW_S * RATE_HZ)
    windows = recorded[: len(recorded) // size * size].reshape(-1, size).astype(float)
    waves = np.exp(2j * np.pi * np.outer(np.arange(size) / RATE_HZ, list(NOTES_HZ.values())))
    loudest = np.array(list(NOTES_HZ))[np.abs(windows @ waves).argmax(axis=1)]
    notes = np.where(windows.std(axis=1) > AUDIBLE, loudest, "").tolist()
    *ended, _ = [list(run) for _, run in itertools.groupby(notes, bool)] or [[]]
    # A single window may straddle two notes, or a note and silence.
    tunes = [tuple(note for note in dict.fromkeys(run) if run.count(note) > 1) for run in ended if run[0]]
    return [TUNES.get(tune, tune) for tune in tunes]
