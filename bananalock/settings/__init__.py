"""The settings, declared once, and the file that holds them."""
