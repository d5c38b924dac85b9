"""Prints bananalock.desktop as a system-wide package installs it."""

from bananalock.desktop.autostart import entry
from bananalock.home import APP_NAME

print(entry([APP_NAME], icon=APP_NAME), end="")
