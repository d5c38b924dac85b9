"""Every change to the people and the settings: with proof of the owner where it needs it, and logged."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Protocol

from bananalock import clock
from bananalock.auth import counters
from bananalock.auth.enrolment import with_person
from bananalock.auth.learning import without_learned
from bananalock.auth.people import Person, Role, Template
from bananalock.auth.store.file import Store, checked_name
from bananalock.desktop.detect import notify
from bananalock.errors import UserError
from bananalock.home import exclusive, remove
from bananalock.perception.steps import Calibration, Step, checked_gesture
from bananalock.runtime import diagnostics
from bananalock.runtime.access_log import AccessLog, Change, Detail
from bananalock.runtime.camera_names import CameraNames
from bananalock.runtime.options import Options
from bananalock.session.pauses import ENROLMENT_S
from bananalock.settings import file
from bananalock.settings.schema import (
    DEFAULTS,
    KeyStorage,
    Settings,
    changed,
    declared,
    differing,
    show,
    weakened,
)


class App(Protocol):
    """The running app, or what stands in for it."""

    @property
    def running(self) -> bool: ...

    def prove(self, *, enrolling: bool) -> None:
        """With `enrolling`, a face that is not yet enrolled may then sit at the desk for a while."""

    def reload(self) -> None: ...


def new_person(name: str, templates: Sequence[Template], camera: str | None, label: str = "") -> Person:
    named = (replace(template, label=label, added=time.time(), camera=camera) for template in templates)
    return Person(checked_name(name), tuple(named))


class Admin:
    """Each change needs a proof of its own. Every method blocks, and raises UserError or Refused."""

    def __init__(self, options: Options, app: App, key_storage: KeyStorage | None = None) -> None:
        """`key_storage` is for a first enrolment, in place of the setting."""
        self._home = options.home
        self._options = options
        self._app = app
        self._key_storage = key_storage
        self._authorised_until = -math.inf
        self._log = AccessLog(options.home)

    @property
    def store(self) -> Store:
        return Store(
            self._home, self._key_storage or file.load(self._home, self._options.overrides).key_storage
        )

    def authorise(self, *, enrolling: bool = False) -> None:
        """Prove the owner now for the next change, which may take minutes to prepare."""
        self._prove(enrolling=enrolling)
        self._authorised_until = clock.now() + ENROLMENT_S

    def enrol(self, person: Person, settings: Mapping[str, object] | None = None) -> None:
        """Add a person, or templates to the person of that name, and with them any `settings`."""
        store = self.store
        first = not store.exists()
        changed(file.load(self._home), settings or {})
        self._prove()

        def add(people: tuple[Person, ...]) -> tuple[Person, ...]:
            if first and people:
                raise UserError("Someone else has just been enrolled. Try again.")
            return with_person(people, person)

        store.update(add)
        with suppress(UserError):  # without it, the first unlock takes the password
            counters.note_enrolment(self._home, first=first)
        if settings:
            self._store_settings(settings)
        self._done(Change.ENROLL, Detail.FACE_ADDED, person.name, tell=not first)

    def remove(self, name: str) -> None:
        name = self._known(name).name
        self._prove_if_running()
        self.store.update(lambda people: tuple(person for person in people if person.name != name))
        self._done(Change.REMOVE, Detail.PERSON_REMOVED, name, tell=True)

    def rename(self, name: str, new_name: str) -> None:
        new_name = checked_name(new_name)
        if any(person.name == new_name for person in self.store.load()):
            raise UserError(f"{new_name} is already enrolled. Choose another name.")
        self._change(name, lambda person: replace(person, name=new_name), Detail.RENAMED_TO + new_name)

    def set_role(self, name: str, role: Role) -> None:
        self._change(
            name, lambda person: replace(person, role=role), Detail.ROLE + role, lets_in=role is Role.UNLOCK
        )

    def set_gesture(self, name: str, steps: Sequence[str], calibration: Calibration | None = None) -> None:
        gesture: tuple[Step, ...] = checked_gesture(steps)
        self._change(
            name,
            lambda person: replace(person, gesture=gesture, calibration=calibration or person.calibration),
            Detail.GESTURE_CHANGED,
            lets_in=True,
        )

    def delete_look(self, name: str, index: int) -> None:
        def without(person: Person) -> Person:
            if not 0 <= index < len(person.templates):
                raise UserError(
                    f"{person.name} has no look {index + 1}. Choose from 1 to {len(person.templates)}."
                )
            templates = person.templates[:index] + person.templates[index + 1 :]
            if all(template.learned for template in templates):
                raise UserError(
                    f"That is the only enrolled look of {person.name}. Remove the person instead."
                )
            return replace(person, templates=templates)

        self._change(name, without, Detail.LOOK_DELETED)

    def clear_learned(self, name: str) -> None:
        self._change(name, without_learned, Detail.LEARNED_CLEARED)

    def forget_everything(self) -> bool:
        """Faces, key, logs and cameras. False if the key stays in a keyring that is locked or absent."""
        self._prove_if_running()
        key_gone = Store(self._home, DEFAULTS.key_storage).forget()
        with suppress(UserError):  # an app that does not answer must not keep the log alive
            self._app.reload()  # first, so that it has finished logging the proof
        self._log.clear()
        diagnostics.clear(self._home)
        for path in (self._home.counters, self._home.cameras, self._home.camera_offers):
            with exclusive(path):
                remove(path)
        return key_gone

    def configure(self, changes: Mapping[str, object]) -> None:
        old = file.load(self._home)
        if weakened(old, changed(old, changes)):
            self._prove()
        self._store_settings(changes)

    def reset(self, key: str) -> None:
        declared(key)
        old = file.load(self._home)
        new = replace(old, **{key: getattr(DEFAULTS, key)})
        if weakened(old, new):
            self._prove()
        file.restore_defaults(self._home, [key])
        self._settings_changed(old, new)

    def restore_defaults(self) -> None:
        if weaker := weakened(file.load(self._home), DEFAULTS):
            self._prove()
        file.restore_defaults(self._home)
        self._done(Change.SETTINGS, Detail.DEFAULTS_RESTORED, None, tell=bool(weaker))

    def _prove(self, *, enrolling: bool = False) -> None:
        """Nothing needs proof until someone is enrolled."""
        if self._home.faces.exists() and (enrolling or clock.now() >= self._authorised_until):
            self._app.prove(enrolling=enrolling)

    def _prove_if_running(self) -> None:
        """For a change that lets nobody in. With no app running, it is only editing one's own file."""
        if self._app.running:
            self._prove()

    def _store_settings(self, changes: Mapping[str, object]) -> None:
        old = file.load(self._home)
        new = changed(old, changes)
        file.save(self._home, changes)
        self._settings_changed(old, new)

    def _settings_changed(self, old: Settings, new: Settings) -> None:
        if told := ", ".join(f"{key} = {show(new, key)}" for key in differing(old, new)):
            self._done(
                Change.SETTINGS, told, None, tell=bool(weakened(old, new)) and self._home.faces.exists()
            )

    def _known(self, name: str) -> Person:
        people = self.store.load()
        for person in people:
            if person.name == checked_name(name):
                return person
        known = (
            f"Enrolled: {', '.join(person.name for person in people)}."
            if people
            else "Nobody has been enrolled yet."
        )
        raise UserError(f"{name} is not enrolled. {known}")

    def _change(
        self, name: str, change: Callable[[Person], Person], what: str, *, lets_in: bool = False
    ) -> None:
        person = self._known(name)
        name = person.name
        change(person)  # a change that cannot be made fails before any proof
        if lets_in:
            self._prove()
        else:
            self._prove_if_running()
        self.store.update(lambda people: tuple(change(p) if p.name == name else p for p in people))
        self._done(Change.PERSON, what, name, tell=lets_in)

    def _done(self, event: Change, what: str, person: str | None, *, tell: bool) -> None:
        self._authorised_until = -math.inf
        with suppress(UserError):  # the change is made, and reporting failure would say otherwise
            self._log.add(event, what, person)
        self._app.reload()
        if tell:
            what = CameraNames(self._home).in_text(what)
            notify("A change was made to BananaLock", f"{person}: {what}" if person else what)
