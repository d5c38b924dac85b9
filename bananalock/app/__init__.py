"""The running app without its windows: the guard wired to a real camera and desktop."""
