"""What is shown for each of the guard's states and decisions."""

import threading
from concurrent.futures import Future
from dataclasses import replace

from PySide6.QtCore import QAbstractAnimation, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu, QPushButton

from bananalock import clock
from bananalock.auth.store.file import Store
from bananalock.perception.steps import Step
from bananalock.reasons import Reason
from bananalock.runtime.access_log import Change, Detail, Entry
from bananalock.runtime.records import UNLOGGED
from bananalock.session.events import Act, Ask, AwayReport, Decision
from bananalock.session.status import State, Status
from bananalock.settings.schema import KeyStorage
from bananalock.ui.common import icons, return_words, status_words
from bananalock.ui.log import words as log_words
from tests import lab
from tests.footage_fixtures import owner_person
from tests.ui.parts import announce, click, opened, until, words


def toast_words(app):
    return words(app.notices.toast) if app.notices.toast else ""


def offered(app):
    return [action.text() for action in app.tray.menu.actions() if action.isVisible() and action.text()]


def test_every_state_reason_and_event_has_words_of_its_own_and_every_state_an_icon(qt):
    assert len({status_words.headline(state) for state in State}) == len(State)
    assert len({status_words.sentence(Status(state)) for state in State}) == len(State)
    assert len({status_words.why(reason) for reason in Reason}) == len(Reason)
    assert all(log_words.event_words(act) != act for act in {*Act, *Change} - UNLOGGED)
    for detail in set(Detail) - {Detail.ROLE}:
        assert log_words.reason_words(Entry(0, Change.PERSON, detail, None), {}) != detail
    pictures = [icons.tray_icon(state).pixmap(22).toImage() for state in State]
    assert len({bytes(picture.constBits()) for picture in pictures}) == len(State)


def test_pausing_and_resuming_from_the_menu(start, enrolled_home, owner_video):
    app = start(enrolled_home, owner_video)  # with no desktop it starts paused
    assert offered(app)[:4] == ["Paused", "Lock now", "Lock until password", "Resume"]
    app.actions.pauses[0].setVisible(True)
    app.actions.pauses[0].trigger()
    until(lambda: app.link.status.until)
    assert 800 < app.link.status.until - clock.now() <= 900 and "not guarding until" in app.tray.toolTip()
    app.actions.resume.trigger()
    until(lambda: "Pause" in offered(app) and "Resume" not in offered(app))


def test_quit_with_no_face_asks_for_the_password_and_locks_nothing(start, enrolled_home, monkeypatch):
    monkeypatch.setattr("bananalock.desktop.linux.password.is_right", lambda typed: typed == "ripe")
    app, quits = start(enrolled_home), []
    app.quit_granted.connect(lambda: quits.append(True))
    app.actions.quit.trigger()
    prompt = app.actions.prompt
    until(lambda: prompt.isVisible() and "did not see" in prompt.problem.text())
    assert "to quit" in words(prompt) and "Look at the camera" not in words(prompt)
    QTest.keyClicks(prompt.password, "green")
    prompt.use_password.setFocus()
    click(prompt.use_password)
    until(lambda: "not the password" in prompt.problem.text())
    assert prompt.focusWidget() is prompt.password
    assert not quits and app.link.status.state is State.PAUSED
    QTest.keyClicks(prompt.password, "ripe\r")
    until(lambda: quits and not app.actions.prompt)


def test_cancelling_while_the_password_is_checked_grants_nothing(start, enrolled_home, monkeypatch):
    checking, cancelled = Future(), threading.Event()

    def slow_pam(typed):
        checking.set_result(threading.current_thread())
        return cancelled.wait(lab.PATIENCE_S)

    monkeypatch.setattr("bananalock.desktop.linux.password.is_right", slow_pam)
    app, heard = start(enrolled_home), []
    app.link.service.subscribe(heard.append)
    app.actions.quit.trigger()
    until(app.actions.prompt.isVisible)
    QTest.keyClicks(app.actions.prompt.password, "ripe\r")
    thread = checking.result(lab.PATIENCE_S)
    app.actions.close_prompt()
    cancelled.set()
    thread.join()
    app.link.service.settle()
    assert Act.QUIT not in [update.act for update in heard if isinstance(update, Decision)]


def test_a_crash_whose_lock_fails_is_told_once_and_not_as_a_lock(start, enrolled_home, monkeypatch):
    app, told = start(enrolled_home), []
    lock, failed = Decision(Act.LOCK, Reason.CRASH), Status(State.LOCK_FAILED, Reason.CRASH)
    announce(app, Status(State.GUARDING))
    monkeypatch.setattr(app.notices, "tell", lambda title, body: told.append(f"{title}. {body}"))
    announce(app, Status(State.LOCKING, Reason.CRASH), lock, failed, lock, lock, Status(State.GUARDING))
    (crash,) = (notice for notice in told if "unexpectedly" in notice)
    assert "locked" not in crash


def test_with_no_tray_the_countdown_that_input_cannot_end_opens_the_window(start, enrolled_home):
    app = start(enrolled_home)
    app.window.close()
    announce(app, Status(State.COUNTDOWN, Reason.IDLE, clock.now() + 30))
    assert not app.window
    announce(app, Status(State.COUNTDOWN, Reason.INPUT_UNREADABLE, clock.now() + 30))
    assert "I am still here" in [b.text() for b in app.window.findChildren(QPushButton) if b.isVisible()]


def test_only_the_guard_ends_the_countdown(start, enrolled_home):
    app = start(enrolled_home)
    announce(app, Status(State.COUNTDOWN, Reason.ABSENT, clock.now() + 3))
    countdown = app.countdown
    QTest.keyClick(countdown, Qt.Key.Key_Escape)
    QTest.mouseClick(countdown, Qt.MouseButton.LeftButton)
    until(lambda: countdown.dial.left_s < 2.9)
    assert countdown.isVisible()
    announce(app, Status(State.LOCKING, Reason.ABSENT))
    assert not countdown.isVisible() and not app.countdown


def test_no_window_is_kept_and_no_timer_runs_when_idle(start, enrolled_home, qt):
    earlier = set(qt.topLevelWidgets())
    app = start(enrolled_home)
    announce(app, Status(State.COUNTDOWN, Reason.ABSENT, clock.now() + 3), Status(State.GUARDING))
    for name in ("people", "log", "settings", "wizard"):
        opened(app, name).close()
    app.window.close()
    until(lambda: all(isinstance(each, QMenu) for each in set(qt.topLevelWidgets()) - earlier))
    for owner in (qt, app, *qt.topLevelWidgets()):
        assert not any(timer.isActive() for timer in owner.findChildren(QTimer))
        assert all(a.state() is a.State.Stopped for a in owner.findChildren(QAbstractAnimation))


def test_a_fault_opens_the_window_once_however_often_it_returns(start, enrolled_home):
    app = start(enrolled_home)
    broken, fine = Status(State.BLIND, problem="The camera is gone."), Status(State.GUARDING)
    failed = Status(State.LOCK_FAILED, Reason.ABSENT, problem="The locker is gone.")
    for status, shown in (
        (broken, True),
        (fine, False),
        (broken, False),
        (failed, True),
        (Status(State.LOCKING), False),
        (failed, False),
    ):
        if app.window:
            app.window.close()
        announce(app, status)
        assert bool(app.window and app.window.isVisible()) is shown
        assert not shown or status.problem in words(app.window)


def test_onlookers_are_told_at_once_and_the_report_on_return_stays_until_dismissed(start, enrolled_home):
    app = start(enrolled_home)
    refusal = Decision(Act.REFUSE, Reason.STRANGER)
    announce(app, Status(State.GUARDING), Decision(Act.ONLOOKER, Reason.SEEN))
    until(lambda: "behind you" in toast_words(app))
    announce(app, Status(State.LOCKED), refusal, refusal, Status(State.PASSWORD_NEEDED))
    assert not toast_words(app)
    announce(app, Status(State.BLIND))
    assert not app.window.away.isVisible()
    announce(app, Decision(Act.REPORT, Reason.SEEN, report=AwayReport(visitors=1, wrong_passwords=3)))
    until(lambda: "While you were away" in toast_words(app))
    app.window.close()
    app.windows.show_main()
    for window in (app.notices.toast, app.window):
        assert "not recognised sat at your desk. 3 wrong passwords were typed." in words(window)
    click(app.window.away.dismiss)
    assert "wrong passwords" not in words(app.window) and app.window.focusWidget() is app.window


def test_after_the_password_the_owner_hears_why_and_is_not_called_a_stranger(start, enrolled_home):
    app = start(enrolled_home)
    announce(app, Status(State.LOCKED), Decision(Act.WHY_PASSWORD, Reason.STRANGER))
    assert not toast_words(app)
    announce(app, Status(State.BLIND))
    until(lambda: "You were not recognised" in toast_words(app))
    assert "You were not recognised" in words(app.window)
    announce(app, Status(State.LOCKED))
    assert not app.window.why_password.isVisible()
    entry = Entry(0, Act.WHY_PASSWORD, Reason.STRANGER, None)
    assert log_words.reason_words(entry, {}) == "You were not recognised"


def test_only_the_standard_gesture_is_spelled_out(qt):
    private = replace(owner_person(), gesture=(Step.TURN_LEFT, Step.EYES_SHUT))
    assert "shut your eyes" in return_words.why_password(Reason.NO_GESTURE, [owner_person()])
    for reason in Reason:
        assert "eyes" not in return_words.why_password(reason, [owner_person(), private])


def test_during_a_film_the_countdown_is_small_and_in_a_corner(start, enrolled_home):
    app = start(enrolled_home)
    counting = Status(State.COUNTDOWN, Reason.ABSENT, clock.now() + 3)
    announce(app, counting)
    large = app.countdown
    announce(app, replace(counting, discreet=True))
    small = app.countdown
    assert small.isVisible() and not large.isVisible()
    assert small.width() * small.height() < large.width() * large.height() / 3
    assert (small.geometry().topRight() - small.screen().geometry().topRight()).manhattanLength() < 40
    assert small.windowFlags() & Qt.WindowType.WindowDoesNotAcceptFocus


def test_a_setting_that_stops_guarding_is_named_and_offers_no_resume(start, enrolled_home):
    app = start(enrolled_home)
    for reason, label in ((Reason.ON_MAINS, "only on battery"), (Reason.TRUSTED_NETWORK, "these networks")):
        announce(app, Status(State.PAUSED, reason))
        assert label in app.tray.toolTip() and not {"Paused", "Pause", "Resume"} & set(offered(app))
    announce(app, Status(State.PAUSED, Reason.CALL_OR_FILM))
    assert "until this call or film ends" in app.tray.toolTip() and "Resume" in offered(app)


def test_the_pause_for_a_call_is_asked_for_as_such(start, enrolled_home, monkeypatch):
    app, asked = start(enrolled_home), []
    monkeypatch.setattr(app.link.service, "ask", asked.append)
    announce(app, Status(State.GUARDING))
    next(action for action in app.actions.pauses if "call or film" in action.text()).trigger()
    (request,) = until(lambda: asked)
    assert (request.ask, request.for_call, request.seconds) == (Ask.PAUSE, True, None)


def test_a_pause_that_locked_instead_is_explained_after_the_unlock(start, enrolled_home):
    app = start(enrolled_home)
    app.window.close()
    announce(app, Status(State.LOCKED, Reason.OWNER_NOT_SEEN))
    app.actions.refused.emit("The owner was not seen.")
    app.windows.show_main()
    assert not app.window
    announce(app, Status(State.GUARDING))
    until(lambda: "The owner was not seen." in toast_words(app))


def test_a_locked_keyring_at_start_is_shown_with_the_way_to_open_it(gnome_keyring, start, home):
    Store(home, KeyStorage.KEYRING).update(lambda _: (owner_person(),))
    lab.lock_keyring(gnome_keyring)
    app = start(home)
    assert "Not guarding" in words(app.window) and "Unlock the keyring…" in offered(app)
    assert not app.windows.open
    people = opened(app, "people")
    assert "locked" in people.problem.text() and "Nobody is enrolled" not in words(people)
