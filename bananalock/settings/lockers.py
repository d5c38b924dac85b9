"""The values of the `locker` setting. Imports nothing, so that declaring the settings stays cheap."""

LOCKERS = (
    "auto",
    "gnome",
    "kde",
    "cinnamon",
    "mate",
    "xfce",
    "light-locker",
    "xscreensaver",
    "xss-lock",
    "i3lock",
    "xsecurelock",
    "swaylock",
    "hyprlock",
    "builtin",
    "command",
)
