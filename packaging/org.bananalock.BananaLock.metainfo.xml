<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.bananalock.BananaLock</id>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>MIT</project_license>
  <name>BananaLock</name>
  <summary>Locks your desktop when you leave and unlocks it when you come back</summary>
  <description>
    <p>
      BananaLock watches for you through the webcam. When you leave the desk it asks your desktop's own
      screen locker to lock, and when you return and make your gesture it unlocks.
    </p>
    <p>
      Your password always works. BananaLock never stores or types it, never saves a camera image and
      uses the network only to download its models.
    </p>
  </description>
  <launchable type="desktop-id">bananalock.desktop</launchable>
  <provides>
    <binary>bananalock</binary>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
