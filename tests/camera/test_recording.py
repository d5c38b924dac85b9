import os
import shutil
import struct
import subprocess
import sys
from pathlib import Path
from unittest import mock

import cv2
import numpy as np
import pytest

from bananalock import clock
from bananalock.camera.recording import LATE_S, Playback, Recording, Timeline
from bananalock.demo.footage import carphone_path
from bananalock.errors import UserError
from bananalock.perception.picture import Picture

CARPHONE = carphone_path()
INTERVAL = 1001 / 30000


def frames(path):
    with Recording(path) as recording:
        return list(iter(recording.read, None))


def encode(path, codec, count=20):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), 25, (176, 144))
    for frame in frames(CARPHONE)[:count]:
        writer.write(frame.bgr)
    writer.release()
    return path


def test_every_frame_comes_on_the_recordings_clock():
    clip = frames(CARPHONE)
    assert [frame.t for frame in clip] == pytest.approx(np.arange(120) * INTERVAL, abs=1e-5)
    assert (clip[0].bgr.shape, clip[0].bgr.dtype) == ((144, 176, 3), np.uint8)


def test_skipping_lands_on_the_same_frame_as_reading():
    clip = frames(CARPHONE)
    with Recording(CARPHONE) as recording:
        assert np.array_equal(recording.read(1.0).bgr, clip[30].bgr)
        assert recording.read(0.5).t == clip[31].t
        assert recording.read(clip[50].t).t == clip[50].t
        assert recording.read(99) is None
        assert recording.read() is None


@pytest.mark.parametrize(("suffix", "codec"), [("avi", "MJPG"), ("wmv", "WMV2"), ("mpg", "PIM1")])
def test_older_containers_keep_time(tmp_path, suffix, codec):
    clip = frames(encode(tmp_path / f"clip.{suffix}", codec))
    assert [frame.t for frame in clip] == pytest.approx(np.arange(20) / 25, abs=1e-3)


def test_of_a_motion_jpeg_file_only_what_is_asked_for_is_decoded(tmp_path):
    path, original = encode(tmp_path / "clip.avi", "MJPG"), frames(CARPHONE)[15].bgr
    with Recording(path) as recording:
        recording.read()
        with mock.patch("cv2.imdecode", wraps=cv2.imdecode) as decode:
            frame = recording.read(15 / 25)
            grey = Picture(frame).grey
            assert [call.args[1] for call in decode.call_args_list] == [cv2.IMREAD_GRAYSCALE]
    assert cv2.absdiff(frame.bgr, original).mean() < 5
    assert cv2.absdiff(grey, cv2.cvtColor(frame.bgr, cv2.COLOR_BGR2GRAY)).mean() < 1


def test_a_stream_that_states_no_length_keeps_time(tmp_path):
    path = tmp_path / "clip.mjpeg"
    path.write_bytes(
        b"".join(cv2.imencode(".jpg", frame.bgr)[1].tobytes() for frame in frames(CARPHONE)[:10])
    )
    assert [frame.t for frame in frames(path)] == pytest.approx(np.arange(10) / 25)


def test_a_variable_frame_rate_is_followed(tmp_path):
    """Matroska stores each frame's own time, so moving the last one makes a gap."""
    path = encode(tmp_path / "clip.mkv", "mp4v", count=3)
    block_at_80_ms = b"\x81\x00\x50\x00"
    assert path.read_bytes().count(block_at_80_ms) == 1
    path.write_bytes(path.read_bytes().replace(block_at_80_ms, b"\x81\x03\xe8\x00"))
    assert [frame.t for frame in frames(path)] == [0, 0.04, 1]


@pytest.mark.parametrize(
    ("stamps", "times"),
    [
        ([5.0, 5.1, 5.5], [0, 0.1, 0.5]),
        ([0, 0, 0], [0, 0.1, 0.2]),
        ([1.0, 1.1, 0, 1.3], [0, 0.1, 0.2, 0.3]),
        ([0, 0.1, 0.1, 0.3], [0, 0.1, 0.101, 0.3]),
        ([0, 0.2, 0.1, 0.3], [0, 0.2, 0.201, 0.3]),
        ([0, 9.0, 0.1, 0.3], [0, 9.0, 9.1, 9.3]),
    ],
    ids=["offset", "none", "one missing", "repeated", "out of order", "begun again"],
)
def test_odd_timestamps_still_rise_from_zero(stamps, times):
    timeline = Timeline(interval=0.1)
    for stamp, t in zip(stamps, times, strict=True):
        timeline.advance(stamp)
        assert timeline.t == t


def test_a_phone_video_comes_upright(tmp_path):
    def matrix(a, b, c, d):
        return struct.pack(">9i", a << 16, b << 16, 0, c << 16, d << 16, 0, 0, 0, 1 << 30)

    content = CARPHONE.read_bytes()
    track = content.index(b"tkhd")
    path = tmp_path / "phone.MOV"
    path.write_bytes(content[:track] + content[track:].replace(matrix(1, 0, 0, 1), matrix(0, 1, -1, 0), 1))
    assert np.array_equal(frames(path)[0].bgr, np.rot90(frames(CARPHONE)[0].bgr, -1))


@pytest.mark.parametrize("name", ["Zoë 顔.mp4", "take%03d.mp4", "concat:a.mp4", "-", "no suffix"])
def test_a_name_is_only_a_name(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    shutil.copy(CARPHONE, name)
    assert len(frames(Path(name))) == 120


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("gone.mp4", lambda path: None, "No such file"),
        ("empty.mp4", Path.touch, "is empty"),
        ("folder.mp4", Path.mkdir, "is a folder"),
        ("pipe.mp4", os.mkfifo, "not an ordinary file"),
        ("notes.txt", lambda path: path.write_text("banana\n" * 5000), "not a video"),
        ("cut.mp4", lambda path: path.write_bytes(CARPHONE.read_bytes()[:9000]), "not a video"),
        ("list.mp4", lambda path: path.write_text("ffconcat version 1.0\nfile real.mp4\n"), "not a video"),
        ("still.png", lambda path: cv2.imwrite(str(path), np.zeros((8, 8), np.uint8)), "is a photo"),
    ],
)
def test_what_is_not_a_video_is_refused_by_name(tmp_path, monkeypatch, name, make, cause):
    monkeypatch.chdir(tmp_path)
    shutil.copy(CARPHONE, "real.mp4")
    make(Path(name))
    with pytest.raises(UserError, match=f"{name}.*{cause}"):
        Recording(Path(name))


def test_damage_in_the_middle_is_survived_in_silence(tmp_path):
    content = bytearray(CARPHONE.read_bytes())
    content[100_000:100_200] = bytes(range(200))
    (tmp_path / "clip.mp4").write_bytes(content)
    script = (
        "import pathlib; from bananalock.camera.recording import Recording;"
        "print(Recording(pathlib.Path('clip.mp4')).read(3).t)"
    )
    result = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert (result.stdout, result.stderr) == ("3.003\n", "")


def test_playback_never_runs_ahead_of_the_clock():
    with Playback(CARPHONE) as playback:
        first = playback.read()
        later = playback.read(not_before=first.t + 0.1)
        assert playback.started <= first.t <= later.t - 0.1
        assert later.t <= clock.now()


def test_playback_resumes_where_the_clock_has_got_to(monkeypatch):
    monkeypatch.setattr(clock, "now", lambda: 1002.0)
    with Playback(CARPHONE, started=1000.0) as playback:
        frame = playback.read()
        assert 1002 - LATE_S <= frame.t <= 1002
        assert np.array_equal(frame.bgr, frames(CARPHONE)[round((frame.t - 1000) / INTERVAL)].bgr)
        monkeypatch.setattr(clock, "now", lambda: 1003.0)
        assert playback.read().t >= 1003 - LATE_S
        monkeypatch.setattr(clock, "now", lambda: 1005.0)
        assert playback.read() is None
