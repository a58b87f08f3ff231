"""The shot on disk: all that the solver needs, in SI units, with no trace of Blender."""
