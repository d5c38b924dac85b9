"""Lockers, idleness, sleep and autostart, behind small protocols."""
