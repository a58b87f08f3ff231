"""Jobs of bake, verify and render, and the places that run them. None of it imports Blender."""
