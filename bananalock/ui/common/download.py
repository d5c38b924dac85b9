"""Downloads the extra models, showing how far it has come."""

import threading
from collections.abc import Callable
from functools import partial
from urllib.parse import urlsplit

from PySide6.QtWidgets import QProgressBar

from bananalock.errors import Refused
from bananalock.models.extra import files
from bananalock.models.extra.install import install
from bananalock.ui.common.background import post
from bananalock.ui.common.link import ServiceLink
from bananalock.ui.common.widgets import named

BAR_PX = 6


class DownloadBar(QProgressBar):
    def __init__(self, link: ServiceLink) -> None:
        super().__init__(textVisible=False)
        named(self, self.tr("Downloading the extra models"))
        self.setFixedHeight(BAR_PX)
        self.hide()
        self._service = link.service
        self._cancelled = threading.Event()

    def origin(self) -> str:
        hosts = dict.fromkeys(urlsplit(file.url).hostname or "" for file in files.FILES)
        megabytes = round(sum(file.size_bytes for file in files.FILES) / 1e6)
        return self.tr("{size} MB from {hosts}").format(size=megabytes, hosts=self.tr(" and ").join(hosts))

    def cancel(self) -> None:
        self._cancelled.set()

    def start(self) -> Callable[[], None]:
        """Returns the work, which blocks and raises UserError."""
        cancelled, self._cancelled = self.tr("The download was cancelled."), threading.Event()
        self.reset()
        self.show()

        def progress(done: int, total: int) -> None:
            if self._cancelled.is_set():
                raise Refused(cancelled)
            post(self, partial(self.setValue, 100 * done // total))

        def work() -> None:
            try:
                install(files.folder(self._service.stored.settings.models_dir), None, progress)
            finally:
                post(self, self.hide)
            self._service.reload()

        return work
