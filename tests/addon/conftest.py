import bpy
import pytest
from hypothesis import HealthCheck, settings

import supple

from . import scenes

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def scene():
    """An empty scene that was never saved, with Supple registered."""
    supple.register()
    yield scenes.reset()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)  # It stops any bake that a failure left.


@pytest.fixture
def blend(tmp_path):
    """A saved file with one sheet, ready to bake."""
    scenes.cloth()
    return scenes.save(tmp_path / "shot.blend")
