<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.bananalock.BananaLock</id>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>MIT</project_license>
  <name>BananaLock</name>
  <summary>Locks your screen when you leave and unlocks it when you come back</summary>
  <description>
    <p>
      BananaLock uses the webcam to see whether you are at your desk. When you leave, it locks the screen
      with your desktop's screen locker. When you return and make a face gesture, it unlocks the screen.
    </p>
    <p>
      Your password always works. BananaLock never stores or types it, never saves a picture and
      uses the network only to download its models.
    </p>
  </description>
  <launchable type="desktop-id">bananalock.desktop</launchable>
  <provides>
    <binary>bananalock</binary>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
