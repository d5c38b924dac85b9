"""Timestamped frames from a device or a file, and finding devices."""
