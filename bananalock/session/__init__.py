"""Pure state machines: when to lock, the state of the lock, and when to hold the camera."""
