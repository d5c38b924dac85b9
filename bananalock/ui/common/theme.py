"""The theme: banana yellow on the desktop's own light or dark colours."""

from dataclasses import dataclass, fields
from importlib.resources import files
from string import Template

from PySide6.QtCore import QTimer
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

DARK_BELOW_LIGHTNESS = 0.5


@dataclass(frozen=True)
class Colours:
    text: QColor
    quiet: QColor
    faint: QColor
    card: QColor
    line: QColor
    accent: QColor
    accent_hover: QColor
    on_accent: QColor
    chosen: QColor
    focus: QColor
    good: QColor
    urgent: QColor
    bad: QColor
    bad_card: QColor


def mixed(base: QColor, other: QColor, share: float) -> QColor:
    channels = ((base.red(), other.red()), (base.green(), other.green()), (base.blue(), other.blue()))
    red, green, blue = (round(start + (end - start) * share) for start, end in channels)
    return QColor(red, green, blue)


def colours() -> Colours:
    palette = QGuiApplication.palette()
    window, text = palette.color(QPalette.ColorRole.Window), palette.color(QPalette.ColorRole.WindowText)
    dark = window.lightnessF() < DARK_BELOW_LIGHTNESS
    card = mixed(window, QColor("white"), 0.07 if dark else 0.85)
    accent, bad = QColor("#ffd23f"), QColor("#ff8577" if dark else "#c22f20")
    return Colours(
        text=text,
        quiet=mixed(window, text, 0.68),
        faint=mixed(window, text, 0.38),
        card=card,
        line=mixed(window, text, 0.2 if dark else 0.16),
        accent=accent,
        accent_hover=QColor("#ffdf70"),
        on_accent=QColor("#2b2410"),
        chosen=mixed(card, accent, 0.12 if dark else 0.18),
        focus=QColor("#7db4ff" if dark else "#1c66c9"),
        good=QColor("#45d17a" if dark else "#1c9a50"),
        urgent=QColor("#f28c1b"),
        bad=bad,
        bad_card=mixed(card, bad, 0.12),
    )


def apply(qt: QApplication) -> None:
    current, resources = colours(), files("bananalock.resources")
    names = {field.name: getattr(current, field.name).name() for field in fields(current)}
    folder = str(resources / "controls").replace("\\", "/").replace('"', '\\"')
    qt.setStyleSheet(
        Template((resources / "style.qss").read_text("utf-8")).substitute(names, controls=folder)
    )


def follow_desktop(qt: QApplication) -> None:
    qt.setStyle("Fusion")
    apply(qt)
    # Queued: the palette is still the old one when the signal is sent.
    qt.styleHints().colorSchemeChanged.connect(lambda: QTimer.singleShot(0, lambda: apply(qt)))
