"""Why something happened. The values are written to the access log and printed by commands."""

from enum import StrEnum


class Reason(StrEnum):
    # For a lock or its countdown
    ABSENT = "absent"
    STRANGER = "stranger"
    UNRECOGNISED = "unrecognised"
    NO_LIFE = "no-life"
    IDLE = "idle"
    INPUT_UNREADABLE = "input-unreadable"
    SLEEP = "sleep"
    SWITCHED = "switched"
    CRASH = "crash"
    ASKED = "asked"
    LOCKER_LOST = "locker-lost"

    # For an unlock, or a request that was granted
    GESTURE = "gesture"
    CHALLENGE = "challenge"
    HANDS_FREE = "hands-free"
    FACE = "face"
    PASSWORD = "password"
    UNKNOWN_CAUSE = "unknown-cause"

    # For a refusal
    WRONG_GESTURE = "wrong-gesture"
    MISTIMED = "mistimed"
    UNCERTAIN = "uncertain"
    FAKE = "fake"
    NOT_ALLOWED = "not-allowed"
    WRONG_CAMERA = "wrong-camera"
    TOO_FEW_FRAMES = "too-few-frames"
    OLD_PICTURE = "old-picture"
    OWNER_NOT_SEEN = "owner-not-seen"
    WRONG_PASSWORD = "wrong-password"
    LOCKED = "locked"
    CANCELLED = "cancelled"

    # For needing the password
    TOO_MANY_ATTEMPTS = "too-many-attempts"
    LOCKED_TOO_LONG = "locked-too-long"
    PASSWORD_DUE = "password-due"
    STARTED_LOCKED = "started-locked"
    MODELS_MISSING = "models-missing"
    UNLOCK_OFF = "unlock-off"
    CANNOT_PROMPT = "cannot-prompt"

    # For a face that did not unlock, besides those
    NO_GESTURE = "no-gesture"

    # For not guarding
    CALL_OR_FILM = "call-or-film"
    ON_MAINS = "on-mains"
    TRUSTED_NETWORK = "trusted-network"

    # For not seeing anyone enrolled
    TOO_DARK = "too-dark"
    NO_FACE = "no-face"
    NO_PICTURE = "no-picture"
    LOGIN_FACE = "login-face"

    # For the camera, and the rest
    SEEN = "seen"
    INPUT = "input"
    WATCHING = "watching"
    CAMERA_BUSY = "camera-busy"
    NOT_NEEDED = "not-needed"
    TIME_UP = "time-up"
    STEP = "step"
