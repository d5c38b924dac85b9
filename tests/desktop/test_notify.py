"""A real notification server."""

import pytest
from jeepney import DBusAddress

from bananalock.desktop.linux.notify import NOTIFICATIONS, SERVICE, notify
from tests import lab

DUNST = DBusAddress(NOTIFICATIONS.object_path, SERVICE, "org.dunstproject.cmd0")


def test_a_bus_with_no_server_shows_nothing(session_bus):
    assert not notify("Title", "Body")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("markup", "sent"), [("full", "&lt;b&gt;Zoë&lt;/b&gt; &amp; ?"), ("no", "<b>Zoë</b> & ?")]
)
def test_a_name_with_markup_stays_text(xvfb, session_bus, tmp_path, markup, sent):
    config = tmp_path / "dunstrc"
    config.write_text(f"[global]\nmarkup = {markup}\n")
    with lab.service(["dunst", "-config", config], xvfb, SERVICE):
        assert notify("<i>Welcome</i>", "<b>Zoë</b> & \0\udcff")

        def history():
            lab.call(xvfb, DUNST, "NotificationCloseAll")
            return lab.call(xvfb, DUNST, "NotificationListHistory")[0]

        (shown,) = lab.wait_until(history)
    assert (shown["summary"][1], shown["body"][1]) == ("<i>Welcome</i>", sent)
