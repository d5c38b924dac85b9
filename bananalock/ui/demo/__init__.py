"""The demo's window."""
