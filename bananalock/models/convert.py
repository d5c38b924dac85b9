"""The program that turns a publisher's files into what we load: `convert NAME PATH` writes it to stdout.

It is a process of its own because a conversion takes about 100 MB, which Python would not all give back.
PATH is one of dlib's model files, or the folder of the extra models.
"""

import sys
from importlib import import_module
from pathlib import Path

from bananalock.errors import UserError
from bananalock.models.extra import files


def _from_dlib(name: str, path: Path) -> bytes:
    if name == "landmarks":
        from bananalock.models.predictor import tables

        with path.open("rb") as file:
            return tables(file)
    from bananalock.models import graphs

    return {"resnet": graphs.resnet, "mmod": graphs.mmod}[name](path.read_bytes())


def convert(name: str, path: Path) -> bytes:
    """Imports only what that model needs, to save memory."""
    if name in files.NETWORKS:
        build = import_module(f"bananalock.models.extra.{name}_graph").build
        return bytes(build(*(files.read(path, file) for file in files.NETWORKS[name])))
    try:
        return _from_dlib(name, path)
    except (IndexError, ValueError, TypeError, AssertionError) as error:
        raise UserError(f"the model file {path} is damaged") from error


def main(name: str, path: str) -> None:
    try:
        content = convert(name, Path(path))
    except UserError as error:
        sys.exit(str(error))
    # Under PYTHONUNBUFFERED, `sys.stdout.buffer` may write only a part.
    with open(sys.stdout.fileno(), "wb", closefd=False) as output:
        output.write(content)


if __name__ == "__main__":
    main(*sys.argv[1:])
