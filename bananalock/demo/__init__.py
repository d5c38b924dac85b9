"""A leave-and-return scene for a machine with no camera."""
