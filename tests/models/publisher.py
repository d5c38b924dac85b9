"""A server on this machine that stands in for the models' publishers, with small made-up files."""

import hashlib
import random
import threading
from contextlib import suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from bananalock.models.extra import files

SIZE_BYTES = 50_000


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.rpartition("/")[2]
        self.server.requested.append(name)
        with suppress(ConnectionError):
            getattr(self, self.server.answers.get(name, "whole"))(self.server.contents[name])

    def log_message(self, *_):
        pass

    def begin(self, status=200, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()

    def whole(self, content):
        self.begin(Content_Length=len(content))
        self.wfile.write(content)

    def redirect(self, content):
        if self.path.startswith("/moved/"):
            self.whole(content)
        else:
            self.begin(302, Location=f"/moved{self.path}", Content_Length=0)

    def redirect_loop(self, _):
        self.begin(302, Location=self.path, Content_Length=0)

    def not_found(self, _):
        self.begin(404, Content_Length=0)

    def silence(self, _):
        self.server.ended.wait()

    def stall(self, content):
        self.cut(content)
        self.server.ended.wait()

    def cut(self, content):
        self.begin(Content_Length=len(content))
        self.wfile.write(content[: len(content) // 2])

    def short(self, content):
        self.whole(content[:-1])

    def altered(self, content):
        self.whole(content[::-1])

    def endless(self, content):
        self.begin()
        while not self.server.ended.is_set():
            self.wfile.write(content)


@pytest.fixture
def publisher(monkeypatch):
    """`answers[name]` names the Handler's method for a file. `requested` lists the names asked for."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answers, server.requested, server.ended = {}, [], threading.Event()
        server.contents = {file.name: random.Random(file.name).randbytes(SIZE_BYTES) for file in files.FILES}
        made_up = tuple(
            replace(
                file,
                base_url=f"http://127.0.0.1:{server.server_port}",
                size_bytes=SIZE_BYTES,
                sha256=hashlib.sha256(server.contents[file.name]).hexdigest(),
            )
            for file in files.FILES
        )
        monkeypatch.setattr(files, "FILES", made_up)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        thread = threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01})
        thread.start()
        yield server
        server.ended.set()
        server.shutdown()
        thread.join()


@pytest.fixture
def copies(publisher, tmp_path):
    """A folder that holds the made-up files."""
    folder = tmp_path / "copies"
    folder.mkdir()
    for name, content in publisher.contents.items():
        (folder / name).write_bytes(content)
    return folder


def held(folder):
    """Everything in the folder, hidden files included."""
    return {path.name: path.read_bytes() for path in folder.iterdir()} if folder.exists() else {}
