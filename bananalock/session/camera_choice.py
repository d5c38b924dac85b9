"""Which of several cameras to watch with, and how long each may take to open."""

from collections.abc import Iterable, Mapping

from bananalock.auth.people import Person
from bananalock.camera.device import VIRTUAL, Device, hardware_of, same_camera
from bananalock.perception.measurements import MatchLevel, Observation, SeatState, Sighting
from bananalock.session.events import CameraOpened

SHORTEST_OPENING_S = 4.0
LONGEST_OPENING_S = 25.0
OPENING_MARGIN = 1.5
OPENING_MEMORY = 0.9
"""A slow opening is remembered, less by this factor at each quicker one."""

# Time spent watching without finding the user, before the next camera is tried.
EMPTY_S = 1.2
"""Less than a presence check takes to start the countdown."""
SOMEBODY_S = 3.0
LOCKED_HOME_S = 3.0
"""At a locked desk the search goes round and round, and rests this long on the camera that last saw them."""


class CameraChoice:
    def __init__(self, opening_times: Mapping[str, float]) -> None:
        self.opening_times = dict(opening_times)
        """By `hardware_of` each camera's id."""
        self.pinned = False
        """Someone else chooses, with `--camera` or for a preview."""
        self.searches = True
        """Whether a camera that works may be left for another."""
        self.request = ""
        """What `find_device` takes. It changes only with the camera, since a change reopens that."""
        self._wanted = ""
        self.connected: tuple[Device, ...] = ()
        self._just_plugged: set[Device] = set()
        self._preferred = ""
        self._enrolled: list[str] = []
        self._cameras_of: dict[str, tuple[str, ...]] = {}
        self._home: str | None = None
        """The one that last saw the user."""
        self._opened: dict[str, Device] = {}
        self._failed: set[str] = set()
        self._dark: set[str] = set()
        self._tried: set[str] = set()
        self._unseen_s = 0.0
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
        return tied and bool(self.connected) and not any(map(self._device, self._enrolled))

    @property
    def opening_s(self) -> float:
        """A camera that has given no picture after this long counts as covered."""
        device = None if self.pinned else self.device
        return max(map(self._allowance_s, [device] if device else self.connected), default=SHORTEST_OPENING_S)

    def configure(self, preferred: str, people: Iterable[Person]) -> None:
        self._cameras_of = {person.name: person.cameras for person in people}
        enrolled = list(dict.fromkeys(camera for cameras in self._cameras_of.values() for camera in cameras))
        if (preferred, enrolled) != (self._preferred, self._enrolled):
            if preferred != self._preferred:
                self._home = None
            self._preferred, self._enrolled = preferred, enrolled
            self._failed.clear()

    def plugged(self, devices: tuple[Device, ...]) -> None:
        self._just_plugged = set(devices) - set(self.connected) or self._just_plugged
        self.connected, self._opened = devices, {}
        self._failed, self._dark, self._tried = set(), set(), set()

    def opened(self, event: CameraOpened) -> None:
        key = hardware_of(event.camera.id)
        if not event.shared:
            self.opening_times[key] = max(event.took_s, OPENING_MEMORY * self.opening_times.get(key, 0.0))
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
        """Another program's hold on a camera that the user was not at must not pass for their call."""
        working = self._working()
        if passed := not self.pinned and len(working) > 1 and (locked or self._wanted != working[0]):
            self._failed.add(self._wanted)
        return passed

    def watched(self, seconds: float) -> None:
        self._unseen_s += seconds

    def see(self, seen: Observation, *, locked: bool, proving: bool) -> None:
        """To unlock or to prove, it is no use seeing someone who has no look on this camera."""
        if self.pinned:
            return
        faces = [face for face in seen.faces if face.at_desk and not seen.frozen]
        self._failed.discard(self._wanted)
        (self._dark.add if seen.dark and not faces else self._dark.discard)(self._wanted)
        if any(face.is_user and (self._has_look(face) or not (locked or proving)) for face in faces):
            self._home, self._tried, self._unseen_s = self._wanted, set(), 0.0
        elif not locked and any(face.match.level is MatchLevel.STRANGER for face in faces):
            self._unseen_s = 0.0  # looking elsewhere would delay the lock
        self._patience_s = SOMEBODY_S if faces or seen.seat is SeatState.OCCUPIED else EMPTY_S

    def restart(self) -> None:
        """The camera is about to be turned on."""
        self._tried, self._failed, self._unseen_s, self._patience_s = set(), set(), 0.0, EMPTY_S
        self.request = self._wanted = self._working()[0]

    def update(self, *, locked: bool) -> bool:
        """Returns whether another camera is now opened. An open desk tries each once for each absence."""
        earlier, working = self._wanted, self._working()
        if earlier not in working:
            self._wanted = working[0]
        elif self.searches and not self.pinned and self._unseen_s >= self._waits_s(working[0], locked):
            self._tried.add(earlier)
            self._wanted = next((camera for camera in working if camera not in self._tried), working[0])
            if locked and self._tried.issuperset(working):
                self._tried, self._failed, self._unseen_s = set(), set(), 0.0
        if self._wanted == earlier:
            return False
        if self.device and self.device == self._device(self.request):
            return False
        self.request, self._unseen_s, self._patience_s = self._wanted, 0.0, EMPTY_S
        return not self.pinned

    def _has_look(self, face: Sighting) -> bool:
        device, cameras = self.device, self._cameras_of.get(face.match.person or "", ())
        return device is None or not cameras or any(same_camera(stored, device) for stored in cameras)

    def _working(self) -> list[str]:
        candidates = self._candidates()
        return [camera for camera in candidates if camera not in self._failed] or candidates[:1]

    def _waits_s(self, home: str, locked: bool) -> float:
        if not (locked and self._wanted == home):
            return self._patience_s
        reopening_s = self.opening_times.get(hardware_of(self.device.id), 0.0) if self.device else 0.0
        return max(self._patience_s, LOCKED_HOME_S * max(1.0, reopening_s))

    def _candidates(self) -> list[str]:
        """Best first. A camera that nobody has a look on is used only if no other can show anything."""
        enrolled = [device.id for stored in self._enrolled if (device := self._device(stored))]
        preferred = (
            device.id if self._preferred and (device := self._device(self._preferred)) else self._preferred
        )
        usual = list(dict.fromkeys(filter(None, [preferred, *enrolled])))
        if all(camera in self._failed | self._dark for camera in usual):
            usual += [device.id for device in self._unenrolled() if device.id not in usual]
        usual.sort(key=lambda camera: camera != self._home)
        return usual or self._enrolled[:1] or [""]

    def _unenrolled(self) -> list[Device]:
        real = (device for device in self.connected if not (device.infrared or device.id.startswith(VIRTUAL)))
        return [device for device in real if not any(same_camera(known, device) for known in self._enrolled)]

    def _device(self, wanted: str) -> Device | None:
        """A setting may also name a camera by its node or number, which only opening it resolves."""
        same = [device for device in self.connected if not wanted or same_camera(wanted, device)]
        return next((device for device in same if device.id == wanted), None) or next(
            iter(same), self._opened.get(wanted)
        )

    def _allowance_s(self, device: Device) -> float:
        took_s = self.opening_times.get(hardware_of(device.id), LONGEST_OPENING_S)
        return min(max(OPENING_MARGIN * took_s, SHORTEST_OPENING_S), LONGEST_OPENING_S)
