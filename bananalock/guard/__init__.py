"""The rules for locking and unlocking, and the loop that feeds them."""
