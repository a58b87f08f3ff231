"""What the artist can set: declared once, for the panel, validation, the shot and the manual."""
