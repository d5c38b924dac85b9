"""Turns frames into measurements of faces: tracking, pacing, signs of life and the seat."""
