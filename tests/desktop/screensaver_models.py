"""D-Bus models of the screensavers that cannot be run here, following their published source."""

import threading
from contextlib import contextmanager

from jeepney import DBusAddress, new_error, new_method_return, new_signal

from tests.desktop.system import answering


class Model:
    address: DBusAddress

    def __init__(self):
        self.active = self.asks_for_password = False
        self.before_lock = lambda: None
        """Runs as a Lock arrives, to put input just ahead of it."""
        self._mutex = threading.RLock()

    @contextmanager
    def running(self, env):
        with answering(env, self.address.bus_name, self._answer, "SESSION") as self._service:
            yield env

    def go_idle(self):
        self._set_active(True)

    def move_mouse(self):
        if not self.asks_for_password:
            self._set_active(False)

    def type_password(self):
        self._set_active(False)

    def lock(self):
        self.asks_for_password = True
        self._set_active(True)

    def _set_active(self, active):
        with self._mutex:
            if active != self.active:
                self.active = active
                self.asks_for_password &= active
                self._service.send(new_signal(self.address, "ActiveChanged", "b", (active,)))

    def _answer(self, connection, call, method):
        with self._mutex:
            if method == "Lock":
                self.before_lock()
                self.lock()
            elif method == "SetActive":
                self._set_active(*call.body)
            reply = ("b", (self.active,)) if method == "GetActive" else ()
            connection.send(new_method_return(call, *reply))


class Kde(Model):
    """kscreenlocker's ksldapp.cpp and interface.cpp.

    The idle lock is active through its grace period, which a Lock ends. Input during it only asks the greeter
    to exit, and the lock stays active until it has, whatever arrives meanwhile.
    """

    address = DBusAddress("/ScreenSaver", "org.kde.screensaver", "org.freedesktop.ScreenSaver")
    require_password = lock_allowed = True
    _greeter_exiting = False

    def move_mouse(self):
        self._greeter_exiting |= not (self.asks_for_password and self.require_password)

    def let_greeter_exit(self):
        exiting, self._greeter_exiting = self._greeter_exiting, False
        if exiting:
            self._set_active(False)

    def lock(self):
        if self.lock_allowed:
            super().lock()


class Xfce(Model):
    """xfce4-screensaver's gs-monitor.c: with /lock/enabled off it still blanks, and ignores Lock."""

    address = DBusAddress("/org/xfce/ScreenSaver", "org.xfce.ScreenSaver", "org.xfce.ScreenSaver")
    lock_enabled = None
    """None is the default, for which xfconf has no entry."""

    @contextmanager
    def running(self, env):
        with super().running(env), answering(env, "org.xfce.Xfconf", self._answer_for_xfconf, "SESSION"):
            yield env

    def lock(self):
        if self.lock_enabled is not False:
            super().lock()

    def _answer_for_xfconf(self, connection, call, method):
        if (method, *call.body) == (
            "GetProperty",
            "xfce4-screensaver",
            "/lock/enabled",
        ) and self.lock_enabled is not None:
            connection.send(new_method_return(call, "v", (("b", self.lock_enabled),)))
        else:
            connection.send(new_error(call, "org.xfce.Xfconf.Error.PropertyNotFound"))


class Cinnamon(Model):
    """cinnamon-screensaver's manager.py: for a member of nopasswdlogin, Lock only blanks."""

    address = DBusAddress("/org/cinnamon/ScreenSaver", "org.cinnamon.ScreenSaver", "org.cinnamon.ScreenSaver")

    def lock(self):
        self._set_active(True)
