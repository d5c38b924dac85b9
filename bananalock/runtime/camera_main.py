"""The entry point of the camera process. Its standard streams carry pickled messages."""

import os
import pickle
import sys
from contextlib import suppress

from bananalock.errors import UserError
from bananalock.runtime.children import ignore_ending_signals


def main() -> None:
    """If the process cannot work at all, its last message is the bare error."""
    ignore_ending_signals()
    from_app, to_app = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or a library that prints would garble the messages
    try:
        from bananalock.runtime.camera_process import CameraProcess

        CameraProcess(from_app, to_app).run()
    except (UserError, ImportError) as error:
        cause = error if isinstance(error, UserError) else UserError(f"{error}. Reinstall BananaLock.")
        with suppress(OSError), to_app:
            pickle.dump(cause, to_app)
        sys.exit(1)


if __name__ == "__main__":
    main()
