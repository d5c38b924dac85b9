"""Enrolment a page at a time: the first set-up, and the shorter journeys that reuse its pages."""
