"""Prints bananalock.desktop as a system-wide package installs it."""

from bananalock.desktop.linux.entries import entry
from bananalock.home import APP_NAME

print(entry([APP_NAME], icon=APP_NAME), end="")
