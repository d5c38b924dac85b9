"""The lock screen's sounds, as WAV files made from a few notes each."""

import io
import math
import struct
import wave
from functools import cache

from bananalock.desktop.protocols import Sound

RATE_HZ = 24_000
PEAK_SHARE = 0.16
"""Of full scale: -16 dB."""
FULL_SCALE = 32_767
ATTACK_S = 0.006
"""A note that starts at once clicks."""
PADDING_S = 0.03
"""Silence at each end, since an output may clip a stream's first and last moments."""

NOTES_HZ_AND_S = {
    Sound.SEEN: ((659, 0.08), (880, 0.12)),
    Sound.STEP: ((1319, 0.07),),
    Sound.REFUSED: ((392, 0.12), (294, 0.2)),
    Sound.PASSWORD: ((523, 0.11), (523, 0.11), (523, 0.2)),
}
"""They differ in rhythm and direction as well as pitch. Laptop speakers give little below 250 Hz."""


@cache
def wav(sound: Sound) -> bytes:
    padding = [0] * round(PADDING_S * RATE_HZ)
    samples = [*padding, *(sample for note in NOTES_HZ_AND_S[sound] for sample in _note(*note)), *padding]
    content = io.BytesIO()
    with wave.open(content, "wb") as file:
        file.setparams((1, struct.calcsize("h"), RATE_HZ, 0, "NONE", ""))
        file.writeframes(struct.pack(f"{len(samples)}h", *samples))
    return content.getvalue()


def _note(pitch_hz: float, length_s: float) -> list[int]:
    def sample(t: float) -> int:
        loudness = PEAK_SHARE * min(t / ATTACK_S, 1 - t / length_s)
        return round(FULL_SCALE * loudness * math.sin(math.tau * pitch_hz * t))

    return [sample(index / RATE_HZ) for index in range(round(length_s * RATE_HZ))]
