"""A model made outside the project, as flesh under a full-sized sheet."""

import bpy
import pytest

import meshes
import with_supple
from audit import audit_shot
from readback import evaluated
from shots import FPS, ClothPart, Collider, FleshPart, Shot
from stage import add_mesh

pytestmark = pytest.mark.slow

DROP = 0.05  # m from the hooves to the floor


@pytest.fixture
def spot_file(pytestconfig):
    path = pytestconfig.rootpath.parent / "shared/assets/solids/spot_low_resolution.obj"
    if not path.is_file():
        pytest.skip(f"Keenan Crane's Spot is not part of the repository; put it at {path}")
    return path


def heights(obj):
    return evaluated(obj).points[:, 2]


def test_a_sheet_drops_on_spot_as_it_drops_on_the_floor(spot_file, tmp_path):
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.render.fps = FPS
    bpy.ops.wm.obj_import(filepath=str(spot_file), global_scale=0.25)  # A toy, 44 cm long
    (spot,) = bpy.context.scene.objects
    spot.location.z += DROP - heights(spot).min()
    start = heights(spot)
    sheet = add_mesh("Sheet", meshes.sheet(1.2, 100).turned("z", 10).moved(0, 0, start.max() + 0.1))
    floor = Collider(add_mesh("Floor", meshes.sheet(6.0, 2)))
    shot = Shot("spot", range(1, 31), cloth=(ClothPart(sheet),), flesh=(FleshPart(spot),), colliders=(floor,))
    with_supple.set_up(shot)

    with_supple.bake(shot, tmp_path / "spot.blend")

    audit = audit_shot(shot)
    assert audit["vertices"] == 10_000 + len(start)
    assert (audit["frames_with_crossings"], audit["frames_with_nan"]) == (0, 0)
    assert audit["lowest_z"] > 0
    assert 0.9 < audit["volume_ratio_min"] <= audit["volume_ratio_max"] < 1.1
    bpy.context.scene.frame_set(shot.frames[-1])
    assert heights(spot).min() < 0.01, "Spot has landed"
    assert heights(sheet).min() < 0.01, "the sheet hangs to the floor"
    assert 0 < heights(sheet).max() - heights(spot).max() < 0.05, "the sheet lies on Spot"
