"""Which of several cameras to watch with."""

from collections.abc import Iterable, Mapping

from bananalock.auth.people import Person
from bananalock.camera.device import Device, device_with_id, same_camera
from bananalock.perception.measurements import MatchLevel, Observation, SeatState, Sighting
from bananalock.session.events import CameraOpened
from bananalock.session.opening_times import SHORTEST_OPENING_S, OpeningTimes

# Time spent watching without finding the user, before the next camera is tried.
EMPTY_S = 1.2
"""Less than a presence check takes to start the countdown."""
SOMEBODY_S = 3.0
LOCKED_HOME_S = 3.0
"""At a locked desk the search goes round and round, and rests this long on the camera that last saw them."""
SEARCH_AGAIN_S = 15.0
"""At an open desk each camera is tried once, and again after this long with a head in the seat."""
RETRY_FAILED_S = 60.0


class CameraChoice:
    def __init__(self, opening_times: Mapping[str, float]) -> None:
        self.opening_times = OpeningTimes(opening_times)
        self.pinned = False
        """Someone else chooses, with `--camera` or for a preview."""
        self.searches = True
        """Whether a camera that works may be left for another."""
        self.request = ""
        """What `find_device` takes. It changes only with the camera, since a change reopens that."""
        self._wanted = self._preferred = ""
        self._connected: tuple[Device, ...] = ()
        self._just_plugged: set[Device] = set()
        self._enrolled: list[str] = []
        self._cameras_of: dict[str, tuple[str, ...]] = {}
        self._home: str | None = None
        """The one that last saw the user."""
        self._home_dark = self._home_occupied = self._has_picture = False
        self._opened: dict[str, Device] = {}
        self._failed: set[str] = set()
        self._tried: set[str] = set()
        self._unseen_s = self._failed_s = 0.0
        self._patience_s = EMPTY_S

    @property
    def device(self) -> Device | None:
        return self._device(self._wanted)

    @property
    def new_camera(self) -> Device | None:
        """One that could be added. Someone enrolled from files is tied to a camera without that."""
        new = self._unenrolled() if self._enrolled else []
        return next((device for device in new if device in self._just_plugged), new[0]) if new else None

    @property
    def none_enrolled(self) -> bool:
        """No face could prove anything on the cameras that are connected."""
        tied = all(self._cameras_of.values())
        return tied and bool(self._connected) and not any(map(self._device, self._enrolled))

    @property
    def opening_s(self) -> float:
        """A camera that has given no picture after this long counts as covered."""
        device = None if self.pinned else self.device
        allowances = map(self.opening_times.allowance_s, [device] if device else self._connected)
        return max(allowances, default=SHORTEST_OPENING_S)

    def configure(self, preferred: str, people: Iterable[Person]) -> None:
        cameras_of = {person.name: person.cameras for person in people}
        if preferred != self._preferred:
            self._preferred, self._home = preferred, None
        if cameras_of != self._cameras_of:
            self._cameras_of = cameras_of
            self._enrolled = list(dict.fromkeys(one for cameras in cameras_of.values() for one in cameras))

    def plugged(self, devices: tuple[Device, ...]) -> None:
        self._just_plugged = set(devices) - set(self._connected) or self._just_plugged
        self._connected, self._opened, self._failed = devices, {}, set()

    def opened(self, event: CameraOpened) -> None:
        if not event.shared:
            self.opening_times.note(event.camera, event.took_s)
        if not self.pinned:
            self._opened[self._wanted] = event.camera

    def expects(self, camera: Device) -> bool:
        """False for a picture that was on its way when the camera was changed."""
        return self.pinned or self.device in (None, camera)

    def passes_over_broken(self) -> bool:
        """Whether there is another to try."""
        if not self.pinned:
            self._failed.add(self._wanted)
        return not (self.pinned or self._failed.issuperset(self._candidates()))

    def passes_over_busy(self, *, locked: bool) -> bool:
        """A program that has another camera is the user's call only if they may still be at the desk."""
        working = self._working()
        if self.pinned or len(working) == 1:
            return False
        if not locked and (self._wanted == working[0] or self._home_dark or self._home_occupied):
            self._home = self._wanted
            return False
        self._failed.add(self._wanted)
        return True

    def watched(self, seconds: float) -> None:
        self._unseen_s += seconds
        self._failed_s = self._failed_s + seconds if self._failed else 0.0

    def see(self, seen: Observation, *, locked: bool, proving: bool) -> None:
        """To unlock or to prove, it is no use seeing someone who has no look on this camera."""
        if self.pinned:
            return
        faces = [face for face in seen.faces if face.at_desk and not seen.frozen]
        occupied, self._has_picture = seen.seat is SeatState.OCCUPIED, True
        self._failed.discard(self._wanted)
        if any(face.is_user and (self._has_look(face) or not (locked or proving)) for face in faces):
            self._home, self._tried, self._unseen_s = self._wanted, set(), 0.0
        elif not locked and any(face.match.level is MatchLevel.STRANGER for face in faces):
            self._unseen_s = 0.0  # looking elsewhere would delay the lock
        elif occupied and self._unseen_s >= SEARCH_AGAIN_S:
            self._tried.clear()
        if self._wanted == self._working()[0]:
            self._home_dark, self._home_occupied = seen.dark and not faces, occupied
        self._patience_s = SOMEBODY_S if faces or occupied else EMPTY_S

    def restart(self) -> None:
        """The camera is about to be turned on."""
        self._tried, self._failed = set(), set()
        self._wanted = self._working()[0]
        self._begin()

    def update(self, *, locked: bool) -> bool:
        """Returns whether another camera is now opened."""
        if self._failed_s >= RETRY_FAILED_S:
            self._failed.clear()
        earlier, working = self._wanted, self._working()
        if earlier not in working:
            self._wanted = working[0]
        elif self.searches and not self.pinned and self._unseen_s >= self._waits_s(working[0], locked):
            self._search(working, locked)
        if self._wanted == earlier or (self.device and self.device == self._device(self.request)):
            return False
        self._begin()
        return not self.pinned

    def _begin(self) -> None:
        self.request, self._unseen_s, self._patience_s, self._has_picture = self._wanted, 0.0, EMPTY_S, False

    def _search(self, working: list[str], locked: bool) -> None:
        earlier, device, home = self._wanted, self.device, working[0]
        self._tried.add(earlier)
        # A stranger could sit down unseen while a slow camera opens.
        quick = [camera for camera in working if not (self._is_slow(camera) or self._is_slow(home))]
        others = working if locked or self._home_dark else quick
        self._wanted = next((camera for camera in others if camera not in self._tried), home)
        if locked and self._tried.issuperset(working):
            self._tried.clear()
        if device and self._wanted != earlier and not self._has_picture:
            self.opening_times.note_given_up(device)

    def _is_slow(self, camera: str) -> bool:
        return (device := self._device(camera)) is not None and self.opening_times.is_slow(device)

    def _has_look(self, face: Sighting) -> bool:
        device, cameras = self.device, self._cameras_of.get(face.match.person or "", ())
        return device is None or not cameras or any(same_camera(stored, device) for stored in cameras)

    def _waits_s(self, home: str, locked: bool) -> float:
        if not (locked and self._wanted == home):
            return self._patience_s
        reopening_s = self.opening_times.of(device) if (device := self.device) else None
        return max(self._patience_s, LOCKED_HOME_S * max(1.0, reopening_s or 0.0))

    def _working(self) -> list[str]:
        candidates = self._candidates()
        return [camera for camera in candidates if camera not in self._failed] or candidates[:1]

    def _candidates(self) -> list[str]:
        """Best first. A camera that nobody has a look on is used only if no other works."""
        enrolled = [device.id for stored in self._enrolled if (device := self._device(stored))]
        preferred = self._device(self._preferred) if self._preferred else None
        usual = list(dict.fromkeys(filter(None, [preferred.id if preferred else self._preferred, *enrolled])))
        if self._failed.issuperset(usual):
            usual += [device.id for device in self._unenrolled() if device.id not in usual]
        usual.sort(key=lambda camera: camera != self._home)
        return usual or self._enrolled[:1] or [""]

    def _unenrolled(self) -> list[Device]:
        real = (one for one in self._connected if one.ordinary)
        return [device for device in real if not any(same_camera(known, device) for known in self._enrolled)]

    def _device(self, wanted: str) -> Device | None:
        """A setting may also name a camera by its node or number, which only opening it resolves."""
        found = device_with_id(wanted, self._connected) if wanted else next(iter(self._connected), None)
        return found or self._opened.get(wanted)
