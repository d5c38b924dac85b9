"""What `doctor` looks at. Each check returns what it found, or raises UserError with the remedy."""

import os
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cached_property

from bananalock.auth.people import Person, Role
from bananalock.auth.store import system_keyring
from bananalock.auth.store.file import Store
from bananalock.camera.device import same_camera
from bananalock.cli.app_client import with_camera
from bananalock.cli.camera_names import CameraNames
from bananalock.cpu import check_cpu
from bananalock.desktop.builtin.locker import BuiltinLocker
from bananalock.desktop.detect import find_idleness, find_locker, has_tray
from bananalock.desktop.protocols import LockState
from bananalock.errors import UserError
from bananalock.home import check_writable
from bananalock.models.extra import files
from bananalock.runtime import redaction
from bananalock.runtime.control.channel import Message
from bananalock.runtime.options import Options
from bananalock.settings import file
from bananalock.settings.schema import DEFAULTS, SETTINGS, KeyStorage, Settings, UnlockMode, changed
from bananalock.ui.libraries import check_qt

FEWEST_FPS = 8


class Remark(UserError):
    """Worth knowing, and no fault."""


def usable_settings(options: Options) -> Settings:
    """The defaults stand in for a broken file, which has a check of its own."""
    try:
        return file.load(options.home, options.overrides)
    except UserError:
        return changed(DEFAULTS, options.overrides)


class Checks:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._result: Message | None = None

    def all(self) -> dict[str, Callable[[], str]]:
        """In the order to run them."""
        return {
            "cpu": self.cpu,
            "models": self.models,
            "libraries": self.libraries,
            "settings": self.settings,
            "keyring": self.keyring,
            "store": self.store,
            "looks": self.looks,
            "locker": self.locker,
            "idleness": self.idleness,
            "tray": self.tray,
            "camera": self.camera,
            "light": self.light,
        }

    def cpu(self) -> str:
        check_cpu()
        return f"{os.cpu_count()} cores."

    def models(self) -> str:
        try:
            check_cpu()
        except UserError:
            raise Remark("Not checked, since they cannot run on this processor.") from None
        try:
            from bananalock.models.preload import load_all

            problem = load_all(files.folder(self._settings.models_dir))
        except (ImportError, RuntimeError) as error:
            raise UserError(f"They do not load ({error}). Reinstall BananaLock.") from error
        if problem is None:
            return "All load."
        states = files.states(files.folder(self._settings.models_dir)).items()
        faults = ", ".join(
            f"{file.model} is {state}" for file, state in states if state is not files.FileState.INSTALLED
        )
        cause = f"{faults}. Run `bananalock models install`." if faults else problem
        if self._needs_extra_models():
            raise UserError(f"{cause} Until then only the password unlocks.")
        raise Remark(f"{cause} Until then faces are matched less well, and screens are not noticed.")

    def libraries(self) -> str:
        check_qt()
        return "Qt has what it needs."

    def settings(self) -> str:
        try:
            settings = file.load(self._options.home, self._options.overrides)
        except UserError as error:  # which quotes the file
            raise UserError("settings.toml is broken. `bananalock config list` says where.") from error
        own = [key for key in SETTINGS if getattr(settings, key) != getattr(DEFAULTS, key)]
        return f"Changed: {', '.join(own)}." if own else "The defaults."

    def keyring(self) -> str:
        home = self._options.home
        if home.key.exists() if home.faces.exists() else self._settings.key_storage is KeyStorage.FILE:
            return "Not needed: the key is kept in a file."
        system_keyring.check_open()
        return "Open."

    def store(self) -> str:
        people = self._load_people()
        check_writable(self._options.home.data)
        if not people:
            raise Remark("Nobody is enrolled. Start BananaLock, or run `bananalock enroll --name NAME`.")
        return f"{len(people)} enrolled."

    def looks(self) -> str:
        names = CameraNames(self._options.home)
        unlockers = [person for person in self._people if person.role is Role.UNLOCK]
        cameras = [camera for person in unlockers for camera in person.cameras]
        if not cameras:
            return "Nobody is tied to a camera yet."
        remedy = "Add a look with `bananalock --camera CAMERA enroll --name NAME`."
        without = [one for one in unlockers if one.cameras and not any(map(names.device_of, one.cameras))]
        if without:
            missing = ", ".join(dict.fromkeys(names.name_of(c) for one in without for c in one.cameras))
            if len(without) == len(unlockers):
                raise UserError(
                    "Nobody has a look on a connected camera, so no face unlocks. "
                    f"Missing: {missing}. {remedy}"
                )
            raise Remark(
                f"{len(without)} of {len(unlockers)} people cannot unlock, with no look on a connected "
                f"camera. Missing: {missing}. `bananalock cameras` says who. {remedy}"
            )
        used = [one for one in names.connected if any(same_camera(camera, one) for camera in cameras)]
        if unused := [one.name for one in names.connected if one.ordinary and one not in used]:
            raise Remark(f"Nobody has a look on {', '.join(unused)}, so no face unlocks there. {remedy}")
        return f"Enrolled on {', '.join(one.name for one in used)}."

    def locker(self) -> str:
        settings = self._settings
        with closing(find_locker(settings.locker, settings.lock_command, settings.unlock_command)) as locker:
            name = "Your own command" if settings.locker == "command" else locker.name
            if locker.state() is LockState.UNKNOWN:
                raise UserError(f"{name} does not answer. Start it again.")
            if not locker.can_unlock:
                raise Remark(f"{name} can only be locked, so you come back with the password.")
            prompts = isinstance(locker, BuiltinLocker) and locker.can_prompt
            if settings.unlock_mode is UnlockMode.CHALLENGE and not prompts:
                raise Remark(
                    f"{name} cannot show prompts, so only the password unlocks. Set locker to builtin."
                )
        return f"{name} can be locked and unlocked."

    def idleness(self) -> str:
        with closing(find_idleness()) as idleness:
            if idleness.seconds() is None:
                raise Remark("Input cannot be noticed here, so the camera watches in short bursts.")
        return "Input is noticed."

    def tray(self) -> str:
        if not has_tray():
            raise Remark(
                "There is none, so a window stands in. On GNOME the AppIndicator extension adds one."
            )
        return "There is one."

    def camera(self) -> str:
        self._result = with_camera(self._options, {"command": "check-camera"})
        rate = f"{self._result['fps']:.0f} frames a second"
        if self._result["fps"] < FEWEST_FPS:
            raise UserError(f"Only {rate}, too few for a gesture. Add light, or try another port or camera.")
        return f"{rate}."

    def light(self) -> str:
        if self._result is None:
            raise Remark("Not checked, since there is no picture.")
        if self._result["advice"]:
            raise UserError(self._result["advice"])
        return "A face is found, and is well lit."

    def _needs_extra_models(self) -> bool:
        return any(person.needs_extra_models for person in self._people)

    def _load_people(self) -> tuple[Person, ...]:
        people = Store(self._options.home, self._settings.key_storage).load()
        redaction.hide(person.name for person in people)
        return people

    @cached_property
    def _people(self) -> tuple[Person, ...]:
        with suppress(UserError):  # the store has a check of its own
            return self._load_people()
        return ()

    @cached_property
    def _settings(self) -> Settings:
        return usable_settings(self._options)
