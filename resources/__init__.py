"""Icons, installed as `bananalock.resources`."""
