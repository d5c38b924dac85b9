"""Whether dlib's wheel can run here. Importing it to find out would end the process."""

import re
from contextlib import suppress
from pathlib import Path

from bananalock.errors import UserError

CPUINFO = Path("/proc/cpuinfo")
NO_AVX = (
    "This processor lacks AVX, an instruction set that face recognition needs. "
    "In a virtual machine, pass the host's processor through. "
    "Otherwise run BananaLock on a newer computer."
)


def check_cpu() -> None:
    """Raises UserError. Only x86 lists `flags`, and only Linux is asked."""
    with suppress(OSError):
        flags = re.search(r"^flags\s*:(.*)$", CPUINFO.read_text(errors="replace"), re.MULTILINE)
        if flags and "avx" not in flags[1].split():
            raise UserError(NO_AVX)
