"""How often the random prompts let in a recording, and someone who follows them.

    python -m benchmarks.challenge [TRIES]

Every try is a fresh Guard and a fresh analyser, fed real frames in closed loop on a clock of its own.
"""

import argparse
from collections import Counter

from tests.session.performer import Follower, Looped, remembering_vision, try_once

TRIES = 500
PLAYERS = {"recording": Looped, "follower": Follower}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tries", nargs="?", type=int, default=TRIES)
    parser.add_argument("--only", choices=PLAYERS)
    arguments = parser.parse_args()
    for name in [arguments.only] if arguments.only else PLAYERS:
        with remembering_vision():
            endings = Counter(try_once(PLAYERS[name], seed) for seed in range(arguments.tries))
        passed = endings["challenge"]
        print(f"{name}: {passed} of {arguments.tries} passed ({passed / arguments.tries:.1%})", dict(endings))


if __name__ == "__main__":
    main()
