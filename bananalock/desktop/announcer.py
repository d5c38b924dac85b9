"""Sounds, text and waking the display, each on a thread of its own so that none waits for another."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from bananalock.clock import now
from bananalock.desktop.protocols import DesktopError, Sound
from bananalock.desktop.sounds import wav

STALE_AFTER_S = 1.0
"""A sound that had to wait this long would seem to answer something else."""

log = logging.getLogger(__name__)


class SystemAnnouncer:
    def __init__(
        self, play: Callable[[bytes], None], wake: Callable[[], None], show: Callable[[str], None]
    ) -> None:
        """Each of these may block, and may raise DesktopError. `play` takes the content of a WAV file."""
        self._play, self._wake, self._show = play, wake, show
        self._text = ""
        self._sounds, self._waking, self._texts = (
            ThreadPoolExecutor(1, thread_name_prefix=name) for name in ("sound", "wake", "text")
        )

    def play(self, sound: Sound) -> None:
        asked_at = now()
        self._sounds.submit(_logged, lambda: self._play(wav(sound)) if _is_fresh(asked_at) else None)

    def wake_display(self) -> None:
        asked_at = now()
        self._waking.submit(_logged, lambda: self._wake() if _is_fresh(asked_at) else None)

    def show(self, text: str) -> None:
        earlier, self._text = self._text, text
        if text or earlier:
            self._texts.submit(_logged, lambda: self._show(text) if text == self._text else None)

    def close(self) -> None:
        self.show("")
        self._sounds.shutdown(cancel_futures=True)
        self._waking.shutdown(cancel_futures=True)
        self._texts.shutdown()


def _is_fresh(asked_at: float) -> bool:
    return now() - asked_at <= STALE_AFTER_S


def _logged(job: Callable[[], object]) -> None:
    try:
        job()
    except DesktopError as error:
        log.debug("A sound, a text or waking the display failed: %s", error)
    except Exception:  # the executor would hide it
        log.exception("A sound, a text or waking the display failed")
