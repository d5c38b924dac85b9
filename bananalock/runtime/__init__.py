"""Connects the session's rules to a camera, a desktop and a disk, or to a recording. It holds no policy."""
