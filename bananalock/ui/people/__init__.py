"""The People window."""
