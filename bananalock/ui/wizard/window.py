"""The wizard's frame: one page at a time, the way back and on, and the one moment at which it saves."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QDialog, QLayout, QWidget

from bananalock.errors import UserError
from bananalock.ui.common import theme
from bananalock.ui.common.background import in_background
from bananalock.ui.common.feed import Feed
from bananalock.ui.common.link import ServiceLink
from bananalock.ui.common.proof import admin_for
from bananalock.ui.common.questions import confirm
from bananalock.ui.common.widgets import (
    MARGIN_PX,
    STRETCH,
    Banner,
    button,
    centred,
    column,
    row,
    scaled_for_font,
)
from bananalock.ui.wizard.draft import Draft
from bananalock.ui.wizard.page import LivePage, Page, WizardContext

SIZE_PX = QSize(640, 620)
DOT_PX = 8


class Dots(QWidget):
    """How far through the pages the user is."""

    def __init__(self) -> None:
        super().__init__()
        self._place = self._count = 0

    def set_place(self, place: int, count: int) -> None:
        self._place, self._count = place, count
        self.setFixedSize((2 * count - 1) * DOT_PX, DOT_PX)
        self.setAccessibleName(self.tr("Step {place} of {count}").format(place=place + 1, count=count))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for dot in range(self._count):
                painter.setBrush(colours.accent if dot <= self._place else colours.line)
                painter.drawEllipse(2 * dot * DOT_PX, 0, DOT_PX, DOT_PX)


class Wizard(QDialog):
    def __init__(
        self,
        link: ServiceLink,
        title: str,
        draft: Draft,
        pages: Sequence[type[Page]],
        save: Callable[[WizardContext], None],
        afterwards: Sequence[type[Page]] = (),
        parent: QWidget | None = None,
    ) -> None:
        """`save` blocks, and is run on leaving the last of `pages`."""
        super().__init__(parent)
        self.setWindowTitle(title)
        self.context = WizardContext(link, Feed(link, self), admin_for(link, self), draft)
        self.saved = False
        self._gathering, self.pages, self._save = pages, [*pages, *afterwards], save
        self._busy = self._asking = False
        self._dots, self.problem, self._holder = Dots(), Banner(), column()
        self.cancel = button(self.tr("Cancel"), self.reject, "plain")
        self.back = button(self.tr("Back"), self._go_back)
        self.skip = button("", lambda: self._go_on(skipping=True))
        self.next = button("", self._go_on, "primary")
        self.next.setDefault(True)
        buttons = row(self.cancel, STRETCH, self.back, self.skip, self.next)
        layout = column(centred(self._dots), 4, self._holder, self.problem, buttons, margin_px=MARGIN_PX)
        layout.setStretchFactor(self._holder, 1)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.setLayout(layout)
        self.setMinimumSize(scaled_for_font(self, SIZE_PX))
        self.resize(self.minimumSize())
        self.page: Page
        self._open(pages[0])

    def reject(self) -> None:
        if self._busy or self._asking:  # a save under way cannot be taken back
            return
        if self.saved:
            self.accept()
        elif self.page.holds_face:
            self._ask_to_discard()
        else:
            super().reject()

    def _ask_to_discard(self) -> None:
        def answered(discard: int) -> None:
            self._asking = False
            if not discard and isinstance(self.page, LivePage):
                self.page.retry()

        self._asking = True
        self.context.feed.stop()  # or the page could finish, and save, behind the question
        question = confirm(
            self,
            self.tr("Discard the scan of your face?"),
            self.tr("It has not been saved yet. If you discard it, you will have to do the scan again."),
            self.tr("Discard"),
            lambda: self.done(QDialog.DialogCode.Rejected),
        )
        question.no.setText(self.tr("Keep going"))
        question.finished.connect(answered)

    def done(self, result: int) -> None:
        self.page.leave()
        self.context.feed.stop()
        self.context.held.close()
        super().done(result)

    def _beyond(self, direction: int) -> type[Page] | None:
        here = self.pages.index(type(self.page))
        others = self.pages[here + 1 :] if direction > 0 else self.pages[:here][::-1]
        return next((kind for kind in others if kind.applies(self.context.draft)), None)

    def _saves_next(self) -> bool:
        return not self.saved and self._beyond(+1) not in self._gathering

    def _open(self, kind: type[Page]) -> None:
        """A page is built afresh each time from the draft, so there is no stale state to reset."""
        self.page = page = kind(self.context)
        self._holder.addWidget(page)
        page.changed.connect(self._refresh)
        page.finished.connect(self._go_on)
        page.page_wanted.connect(self.turn_to)
        feed = self.context.feed
        if isinstance(page, LivePage):
            feed.view_received.connect(page.view_received)
            feed.problem_received.connect(page.problem_received)
            feed.start(self.context.draft.chosen_camera)
        else:
            feed.stop()
        self.problem.say("")
        page.show()
        self._refresh()
        self._order_tabs()
        (page.first_focus or (self.next if page.complete else page)).setFocus()

    def turn_to(self, kind: type[Page]) -> None:
        page, feed = self.page, self.context.feed
        page.blockSignals(True)
        page.leave()
        if isinstance(page, LivePage):
            feed.view_received.disconnect(page.view_received)
            feed.problem_received.disconnect(page.problem_received)
        self._holder.removeWidget(page)
        page.hide()
        page.deleteLater()
        self._open(kind)

    def _order_tabs(self) -> None:
        """A new page joins the end of the chain, so the buttons are moved to follow it."""
        last = self.previousInFocusChain()
        while last is not None and last is not self and not self._tabbable(last):
            last = last.previousInFocusChain()
        for made in (self.next, self.skip, self.back, self.cancel):
            if last is not None and last is not self:
                QWidget.setTabOrder(last, made)
            last = made

    def _tabbable(self, widget: QWidget) -> bool:
        return self.page.isAncestorOf(widget) and bool(widget.focusPolicy() & Qt.FocusPolicy.TabFocus)

    def _refresh(self) -> None:
        page, draft = self.page, self.context.draft
        shown = [kind for kind in self.pages if kind.applies(draft) or kind is type(page)]
        self._dots.set_place(shown.index(type(page)), len(shown))
        self.skip.setText(self.tr("Skip and save") if self._saves_next() else self.tr("Skip"))
        if self._saves_next():
            self.next.setText(self.tr("Save"))
        else:
            self.next.setText(self.tr("Continue") if self._beyond(+1) else self.tr("Finish"))
        was_ready = self.next.isEnabled()
        if not page.complete and self.focusWidget() is self.next:
            page.setFocus()  # else Qt would hand it to Back
        self.next.setEnabled(page.complete and not self._busy)
        if self.next.isEnabled() and not was_ready and self.focusWidget() in (page, self.skip):
            self.next.setFocus()
        self.skip.setVisible(page.skippable and not page.complete)
        self.back.setVisible(not self.saved and self._beyond(-1) is not None)
        self.cancel.setVisible(not self.saved)
        for control in (self.skip, self.back, self.cancel):
            control.setEnabled(not self._busy)

    def _set_busy(self, busy: bool) -> None:
        self._busy = busy
        self.page.setFocus()
        self.setCursor(Qt.CursorShape.BusyCursor if busy else Qt.CursorShape.ArrowCursor)
        self._refresh()

    def _go_back(self) -> None:
        if kind := self._beyond(-1):
            self.turn_to(kind)

    def _go_on(self, *, skipping: bool = False) -> None:
        if self._busy:
            return
        try:
            work = None if skipping else self.page.confirm()
        except UserError as error:
            self.problem.say(str(error))
            return
        saving = self._saves_next()
        if not (work or saving):
            self._arrive()
            return

        def run() -> None:
            if work:
                work()
            if saving:
                self._save(self.context)
                self.saved = True

        self._set_busy(True)
        in_background(self, run, lambda _: self._arrive(), self._failed)

    def _arrive(self) -> None:
        self._set_busy(False)
        if kind := self._beyond(+1):
            self.turn_to(kind)
        else:
            self.accept()

    def _failed(self, error: UserError) -> None:
        self.problem.say(str(error))
        self.page.failed()
        self._set_busy(False)
