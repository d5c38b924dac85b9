"""Every setting, declared once. The file, the dialog, `config` and the reference page are built from this."""

import difflib
import reprlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, StrEnum, auto
from typing import Annotated, Any, get_type_hints

from bananalock.errors import UserError
from bananalock.settings.kinds import Choice, Command, Folder, Kind, Names, Number, Switch, Text
from bananalock.settings.lockers import LOCKERS


class UnlockMode(StrEnum):
    CHALLENGE = "challenge"
    """An enrolled face follows random prompts, which only the built-in lock screen can show."""
    GESTURE = "gesture"
    """An enrolled face makes its gesture."""
    HANDS_FREE = "hands-free"
    """An enrolled face blinks and moves its lips."""
    OFF = "off"
    """Only the password unlocks."""


class KeyStorage(StrEnum):
    KEYRING = "keyring"
    FILE = "file"


class Weaker(Enum):
    """Which change is less safe. True is higher than false, and a later choice than an earlier."""

    HIGHER = auto()
    LOWER = auto()
    ANY_CHANGE = auto()
    ADDITION = auto()
    NEITHER = auto()


@dataclass(frozen=True)
class Setting:
    kind: Kind
    weaker: Weaker
    label: str
    help: str
    choice_help: Mapping[str, str] = field(default_factory=dict)
    """What a choice means, for those that need saying."""


@dataclass(frozen=True)
class Settings:
    lock_after: Annotated[
        float,
        Setting(
            Number(4, 120, step=1, unit="s"),
            Weaker.HIGHER,
            "Lock after I leave",
            "How long you may be out of the camera's view before the screen locks. The last 3 seconds "
            "show a countdown.",
        ),
    ] = 8.0
    stranger_after: Annotated[
        float,
        Setting(
            Number(1, 10, step=0.5, unit="s"),
            Weaker.HIGHER,
            "Lock when a stranger sits down",
            "How long someone who is clearly not enrolled may sit in your place before the screen locks.",
        ),
    ] = 2.0
    unlock_mode: Annotated[
        UnlockMode,
        Setting(
            Choice((UnlockMode.OFF, UnlockMode.CHALLENGE, UnlockMode.GESTURE, UnlockMode.HANDS_FREE)),
            Weaker.HIGHER,
            "Unlock with",
            "What you do in front of the camera to unlock the screen.",
            {
                UnlockMode.OFF: "Face unlock is off. Only your password unlocks the screen.",
                UnlockMode.CHALLENGE: "You follow prompts that change each time, so a video of your gesture "
                "does not unlock. Only the built-in lock screen can show them.",
                UnlockMode.GESTURE: "You make your gesture, so a photo or an ordinary video of you does not "
                "unlock. The standard gesture: shut your eyes and open them, then open your mouth and close "
                "it.",
                UnlockMode.HANDS_FREE: "You blink and move your lips. A photo of you does not unlock, but a "
                "video can.",
            },
        ),
    ] = UnlockMode.GESTURE
    match_threshold: Annotated[
        float,
        Setting(
            Number(0.18, 0.30, step=0.005),
            Weaker.HIGHER,
            "Face match",
            "How much a face may differ from an enrolled one and still unlock. Lower is stricter: "
            "people who look like you are refused more often, and so are you in unusual light.",
        ),
    ] = 0.24
    blink_sensitivity: Annotated[
        float,
        Setting(
            Number(0.7, 1.3, step=0.05),
            Weaker.HIGHER,
            "Blink sensitivity",
            "How easily your eyes count as shut. Raise it if your blinks are missed, for example "
            "behind glasses.",
        ),
    ] = 1.0
    lip_sensitivity: Annotated[
        float,
        Setting(
            Number(0.7, 1.3, step=0.05),
            Weaker.HIGHER,
            "Lip sensitivity",
            "How easily your mouth counts as moving or open. Raise it if that is missed, for example "
            "under a beard.",
        ),
    ] = 1.0
    always_watch: Annotated[
        bool,
        Setting(
            Switch(),
            Weaker.LOWER,
            "Keep the camera on while I type",
            "BananaLock notices sooner that you have left, but the camera's light stays on and other "
            "programs may be unable to use the camera.",
        ),
    ] = False
    onlooker_notice: Annotated[
        bool,
        Setting(
            Switch(),
            Weaker.LOWER,
            "Tell me about onlookers",
            "Show a notification when someone is behind you. This never locks the screen.",
        ),
    ] = True
    keep_awake: Annotated[
        bool,
        Setting(
            Switch(),
            Weaker.HIGHER,
            "Keep the screen awake",
            "Stop the screen from dimming while you are recognised in front of it.",
        ),
    ] = False
    sounds: Annotated[
        bool,
        Setting(
            Switch(),
            Weaker.NEITHER,
            "Sounds at the lock screen",
            "Play a quiet sound when you are recognised, when you have held a step of your gesture "
            "long enough, when an attempt to unlock is refused and when your password is needed.",
        ),
    ] = True
    battery_only: Annotated[
        bool,
        Setting(
            Switch(),
            Weaker.HIGHER,
            "Guard only on battery",
            "While the computer is plugged in, the screen does not lock when you leave. A computer "
            "without a battery is always guarded.",
        ),
    ] = False
    trusted_networks: Annotated[
        tuple[str, ...],
        Setting(
            Names(),
            Weaker.ADDITION,
            "Do not guard on these networks",
            "While the computer is on one of these networks, the screen does not lock when you leave.",
        ),
    ] = ()
    learn_looks: Annotated[
        bool,
        Setting(
            Switch(),
            Weaker.HIGHER,
            "Learn new looks",
            "If you are nearly recognised and then unlock with your password, remember for a while "
            "how you looked, so that you are recognised next time.",
        ),
    ] = True
    camera: Annotated[
        str,
        Setting(
            Text(),
            Weaker.ANY_CHANGE,
            "Camera",
            "The camera to try first. If it is missing or does not see you, your other cameras are tried.",
        ),
    ] = ""
    locker: Annotated[
        str,
        Setting(
            Choice(LOCKERS),
            Weaker.ANY_CHANGE,
            "Screen locker",
            "The program that locks the screen.",
            {
                "auto": "Your desktop's screen locker. On X11, the built-in lock screen is used if there is "
                "no other.",
                "builtin": "The built-in lock screen, which shows the camera's picture and can show random "
                "prompts.",
                "command": "The program that you enter as the lock command.",
            },
        ),
    ] = "auto"
    lock_command: Annotated[
        tuple[str, ...],
        Setting(
            Command(),
            Weaker.ANY_CHANGE,
            "Lock command",
            "A program of your choice that locks the screen, with its arguments. It runs without a shell.",
        ),
    ] = ()
    unlock_command: Annotated[
        tuple[str, ...],
        Setting(
            Command(),
            Weaker.ANY_CHANGE,
            "Unlock command",
            "The program that undoes the lock command, with its arguments. It runs without a shell.",
        ),
    ] = ()
    key_storage: Annotated[
        KeyStorage,
        Setting(
            Choice((KeyStorage.KEYRING, KeyStorage.FILE)),
            Weaker.HIGHER,
            "Keep the encryption key in",
            "Where the key that encrypts the face data is saved when the first person is enrolled. "
            "Changing this later does not move the key.",
            {
                KeyStorage.KEYRING: "The system keyring, where your desktop keeps passwords. Your login "
                "password protects it.",
                KeyStorage.FILE: "A key file next to the face data. Anyone who copies that folder can read "
                "the face data.",
            },
        ),
    ] = KeyStorage.KEYRING
    models_dir: Annotated[
        str,
        Setting(
            Folder(),
            Weaker.ANY_CHANGE,
            "Models folder",
            "The folder that holds the extra models, with their original file names. It may be "
            "read-only. If this is empty, BananaLock uses your data folder or the Debian package's "
            "folder.",
        ),
    ] = ""


DEFAULTS = Settings()
SETTINGS: Mapping[str, Setting] = {
    key: hint.__metadata__[0] for key, hint in get_type_hints(Settings, include_extras=True).items()
}
PRESETS: Mapping[str, Mapping[str, float]] = {
    "strict": {"match_threshold": 0.22},
    "balanced": {"match_threshold": DEFAULTS.match_threshold},
    "relaxed": {"match_threshold": 0.26},
}


def declared(key: str) -> Setting:
    if key not in SETTINGS:
        hint = _did_you_mean(key, SETTINGS) or f" The settings are {', '.join(SETTINGS)}."
        raise UserError(f"There is no setting {reprlib.repr(key)}.{hint}")
    return SETTINGS[key]


def parse(key: str, text: object) -> Any:
    """The value that `text`, or a value from the settings file, stands for. Raises UserError."""
    kind = declared(key).kind
    try:
        return kind.read(text)
    except ValueError:
        hint = _did_you_mean(str(text), kind.choices) if isinstance(kind, Choice) else ""
        raise UserError(f"{key} must be {kind.allowed}, not {reprlib.repr(text)}.{hint}") from None


def show(settings: Settings, key: str) -> str:
    """One setting's value as text that `parse` takes back."""
    return declared(key).kind.show(getattr(settings, key))


def changed(settings: Settings, changes: Mapping[str, object]) -> Settings:
    """`settings` with `changes`, each of them checked."""
    return replace(settings, **{key: parse(key, value) for key, value in changes.items()})


def differing(old: Settings, new: Settings) -> list[str]:
    return [key for key in SETTINGS if getattr(old, key) != getattr(new, key)]


def weakened(old: Settings, new: Settings) -> list[str]:
    """The keys whose change makes BananaLock less strict."""
    return [key for key in SETTINGS if _is_weaker(SETTINGS[key], getattr(old, key), getattr(new, key))]


def strictest() -> Settings:
    """What to run with while the file cannot be read: it locks soonest, and only the password unlocks."""
    numbers = {key: s.kind.low for key, s in SETTINGS.items() if isinstance(s.kind, Number)}
    return changed(DEFAULTS, {**numbers, "unlock_mode": UnlockMode.OFF, "learn_looks": False})


def _is_weaker(setting: Setting, old: Any, new: Any) -> bool:
    if isinstance(setting.kind, Choice):
        old, new = setting.kind.choices.index(old), setting.kind.choices.index(new)
    if setting.weaker is Weaker.ANY_CHANGE:
        return bool(new != old)
    if setting.weaker is Weaker.ADDITION:
        return not set(new) <= set(old)
    if setting.weaker is Weaker.NEITHER:
        return False
    return bool(new > old if setting.weaker is Weaker.HIGHER else new < old)


def _did_you_mean(word: str, known: Iterable[str]) -> str:
    return "".join(f" Did you mean {near}?" for near in difflib.get_close_matches(word.lower(), known, n=1))
