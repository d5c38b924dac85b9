"""Blinks, lip motion and gesture steps on one track."""
