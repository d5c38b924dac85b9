"""What an unprivileged user, or a bad message, can and cannot do to the installed package."""

import pytest

from bananalock.system import paths
from bananalock.system.protocol import MAX_LINE_BYTES
from tests.system.terminal import PASSWORDS

pytestmark = pytest.mark.system

FACES = "cat /var/lib/bananalock/*/faces.bin | sha256sum"
ALWAYS_YES = """
import socket, sys
server = socket.socket(socket.AF_UNIX)
server.bind(sys.argv[1])
server.listen()
print("listening", flush=True)
connection, _ = server.accept()
connection.sendall(b'{"granted": true, "reason": "challenge"}\\n')
connection.recv(1000)
"""
SEND = f"""
import socket, sys
connection = socket.socket(socket.AF_UNIX)
connection.connect("{paths.SOCKET}")
try:
    connection.sendall(sys.stdin.buffer.read())
    print(connection.recv(1000))
except ConnectionError:
    print(b"")
"""


def test_a_user_can_write_none_of_it_and_cannot_read_the_faces(root, alice):
    ours = f"$(dpkg -L bananalock | grep bananalock | cut -d/ -f1-4 | sort -u) {paths.RUNTIME} {paths.STATE}"
    assert (
        "writable: 0"
        in alice.run(f"echo writable: $(find {ours} ! -type l -writable 2>/dev/null | wc -l)").text
    )
    assert root.run("ls /var/lib/bananalock/$(id -u alice)/faces.*").count("faces.") == 2
    for name in ("faces.bin", "faces.key", "counters.json"):
        assert "Permission denied" in alice.run(f"cat {paths.STATE}/$UID/{name}").text


def test_the_users_files_and_variables_take_no_part(root, alice, sitter):
    plant = """
    cd /home/alice
    site=$(runuser -u alice -- python3 -m site --user-site || true)
    mkdir -p "$site" planted/bananalock .config/bananalock
    for file in "$site/usercustomize.py" "$site/always.pth" planted/sitecustomize.py planted/json.py \
        planted/bananalock/__init__.py; do
        echo 'import os; open("/home/alice/ran", "w"); os._exit(0)' > "$file"
    done
    echo 'match_threshold = 0.32' > .config/bananalock/settings.toml
    echo 'PYTHONPATH=/home/alice/planted' > .pam_environment
    chown -R alice .
    """
    variables = (
        "PYTHONPATH=~/planted PYTHONHOME=~/planted PYTHONSTARTUP=~/planted/json.py XDG_CACHE_HOME=~/planted "
        "XDG_DATA_HOME=~/planted PAM_USER=root PAM_TYPE=account"
    )
    root.run(plant)
    try:
        sitter.sit("stranger")
        for command in ("DBUS_SYSTEM_BUS_ADDRESS=unix:path=$HOME/bus sudo id", "admin id"):
            result = alice.run(f"(cd planted; {variables} {command})")
            assert result.by_password and "face was not accepted" in result.text, result.text
        root.run("test ! -e /home/alice/ran")
    finally:
        root.run("cd /home/alice; rm -r planted .local/lib .config/bananalock .pam_environment")


def test_a_user_cannot_reach_the_service_or_note_a_password(root, alice):
    root.write("/home/alice/send.py", SEND)
    assert "PermissionError" in alice.run("python3 send.py < /dev/null").text
    noted = "cat /run/bananalock/password-$(id -u alice)"
    before = root.run(noted)
    for command in ("face", "password-given"):
        pam = "PAM_TYPE=auth PAM_SERVICE=sudo PAM_USER=alice PAM_RUSER=alice"
        assert alice.run(f"{pam} {paths.HELPER} {command}").status == 1
    assert root.run(noted) == before


def test_a_socket_that_a_user_serves_is_not_believed_even_if_root_puts_it_in_place(root, alice):
    root.write("/home/alice/yes.py", ALWAYS_YES)
    root.run("systemctl stop bananalock-auth.socket")
    try:
        assert "PermissionError" in alice.run(f"python3 yes.py {paths.SOCKET}").text
        alice.run("(python3 yes.py ~/socket > listening &); until [ -s listening ]; do sleep 0.1; done")
        root.run(f"ln -s /home/alice/socket {paths.SOCKET}")
        assert alice.run("sudo id").by_password
        assert "not root" in root.run("journalctl --sync; journalctl -t bananalock -n 3")
    finally:
        root.run(f"rm -f {paths.SOCKET}; systemctl start bananalock-auth.socket")


def test_bad_messages_get_no_pass_and_the_service_goes_on(root, alice, with_face):
    root.write("/root/send.py", SEND)
    messages = (
        "",
        "\n",
        "[]\n",
        "[" * (MAX_LINE_BYTES - 1) + "\n",
        "x" * 10_000_000,
        '{"granted": true, "reason": "challenge"}\n',
        '{"ask": "authenticate", "uid": "alice"}\n',
        '{"ask": "authenticate", "uid": -7}\n',
        '{"ask": "authenticate", "uid": 1' + "0" * 50 + "}\n",
        '{"ask": "authenticate", "uid": 1000}\n',  # from outside her session
    )
    for message in messages:
        answer = root.run("python3 /root/send.py", message).strip()
        assert answer == "b''" or '"granted": false' in answer
    assert "Traceback" not in root.run("journalctl --sync; journalctl -t bananalock-auth")
    assert with_face(alice).by_face


@pytest.mark.parametrize("action", ["enroll", "remove"])
def test_a_face_does_not_allow_changing_the_faces(root, alice, action, with_face):
    before = root.run(FACES)
    result = with_face(alice, f"sudo bananalock system {action}", passwords=["wrong"] * 3)
    assert "not the password of alice" in result.text
    assert (result.status, root.run(FACES)) == (1, before)


def test_the_dialogs_way_through_polkit_adds_a_look(root, alice, sitter):
    before = root.run(FACES)
    sitter.sit("stranger")

    def then_talk():
        sitter.sit("talking")
        yield PASSWORDS["alice"]

    command = f"admin bananalock system enroll --camera=usb:::{sitter.serial}:00:@1-0"
    result = alice.run(f"echo {PASSWORDS['alice']} | {command}", passwords=then_talk())
    assert result.status == 0 and "change which faces" in result.text, result.text
    assert root.run(FACES) != before


def test_it_refuses_when_a_user_could_change_the_installation(root, alice):
    file = paths.MODELS
    root.run(f"chown alice {file}")
    try:
        result = alice.run("sudo bananalock system enroll")
    finally:
        root.run(f"chown root {file}")
    assert result.status == 2 and f"other than root can change {file}" in result.text


def test_the_sandbox_is_in_force(root, alice):
    seen = []

    def look(_):
        pid = root.run("pgrep -u _bananalock").strip()
        seen.append(root.run(f"cat /proc/{pid}/status; ls /proc/{pid}/root/home"))

    alice.run("sudo id", look)
    for line in ("NoNewPrivs:\t1", "Seccomp:\t2", "CapBnd:\t0000000000000000"):
        assert line in seen[0]
    assert "alice" not in seen[0]
