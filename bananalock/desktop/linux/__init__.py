"""Linux's desktops and lockers. Start reading at `lockers.py` and `desktop.py`."""
