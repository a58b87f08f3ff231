"""The Blender side of a bake: properties, sampling and playback."""
