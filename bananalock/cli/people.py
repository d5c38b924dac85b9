"""`enroll` and `people`."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from bananalock.auth.enrolment import templates_from
from bananalock.auth.people import Role, Template
from bananalock.auth.store.file import Store, checked_name
from bananalock.auth.store.format import template_from
from bananalock.camera.files import media_in
from bananalock.cli.app_client import RunningApp, admin_for, with_camera
from bananalock.cli.models import models_folder
from bananalock.cli.output import confirm, each_readable, remark, say
from bananalock.errors import UserError
from bananalock.perception.steps import DEFAULT_GESTURE
from bananalock.runtime import known_cameras
from bananalock.runtime.camera_names import CameraNames
from bananalock.runtime.options import Options
from bananalock.settings import file

MAX_FILES = 2000


def _templates_in_files(options: Options, paths: Sequence[Path]) -> list[Template]:
    files = media_in(paths)
    if len(files) > MAX_FILES:
        raise UserError(f"Found {len(files)} files, but the limit is {MAX_FILES}. A dozen photos is enough.")
    from bananalock.auth.media import samples_in
    from bananalock.models.preload import load_all

    problem = load_all(models_folder(options))
    shots = [shot for _, found in each_readable(files, paths, samples_in) for shot in found]
    templates = templates_from(shots, str(paths[0]) if len(paths) == 1 else "these files")
    if problem:
        remark(f"{problem} Until then, recognition is less accurate.")
    return templates


def enroll(options: Options, given: Namespace) -> None:
    from bananalock.runtime.admin import new_person  # slow to import

    name, label = checked_name(given.name), given.label and checked_name(given.label)
    admin = admin_for(options)
    admin.store.check_ready()
    if given.paths:
        looks, camera = _templates_in_files(options, given.paths), None
    else:
        admin.authorise(enrolling=True)
        if sys.stderr.isatty():
            print("Look at the camera, and move your head a little.", file=sys.stderr)
        try:
            reply = with_camera(options, {"command": "capture"})
        finally:
            RunningApp(options).end_enrolment()
        looks, camera = list(map(template_from, reply["templates"])), reply["camera"]
    admin.enrol(new_person(name, looks, camera, label))
    if device := CameraNames(options.home).device_of(camera) if camera else None:
        with suppress(UserError):  # the enrolment stands without the camera's name
            known_cameras.remember(options.home, device)
    text = f"Enrolled {name} on {device.name}." if device else f"Enrolled {name}."
    say(given, text, {"person": name, "looks": len(looks), "camera": device and device.name})


def listing(options: Options, given: Namespace) -> None:
    people = Store(options.home, file.load(options.home, options.overrides).key_storage).load()
    if not people and not given.json:
        print("Nobody is enrolled.")
    names = CameraNames(options.home)
    for person in people:
        cameras = [look.camera and names.name_of(look.camera) for look in person.templates]
        looks = [look.label or "enrolled" for look in person.templates]
        gesture = "default" if person.gesture == DEFAULT_GESTURE else "private"
        may = "may unlock" if person.role is Role.UNLOCK else "only keeps the screen unlocked"
        numbered = ", ".join(
            f"{number} {label}" + (f" ({camera})" if camera else "")
            for number, (label, camera) in enumerate(zip(looks, cameras, strict=True), 1)
        )
        fields = {
            "name": person.name,
            "person": person.name,
            "role": person.role,
            "gesture": gesture,
            "looks": looks,
            "cameras": cameras,
        }
        kind = "standard" if gesture == "default" else gesture
        say(given, f"{person.name}: {may}; {kind} gesture; looks: {numbered}", fields)


def _changed(given: Namespace, text: str) -> None:
    say(given, text, {"person": given.name})


def remove(options: Options, given: Namespace) -> None:
    admin_for(options).remove(given.name)
    _changed(given, f"Removed {given.name}.")


def rename(options: Options, given: Namespace) -> None:
    admin_for(options).rename(given.name, given.new_name)
    _changed(given, f"Renamed {given.name} to {given.new_name}.")


def role(options: Options, given: Namespace) -> None:
    admin_for(options).set_role(given.name, Role(given.role))
    _changed(given, f"The role of {given.name} is now {given.role}.")


def gesture(options: Options, given: Namespace) -> None:
    admin_for(options).set_gesture(given.name, given.steps)
    _changed(given, f"Changed the gesture of {given.name}.")


def delete_look(options: Options, given: Namespace) -> None:
    admin_for(options).delete_look(given.name, given.number - 1)
    _changed(given, f"Deleted look {given.number} of {given.name}.")


def clear_learned(options: Options, given: Namespace) -> None:
    admin_for(options).clear_learned(given.name)
    _changed(given, f"Deleted the learned looks of {given.name}.")


def forget(options: Options, given: Namespace) -> None:
    confirm(given, "Delete all face data, its key and the logs? This cannot be undone.")
    key_gone = admin_for(options).forget_everything()
    left = "" if key_gone else " The key could not be deleted, because the keyring is locked or not running."
    say(given, f"Deleted all face data and the logs.{left}", {"key_removed": key_gone})
