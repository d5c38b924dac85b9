"""The enrolled people, encrypted on disk."""
