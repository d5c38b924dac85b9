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
from bananalock.cpu import check_cpu
from bananalock.desktop.builtin.locker import BuiltinLocker
from bananalock.desktop.detect import find_idleness, find_locker, has_tray
from bananalock.desktop.protocols import LockState
from bananalock.errors import UserError
from bananalock.home import check_writable
from bananalock.models.extra import files
from bananalock.runtime import redaction
from bananalock.runtime.camera_names import CameraNames
from bananalock.runtime.control.channel import Message
from bananalock.runtime.options import Options
from bananalock.runtime.usable_settings import usable_settings
from bananalock.settings import file
from bananalock.settings.schema import DEFAULTS, KeyStorage, Settings, UnlockMode, differing
from bananalock.ui.libraries import check_qt

FEWEST_FPS = 8


class Remark(UserError):
    """Worth knowing, and no fault."""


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
        return f"The processor is supported, and has {os.cpu_count()} cores."

    def models(self) -> str:
        try:
            check_cpu()
        except UserError:
            raise Remark("Not checked, because the models cannot run on this processor.") from None
        try:
            from bananalock.models.preload import load_all

            problem = load_all(files.folder(self._settings.models_dir))
        except (ImportError, RuntimeError) as error:
            raise UserError(f"The models cannot be loaded ({error}). Reinstall BananaLock.") from error
        if problem is None:
            return "All models can be loaded."
        states = files.states(files.folder(self._settings.models_dir)).items()
        faults = ", ".join(
            f"{file.model} is {state}" for file, state in states if state is not files.FileState.INSTALLED
        )
        cause = f"{faults}. Run `bananalock models install`." if faults else problem
        if self._needs_extra_models():
            raise UserError(f"{cause} Until then, only your password unlocks the screen.")
        raise Remark(f"{cause} Until then, recognition is less accurate and there is no spoof check.")

    def libraries(self) -> str:
        check_qt()
        return "The libraries that the windows need are installed."

    def settings(self) -> str:
        try:
            settings = file.load(self._options.home, self._options.overrides)
        except UserError as error:  # which quotes the file
            raise UserError("settings.toml has an error. Run `bananalock config list` to see it.") from error
        own = differing(DEFAULTS, settings)
        return f"Changed from the defaults: {', '.join(own)}." if own else "All settings have their defaults."

    def keyring(self) -> str:
        home = self._options.home
        if home.key.exists() if home.faces.exists() else self._settings.key_storage is KeyStorage.FILE:
            return "No keyring is needed, because the key to the face data is in a file."
        system_keyring.check_open()
        return "The keyring is unlocked."

    def store(self) -> str:
        people = self._load_people()
        check_writable(self._options.home.data)
        if not people:
            raise Remark("Nobody is enrolled. Start BananaLock, or run `bananalock enroll --name NAME`.")
        return f"People enrolled: {len(people)}."

    def looks(self) -> str:
        names = CameraNames(self._options.home)
        unlockers = [person for person in self._people if person.role is Role.UNLOCK]
        cameras = [camera for person in unlockers for camera in person.cameras]
        if not cameras:
            return "Nobody is enrolled on a camera yet."
        remedy = "To enrol on a camera, run `bananalock --camera CAMERA enroll --name NAME`."
        without = [one for one in unlockers if one.cameras and not any(map(names.device_of, one.cameras))]
        if without:
            missing = ", ".join(dict.fromkeys(names.name_of(c) for one in without for c in one.cameras))
            if len(without) == len(unlockers):
                raise UserError(
                    "Face unlock cannot work, because nobody is enrolled on a connected camera. "
                    f"Not connected: {missing}. {remedy}"
                )
            raise Remark(
                f"{len(without)} of {len(unlockers)} people cannot unlock, because they are not enrolled on "
                f"a connected camera. Not connected: {missing}. `bananalock cameras` shows who. {remedy}"
            )
        used = [one for one in names.connected if any(same_camera(camera, one) for camera in cameras)]
        if unused := [one.name for one in names.connected if one.ordinary and one not in used]:
            raise Remark(f"Nobody is enrolled on {', '.join(unused)}, so it cannot unlock. {remedy}")
        return f"Enrolled on {', '.join(one.name for one in used)}."

    def locker(self) -> str:
        settings = self._settings
        with closing(find_locker(settings.locker, settings.lock_command, settings.unlock_command)) as locker:
            name = "Your lock command" if settings.locker == "command" else locker.name
            if locker.state() is LockState.UNKNOWN:
                raise UserError(f"{name} does not answer. Restart it.")
            if not locker.can_unlock:
                raise Remark(f"BananaLock can lock {name} but not unlock it, so you will need your password.")
            prompts = isinstance(locker, BuiltinLocker) and locker.can_prompt
            if settings.unlock_mode is UnlockMode.CHALLENGE and not prompts:
                raise Remark(
                    f"{name} cannot show random prompts, so only your password unlocks the screen. "
                    "Run `bananalock config set locker builtin`."
                )
        return f"{name} can be locked and unlocked."

    def idleness(self) -> str:
        with closing(find_idleness()) as idleness:
            if idleness.seconds() is None:
                raise Remark(
                    "BananaLock cannot tell when the keyboard or mouse is used on this desktop, "
                    "so the camera turns on at short intervals instead."
                )
        return "BananaLock can tell when the keyboard or mouse is used."

    def tray(self) -> str:
        if not has_tray():
            raise Remark(
                "This desktop has no tray, so BananaLock shows its status window instead. "
                "On GNOME, the AppIndicator extension adds a tray."
            )
        return "This desktop has a tray for the icon."

    def camera(self) -> str:
        self._result = with_camera(self._options, {"command": "check-camera"})
        rate = f"{self._result['fps']:.0f} frames a second"
        if self._result["fps"] < FEWEST_FPS:
            raise UserError(
                f"The camera gives only {rate}, which is too few to see a gesture. "
                "Add light, close busy programs, or try another port or camera."
            )
        return f"The camera gives {rate}."

    def light(self) -> str:
        if self._result is None:
            raise Remark("Not checked, because the camera gave no picture.")
        if self._result["advice"]:
            raise UserError(self._result["advice"])
        return "A face is in view and well lit."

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
