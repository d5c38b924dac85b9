"""The app's side of the built-in lock screen."""
