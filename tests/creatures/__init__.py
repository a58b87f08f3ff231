"""Rigged creatures as flesh, each measured beside its plain animation."""

import sys
from pathlib import Path

import bpy  # noqa: F401  # Brings mathutils and bmesh.

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "shots"))  # Its scripts import each other by bare name.
