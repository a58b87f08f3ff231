"""Dressed characters, rough shots, and an audit of pinches that uses none of the solver's code."""

import sys
from pathlib import Path

import bpy  # noqa: F401  # Brings mathutils and bmesh.

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "shots"))  # Its scripts import each other by bare name.
