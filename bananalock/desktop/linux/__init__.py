"""Linux's desktops and lockers. Start reading at `desktop.py`."""
