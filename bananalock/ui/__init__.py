"""The tray icon and the windows. Only this package and `lockscreen` import Qt."""
