"""Installing, upgrading, removing and purging, in the private root."""

import json
import re

import pytest

from tests.system.terminal import Terminal

pytestmark = pytest.mark.system

INSTALL = "apt-get -qq install /root/package.deb"
PAM_AS_BEFORE = "diff -r /root/pam-before /etc/pam.d"
WORST_EXPOSURE = 2.5


def status(terminal):
    return json.loads(re.search("{.*}", terminal.run("bananalock system status --json").text)[0])


def plain_sudo_works(terminal):
    result = terminal.run("sudo id")
    return result.by_password and "BananaLock" not in result.text


def test_upgrade_remove_install_and_purge(root, alice, sitter, with_face):
    stack = root.run("cat /etc/pam.d/common-auth")
    root.run("dpkg -i /root/package.deb")  # dpkg runs the same steps as for a newer version
    assert root.run("cat /etc/pam.d/common-auth") == stack
    assert with_face(alice).by_face

    root.run("apt-get -qq remove bananalock")
    root.run(f"{PAM_AS_BEFORE}; test ! -e /usr/lib/bananalock; test ! -e /run/bananalock/socket")
    root.run("ls /var/lib/bananalock/*/faces.bin")
    assert plain_sudo_works(alice)

    root.run(INSTALL)
    root.run(f"{PAM_AS_BEFORE}; test ! -e /run/bananalock/socket")
    assert plain_sudo_works(alice) and not status(alice)["on"]

    sitter.sit("talking")
    assert alice.run("sudo bananalock --set match_threshold=0.2 system enroll").status == 0
    assert root.run("cat /var/lib/bananalock/*/settings.toml").strip() == "match_threshold = 0.2"
    root.run("apt-get -qq purge bananalock")
    root.run(PAM_AS_BEFORE)
    assert not root.run("find /etc /usr /var/lib -name '*bananalock*'")
    assert plain_sudo_works(alice)


def test_removing_the_last_face_leaves_pam_as_it_was(root, alice):
    assert status(alice)["on"] and status(alice)["enrolled"]
    assert "is on for alice." in alice.run("sudo bananalock system status").text
    assert alice.run("sudo bananalock system remove").status == 0
    root.run(f"{PAM_AS_BEFORE}; test ! -e /run/bananalock/socket")
    assert not root.run("find /var/lib/bananalock -name 'faces*'")
    assert plain_sudo_works(alice) and not status(alice)["enrolled"]


EDITS = {
    "in a block": "sed -i 's/^auth.*pam_unix.so/auth optional pam_warn.so\\n&/' /etc/pam.d/common-auth",
    "jumped over": r"""perl -pi -e 's/^auth.*pam_deny.so/auth optional pam_warn.so\n$&/;
        s/success=(\d)/"success=" . ($1 + 1)/e' /etc/pam.d/common-auth""",
}


@pytest.mark.parametrize("edit", EDITS)
def test_removal_after_an_edit_by_hand_says_so_and_the_password_works(root, alice, edit):
    root.run("cp /etc/pam.d/common-auth /root/unedited")
    root.run(EDITS[edit].replace("^auth.*pam_unix.so", "^auth.*pam_succeed_if.so"))
    root.run("cp /etc/pam.d/common-auth /root/edited")
    try:
        assert "edited by hand" in alice.run("sudo bananalock system remove").text
        root.run("cmp /root/edited /etc/pam.d/common-auth")
        assert plain_sudo_works(alice)
    finally:
        root.run("cp /root/unedited /etc/pam.d/common-auth")
        root.run("/usr/lib/bananalock/bin/python -I -m bananalock.system.pam_stack off")


@pytest.mark.parametrize("edit", EDITS)
def test_a_stack_that_was_edited_by_hand_is_left_alone(root, alice, sitter, edit):
    assert alice.run("sudo bananalock system remove").status == 0
    root.run(EDITS[edit])
    root.run("cp /etc/pam.d/common-auth /root/edited")
    try:
        sitter.sit("talking")
        assert "edited by hand" in alice.run("sudo bananalock system enroll").text
        root.run("cmp /root/edited /etc/pam.d/common-auth")
        assert plain_sudo_works(alice)
    finally:
        root.run("cp /root/pam-before/common-auth /etc/pam.d/")


def test_what_sets_credentials_without_authenticating_still_works(root, alice, log_in):
    assert log_in(Terminal.ssh, "alice").run("true").status == 0
    assert root.run("su alice -c whoami; sudo -u bob whoami").split() == ["alice", "bob"]


def test_systemd_rates_the_unit_as_well_confined(root, alice, figure):
    rating = root.run("systemd-analyze security bananalock-auth@any.service | tail -n 1")
    figure(rating.strip())
    assert float(re.search(r": (\d+\.\d)", rating)[1]) <= WORST_EXPOSURE


def test_lintian_finds_no_error_that_is_not_explained(root):
    report = root.run("lintian --allow-root --fail-on error /root/package.deb")
    assert "E: " not in report
