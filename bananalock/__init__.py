"""BananaLock locks the desktop when its owner leaves and unlocks it when the live owner returns."""
