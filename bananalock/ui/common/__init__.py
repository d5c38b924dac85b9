"""Code that several windows share."""
