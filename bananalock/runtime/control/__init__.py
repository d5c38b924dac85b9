"""The channel through which commands reach the running app."""
