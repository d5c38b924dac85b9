"""Why something happened. The values are written to the access log and printed by commands."""

from enum import StrEnum


class Reason(StrEnum):
    ABSENT = "absent"
    STRANGER = "stranger"
    UNRECOGNISED = "unrecognised"
    NO_LIFE = "no-life"
    IDLE = "idle"
    SLEEP = "sleep"
    ASKED = "asked"
    OWNER_NOT_SEEN = "owner-not-seen"
    LOCKER_LOST = "locker-lost"

    GESTURE = "gesture"
    CHALLENGE = "challenge"
    HANDS_FREE = "hands-free"
    FACE = "face"
    PASSWORD = "password"
    WRONG_GESTURE = "wrong-gesture"
    MISTIMED = "mistimed"
    UNCERTAIN = "uncertain"
    NOT_ALLOWED = "not-allowed"
    WRONG_CAMERA = "wrong-camera"

    TOO_MANY_ATTEMPTS = "too-many-attempts"
    LOCKED_TOO_LONG = "locked-too-long"
    PASSWORD_DUE = "password-due"
    STARTED_LOCKED = "started-locked"
    UNLOCK_OFF = "unlock-off"
    CANNOT_PROMPT = "cannot-prompt"

    SEEN = "seen"
    INPUT = "input"
    WATCHING = "watching"
    CAMERA_BUSY = "camera-busy"
    NOT_NEEDED = "not-needed"
    TIME_UP = "time-up"
