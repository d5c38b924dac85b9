"""The tray icon and the windows. The only package that imports Qt."""
