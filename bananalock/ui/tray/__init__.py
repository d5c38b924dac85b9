"""The tray icon, the status window and the notices."""
