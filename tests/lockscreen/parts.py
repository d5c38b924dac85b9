"""A window manager, a window with something to hide, and ways to find the lock screen's processes."""

import os
import signal
from contextlib import closing, contextmanager

from Xlib import X
from Xlib.display import Display

from bananalock.desktop.linux import processes
from tests import lab

SECRET_COLOUR = 0xFF00FF
REFUSAL_COLOUR = 0xFF8577
PHOTO_COLOURS = 10_000


@contextmanager
def openbox(env):
    with lab.running(["openbox"], env), closing(Display(env["DISPLAY"])) as display:
        root, check = display.screen().root, display.intern_atom("_NET_SUPPORTING_WM_CHECK")
        lab.wait_until(lambda: root.get_full_property(check, X.AnyPropertyType), "openbox")
        yield env


def screens():
    """On this display, oldest first: the one that is up, and then its standby."""
    found = processes.find(lambda process: "bananalock.lockscreen" in process.arguments())
    return sorted(found, key=lambda process: process.started_ticks)


def kill_the_screen():
    lab.wait_until(lambda: len(screens()) == 2, "a standby")
    os.kill(pid := screens()[0].pid, signal.SIGKILL)
    lab.wait_until(lambda: pid not in [process.pid for process in screens()], "it to die")


class Bystander:
    """Another program, whose windows are all of one colour."""

    def __init__(self):
        self.display = Display()
        self.root = self.display.screen().root
        self.window = self.open()

    def open(self, *, above=False, unmanaged=False):
        inputs = X.KeyPressMask | X.ButtonPressMask
        window = self.root.create_window(
            20, 20, 900, 700, 0, X.CopyFromParent,
            background_pixel=SECRET_COLOUR, event_mask=inputs, override_redirect=unmanaged,
        )  # fmt: skip
        atom = self.display.intern_atom
        window.set_wm_protocols([atom("WM_DELETE_WINDOW")])
        if above:
            window.change_property(atom("_NET_WM_STATE"), atom("ATOM"), 32, [atom("_NET_WM_STATE_ABOVE")])
        # Asked again each time: openbox sleeps on a request that comes while it is starting.
        lab.wait_until(lambda: window.map() or window.get_attributes().map_state == X.IsViewable, "a window")
        return window

    def pixels(self):
        size = self.root.get_geometry()
        return self.root.get_image(0, 0, size.width, size.height, X.ZPixmap, 0xFFFFFF).data

    def sees(self, colour):
        return colour.to_bytes(4, "little") * 4 in self.pixels()

    def exposed(self):
        return self.sees(SECRET_COLOUR)

    def sees_a_photo(self):
        return len(set(memoryview(self.pixels()).cast("I"))) > PHOTO_COLOURS

    def reached(self):
        """Keys, clicks and requests to close since the last call."""
        self.display.sync()
        events = [self.display.next_event() for _ in range(self.display.pending_events())]
        return [event for event in events if event.type in (X.KeyPress, X.ButtonPress, X.ClientMessage)]

    def keyboard_is_taken(self):
        status = self.root.grab_keyboard(False, X.GrabModeAsync, X.GrabModeAsync, X.CurrentTime)
        self.display.ungrab_keyboard(X.CurrentTime)
        self.display.sync()
        return status == X.AlreadyGrabbed

    def shut_out(self):
        return not self.exposed() and self.keyboard_is_taken()

    def close(self):
        self.display.close()
