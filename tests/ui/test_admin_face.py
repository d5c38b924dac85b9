"""The settings' switch for sudo and polkit. A script stands in for pkexec; tests/system has the real one."""

import os

import pytest

from bananalock.system import paths, polkit
from bananalock.ui.common.widgets import Banner
from bananalock.ui.settings.admin_face import AdminFace
from tests.ui.parts import child_dialog, click, until


@pytest.fixture
def switch(qt, qtbot, tmp_path, monkeypatch):
    for name in ("HELPER", "STATE", "PAM_STACK"):
        monkeypatch.setattr(paths, name, tmp_path / name)
    monkeypatch.setattr(polkit, "PKEXEC", tmp_path / "pkexec")
    polkit.PKEXEC.write_text(f"""#!/bin/sh
        read password
        [ "$password" = right ] || {{ echo 'bananalock: That is not the password.' >&2; exit 1; }}
        mkdir -p {paths.STATE}/{os.getuid()}
        echo {paths.HELPER} "$@" > {paths.PAM_STACK}
    """)
    polkit.PKEXEC.chmod(0o755)

    def switch():
        qtbot.addWidget(problem := Banner())
        qtbot.addWidget(widget := AdminFace(problem, lambda: "usb:1@2"))
        widget.show()
        return widget, problem

    return switch


def test_without_the_package_it_says_what_is_needed(switch):
    widget, _ = switch()
    assert "Debian package" in widget.state.text() and not widget.enrol.isEnabled()


def test_turning_it_on_takes_the_password(switch):
    paths.HELPER.touch()
    widget, problem = switch()
    for password, state, complaint in (("wrong", "Off.", "That is not the password."), ("right", "On.", "")):
        click(widget.enrol)
        question = child_dialog(widget)
        question.body.setText(password)
        click(question.yes)
        until(widget.enrol.isEnabled)
        assert widget.state.text().startswith(state) and problem.text() == complaint
    assert paths.PAM_STACK.read_text().endswith("system enroll --camera=usb:1@2\n")
    assert widget.remove.isEnabled()
