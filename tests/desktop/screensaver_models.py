"""D-Bus models of the screensavers that cannot be run here, following their published source."""

import threading
from contextlib import contextmanager

from jeepney import DBusAddress, HeaderFields, message_bus, new_error, new_method_return, new_signal

from tests import lab
from tests.desktop.system import answering


class Model:
    address: DBusAddress

    def __init__(self):
        self.active = self.asks_for_password = False
        self.calls, self.inhibitors = [], []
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
            self.calls.append(method)
            if method == "Lock":
                self.before_lock()
                self.lock()
            elif method == "SetActive":
                self._set_active(*call.body)
            reply = ("b", (self.active,)) if method == "GetActive" else ()
            if method == "GetInhibitors":
                form = 'Application="{}"; Since="2026-01-01T00:00:00Z"; Reason="Why";'
                reply = "as", (list(map(form.format, self.inhibitors)),)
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


class CinnamonShield(Model):
    """Cinnamon's js/misc/screenSaver.js: the shell is the screensaver, and SetActive cannot end its lock."""

    address = Cinnamon.address

    @contextmanager
    def running(self, env):
        with super().running(env):
            self._service.send(message_bus.RequestName("org.Cinnamon"))
            lab.wait_until(lambda: lab.has_owner(env, "org.Cinnamon"))
            yield env

    def _answer(self, connection, call, method):
        if method == "SetActive" and self.asks_for_password:
            connection.send(new_method_return(call))
        else:
            super()._answer(connection, call, method)


class Plasma:
    """PowerDevil's powerdevilcore.cpp and powerdevilpolicyagent.cpp, and plasmashell's osd.cpp."""

    INTERRUPT_SESSION, CHANGE_SCREEN_SETTINGS = 1, 4

    def __init__(self):
        self.display_on = False
        self.shown = []
        self.inhibitions = {}
        """The kind of each, by application and reason."""

    @contextmanager
    def running(self, env):
        with (
            answering(env, "org.kde.Solid.PowerManagement", self._answer, "SESSION"),
            answering(env, "org.kde.plasmashell", self._answer, "SESSION"),
        ):
            yield env | {"XDG_CURRENT_DESKTOP": "KDE"}

    def _answer(self, connection, call, method):
        path, interface = (call.header.fields[key] for key in (HeaderFields.path, HeaderFields.interface))
        assert path == "/" + interface.replace(".", "/")
        reply = ()
        match interface.removeprefix("org.kde."), method, *call.body:
            case "Solid.PowerManagement", "wakeup":
                self.display_on = True
            case "Solid.PowerManagement.PolicyAgent", "ListInhibitions":
                reply = "a(ss)", (list(self.inhibitions),)
            case "Solid.PowerManagement.PolicyAgent", "HasInhibition", kinds:
                reply = "b", (any(kind & kinds for kind in self.inhibitions.values()),)
            case "osdService", "showText", str(), text:
                self.shown.append(text)
            case _:
                return connection.send(new_error(call, "org.freedesktop.DBus.Error.UnknownMethod"))
        return connection.send(new_method_return(call, *reply))
