"""The program that turns the publishers' files into a graph: `convert NETWORK FOLDER` writes it to stdout.

It is a process of its own because a conversion takes 100 to 250 MB, which Python would not all give back.
"""

import sys
from collections.abc import Callable
from pathlib import Path

from bananalock.errors import UserError
from bananalock.models.extra import files, minifasnet_graph, sface_graph, yunet_graph

BUILDERS: dict[str, Callable[..., bytes]] = {
    "sface": sface_graph.build,
    "yunet": yunet_graph.build,
    "minifasnet": minifasnet_graph.build,
}


def main(name: str, folder: str) -> None:
    try:
        contents = [files.read(Path(folder), file) for file in files.NETWORKS[name]]
    except UserError as error:
        sys.exit(str(error))
    # Under PYTHONUNBUFFERED, `sys.stdout.buffer` may write only a part.
    with open(sys.stdout.fileno(), "wb", closefd=False) as output:
        output.write(BUILDERS[name](*contents))


if __name__ == "__main__":
    main(*sys.argv[1:])
