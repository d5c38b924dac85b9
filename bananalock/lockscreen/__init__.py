"""The built-in lock screen: a process of its own, with no vision code."""
