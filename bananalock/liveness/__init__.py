"""Blinks, lip motion and gestures, from one track's signals."""
