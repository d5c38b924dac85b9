"""Downloads or copies the extra models. Nothing reaches the disk until it has passed its checksum."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from bananalock.errors import UserError
from bananalock.home import Home, check_writable, write_private
from bananalock.models.extra import files
from bananalock.models.extra.files import FileState, ModelFile

CONNECT_TIMEOUT_S = 5.0
STALL_TIMEOUT_S = 15.0
CHUNK_BYTES = 16 * 1024
FILE_MODE = 0o644
"""The files are public, and several users may share one `models_dir`."""


def needed(folder: Path) -> list[ModelFile]:
    """The files that `install` would fetch."""
    return [file for file, state in files.states(folder).items() if state is not FileState.INSTALLED]


def install(folder: Path, source: Path | None, progress: Callable[[int, int], None]) -> None:
    """Fetches the `needed` files from the folder `source`, or from their publishers if it is None.

    `progress` is given the bytes done and the total, and may raise to cancel. The first failure raises
    UserError. Either way the files that were finished stay, and the others are unchanged.
    """
    if not (wanted := needed(folder)):
        return
    try:
        check_writable(folder)
    except UserError as error:
        raise UserError(f"{error} Set models_dir to a folder that you can write to.") from error
    finished, total = 0, sum(file.size_bytes for file in wanted)

    def report(received_bytes: int) -> None:
        progress(finished + received_bytes, total)

    report(0)
    for file in wanted:
        _store(folder / file.name, _download(file, report) if source is None else _copy(file, source))
        report(file.size_bytes)
        finished += file.size_bytes


def _copy(file: ModelFile, source: Path) -> bytes:
    try:
        return files.read(source, file)
    except UserError as error:
        raise UserError(
            f"{source} holds no intact copy of {file.name}. Get it from {file.url}, "
            "put it there, and run `bananalock models install --from DIR` again."
        ) from error


def _download(file: ModelFile, report: Callable[[int], None]) -> bytes:
    import requests  # slow to import, and most runs never download

    content = bytearray()
    try:
        with requests.get(file.url, stream=True, timeout=(CONNECT_TIMEOUT_S, STALL_TIMEOUT_S)) as response:
            if not response.ok:
                raise _failure(file, f"the server answered with status {response.status_code}")
            for chunk in response.iter_content(CHUNK_BYTES):
                content += chunk
                if len(content) > file.size_bytes:
                    raise _failure(file, "it is larger than the published file")
                report(len(content))
    except requests.RequestException as error:
        raise _failure(file, _cause(error)) from error
    if len(content) < file.size_bytes:
        raise _failure(file, "it is shorter than the published file")
    if not file.matches(whole := bytes(content)):
        raise _failure(file, "its checksum is wrong")
    return whole


def _cause(error: Exception) -> str:
    from requests import exceptions
    from urllib3.exceptions import ReadTimeoutError

    # requests reports a stall after the headers as a ConnectionError.
    if isinstance(error, exceptions.Timeout) or isinstance(error.__context__, ReadTimeoutError):
        return "the server did not answer in time"
    if isinstance(error, exceptions.ChunkedEncodingError):
        return "the connection was cut"
    if isinstance(error, exceptions.SSLError):
        return "the secure connection failed"
    if isinstance(error, exceptions.ConnectionError):
        return "the server cannot be reached"
    return "the server's answer is not valid"


def _failure(file: ModelFile, cause: str) -> UserError:
    return UserError(
        f"Cannot download {file.url}: {cause}. Try again, or get the files that `bananalock models list` "
        "names some other way and run `bananalock models install --from DIR`."
    )


def _store(path: Path, content: bytes) -> None:
    with suppress(OSError):  # write_private reports it
        if (data := Home.at(None).data) in path.parents:
            data.mkdir(mode=0o700, parents=True, exist_ok=True)  # it will hold the faces too
        path.parent.mkdir(parents=True, exist_ok=True)
    write_private(path, content)
    with suppress(OSError):  # some file systems have no modes
        path.chmod(FILE_MODE)
