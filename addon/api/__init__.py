"""What buttons, commands and scripts call. `attempt` and `solving` need no Blender."""
