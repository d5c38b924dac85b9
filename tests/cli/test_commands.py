"""The command line as scripts use it."""

import os
import subprocess
from argparse import Namespace
from contextlib import closing

import cv2
import pytest
from PIL import Image

from bananalock.cli import windows
from bananalock.demo import footage
from bananalock.errors import Refused, UserError
from bananalock.runtime.control.channel import Server
from bananalock.runtime.options import Options
from tests.footage_fixtures import astronaut, bananalock, command_line, stranger, stranger_sitting

CARPHONE = footage.carphone_path()
ENROLL = ("--set", "key_storage=file", "enroll", "--name", "Alex", "--from")


def stored(home):
    return {path.name: path.read_bytes() for path in home.data.glob("*")}


def photo(path, bgr):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(bgr[:, :, ::-1]).save(path)
    return path


def owner_photos(folder, numbers):
    return [
        photo(folder / f"{n:03}.jpg", cv2.resize(footage.carphone()[n], None, fx=2, fy=2)) for n in numbers
    ]


def test_enrol_then_replay_then_identify(run, home, film, tmp_path):
    assert run(*ENROLL, CARPHONE)[0] == 0
    assert all(path.stat().st_mode & 0o077 == 0 for path in [home.data, *home.data.iterdir()])
    before = stored(home)

    video = film(footage.owner(footage.gesture()))
    status, lines, err = run("replay", video, video, "--locked")
    assert (status, err) == (0, "")
    assert [(n["source"], n["event"], n["person"]) for n in lines] == [(str(video), "unlock", "Alex")] * 2

    both = footage.seated(footage.carphone()[30], -140, footage.seated(stranger(), 160))
    status, lines, _ = run(
        "identify", photo(tmp_path / "both.png", both), photo(tmp_path / "room.png", footage.room()), video
    )
    assert (status, sorted(line["answer"] for line in lines)) == (0, ["identified", "identified", "unknown"])
    assert {line["person"] for line in lines} == {"Alex", None}
    assert stored(home) == before


def test_a_folder_with_a_stranger_and_stray_files_enrols_its_main_person(run, tmp_path):
    folder = tmp_path / "Fotos für mich"
    owner_photos(folder, range(10, 60, 10))
    other = photo(folder / "OTHER.JPG", astronaut())
    (folder / "notes.txt").write_text("x")
    (folder / "broken.jpg").write_text("x")
    status, _, err = run(*ENROLL, folder)
    assert (status, "broken.jpg" in err) == (0, True)
    assert [line["person"] for line in run("identify", CARPHONE, other)[1]] == ["Alex", None]


@pytest.mark.parametrize("command", [ENROLL, ("replay",), ("identify",)])
@pytest.mark.parametrize("content", [None, b"", b"not a video" * 99])
def test_a_bad_file_gets_one_line_and_changes_nothing(run, enrolled_home, tmp_path, command, content):
    path = tmp_path / "clip.mp4"
    if content is not None:
        path.write_bytes(content)
    before = stored(enrolled_home)
    status, lines, err = run(*command, path)
    assert (status, lines, err.count("\n"), "clip.mp4" in err) == (2, [], 1, True)
    assert stored(enrolled_home) == before


def test_a_clip_with_no_face_or_no_main_person_enrols_nobody(run, home, film):
    pair = (footage.seated(footage.carphone()[n], -140, footage.seated(stranger(), 160)) for n in range(30))
    in_turn = [*footage.owner(range(30)), *stranger_sitting(1)]
    for frames, cause in (
        (footage.empty(1), "No face"),
        (pair, "several people"),
        (in_turn, "several people"),
    ):
        status, _, err = run(*ENROLL, film(frames))
        assert (status, err.count("\n"), cause in err) == (2, 1, True)
    assert not home.data.exists()


def test_without_a_keyring_enrolment_stops_and_offers_a_key_file(run, home):
    status, _, err = run("enroll", "--name", "Alex", "--from", CARPHONE)
    assert (status, "key_storage=file" in err, home.data.exists()) == (2, True, False)


def test_with_a_keyring_the_key_stays_out_of_the_folder(gnome_keyring, home):
    assert bananalock(home, "enroll", "--name", "<b>Zoë</b>", "--from", CARPHONE).returncode == 0
    assert bananalock(home, "people", "list").stdout.startswith("<b>Zoë</b>: may unlock")
    assert not home.key.exists()


@pytest.mark.parametrize(
    "arguments",
    [
        ("--set", "lock_after", "config"),
        ("--set", "match_threshold=10", "config"),
        ("--camera", "missing.mp4", "verify"),
        ("replay", CARPHONE, "--typing", "9-3"),
        ("pause", "nan"),
        ("config", "get", "lock_afer"),
        ("people", "remove", "Nobody"),
        ("evaluate", CARPHONE),
        ("status",),
        ("status", "--verbose"),
        ("pause", "5", "--until-call-ends"),
        ("config", "reset", "lock_afer"),
        ("log", "--since", "last week"),
        ("log", "--since", "2026-02-30"),
        ("log", "--since", "0001-01-01"),
        ("--camera", "No such webcam", "verify"),
        ("--camera", "~nobody-here/" + "x" * 300, "verify"),
        ("autostart", "maybe"),
        ("frobnicate",),
    ],
)
def test_bad_usage_exits_2_with_one_line(run, arguments):
    status, lines, err = run(*arguments)
    assert (status, lines, err.count("\n")) == (2, [], 1)


def test_a_refused_verify_fails_even_if_nobody_reads_its_output(home):
    def refuse(message):
        raise Refused("Nobody is there.")

    reader, writer = os.pipe()
    os.close(reader)
    with closing(Server(home, refuse)), os.fdopen(writer) as unread:
        assert subprocess.run(command_line(home, "verify", "--json"), stdout=unread).returncode == 1


def test_people_and_settings_change_and_are_logged(run, enrolled_home):
    assert run("config", "set", "lock_after", "5")[:2] == (0, [{"key": "lock_after", "value": 5}])
    assert run("people", "rename", "Alex", "Sam")[0] == run("people", "role", "Sam", "presence")[0] == 0
    assert [(line["name"], line["role"]) for line in run("people", "list")[1]] == [("Sam", "presence")]
    assert run("people", "delete-look", "Sam", "9")[0] == 2
    assert [line["event"] for line in run("log")[1]] == ["config", "change", "change"]
    assert run("people", "forget-everything")[0] == 0
    assert {name for name in stored(enrolled_home) if not name.startswith(".")} == {"settings.toml"}


def test_evaluate(run, tmp_path):
    folder = tmp_path / "people"
    owner_photos(folder / "alex", range(0, 48, 4))
    photo(folder / "eileen" / "1.png", astronaut())
    photo(folder / "eileen" / "2.png", footage.room())
    status, (result,), _ = run("evaluate", folder, "--plot", tmp_path / "curve.png")
    assert (status, result["genuine"], result["impostor"], result["undetected"]) == (0, 7, 1, 1)
    assert (result["far"], result["frr"], result["frr_at_far"]) == (0, 0, {"1e-4": 0, "1e-5": 0})
    assert cv2.imread(str(tmp_path / "curve.png")).shape == (600, 900, 3)


def test_the_demo_locks_and_unlocks_and_stores_nothing(run, home):
    status, lines, _ = run("demo")
    assert (status, [line["event"] for line in lines]) == (0, ["warn", "lock", "unlock"])
    assert not home.data.exists()


def test_with_no_camera_and_no_display_the_app_points_to_the_demo(home, monkeypatch):
    monkeypatch.delenv("QT_QPA_PLATFORM")
    monkeypatch.setattr("bananalock.camera.devices.list_devices", list)
    with pytest.raises(UserError, match=r"No camera.*demo.*--camera"):
        windows.app(Options(home), Namespace(verbose=False))


def test_bash_completes_commands(home):
    wanted = {
        "people ren": "rename",
        "cam": "cameras",
        "--verb": "--verbose",
        "--verbose autostart of": "off",
        "status --w": "--watch",
        "log --f": "--follow",
        "log --s": "--since",
        "pause --u": "--until-call-ends",
        "doctor --r": "--report",
        "people forget-everything --y": "--yes",
        "config reset lock_a": "lock_after",
        "config set sou": "sounds",
    }
    script = bananalock(home, "completion", "bash").stdout
    for line in wanted:
        script += f"\nCOMP_WORDS=(bananalock {line}); COMP_CWORD={len(line.split())}; _shtab_bananalock"
        script += '; echo "${COMPREPLY[@]}"'
    done = subprocess.run(["bash", "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == list(wanted.values())


def test_a_trace_names_each_step_and_why_one_did_not_count(run, enrolled_home, film):
    rest = footage.held(footage.RESTING, 0.6)
    video = film(footage.owner([*rest, *footage.eyes_shut(6), *footage.gesture()]), stranger_sitting(1))
    status, lines, _ = run("replay", video, "--trace")
    steps = [line["reason"] for line in lines if line["event"] == "step"]
    assert (status, steps[0], steps[-1]) == (0, "too-long", "stranger")
    assert [line["t"] for line in lines] == sorted(line["t"] for line in lines)

    lines = run("replay", video := film(footage.owner(footage.gesture())), "--trace", "--locked")[1]
    assert {(line["event"], line["reason"], line["person"]) for line in lines} == {
        ("step", "eyes-shut", "Alex"),
        ("step", "mouth-open", "Alex"),
        ("unlock", "gesture", "Alex"),
    }
    assert [line["live"] for line in run("identify", video)[1]] == [None]
