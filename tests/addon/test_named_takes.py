"""Several bakes of one scene, each with its settings."""

import bpy
import numpy as np
import pytest

import supple
from supple.cli import main

from . import scenes


@pytest.fixture
def two_takes(scene, blend):
    """How far the sheet falls in each."""
    sheet, drops = bpy.data.objects["Sheet"], {}
    for name, density in (("main", 0.01), ("Heavy / 重い", 5)):
        scene.supple.take, sheet.supple.cloth.density = name, density
        scenes.bake()
        drops[name] = scenes.drop(sheet)
    assert drops["main"] < drops["Heavy / 重い"]
    return drops


def assert_plays_each(drops, obj="Sheet"):
    scene = bpy.context.scene
    assert sorted(supple.take_names(scene)) == sorted(drops)
    for scene.supple.take, drop in drops.items():
        assert scenes.drop(obj) == drop


def test_naming_a_take_plays_it_through_renames_and_save_as(scene, blend, two_takes):
    assert_plays_each(two_takes)
    bpy.data.objects["Sheet"].name, scene.name = "Cape", "Renamed"
    assert_plays_each(two_takes, "Cape")
    copy = scenes.save(blend.parent / "next" / "shot.blend")
    (blend.parent / "supple_cache").rename(blend.parent / "gone")
    scenes.load(copy)
    assert_plays_each(two_takes, "Cape")


def test_clear_deletes_one_take_and_never_the_one_that_only_still_plays(scene, two_takes):
    scene.supple.take = "Unbaked"
    supple.clear(scene)
    assert_plays_each(two_takes)
    supple.clear(scene)
    assert_plays_each({"main": two_takes["main"]})


def test_going_back_to_a_takes_settings_makes_it_fresh_again(scene, blend):
    sheet, floor = bpy.data.objects["Sheet"], scenes.floor(-0.01)
    settings = sheet.supple
    sheet.data.materials.append(bpy.data.materials.new("Silk"))
    settings.fabrics.add().material, settings.attach_to, settings.cloth.bend = sheet.data.materials[0], floor, 3e-5
    scenes.bake()

    scene.supple.take, scene.supple.quality, scene.supple.subframes = "Other", "DRAFT", 1
    settings.fabrics.clear()
    settings.attach_to, settings.cloth.bend, settings.contact.thickness, settings.triangulate = None, 1e-3, 0.004, True
    floor.supple.contact.friction, cape = 0.1, scenes.cloth("Cape", z=1)
    scenes.bake()

    for take, warnings in (("main", ['"Cape" was not in that take, so its State is now Off.']), ("Other", [])):
        scene.supple.take = take
        assert supple.verify(scene)
        assert supple.restore_settings(scene) == warnings
        assert supple.verify(scene) == []
        assert scenes.bake().frames_solved == 0
        assert settings.contact.is_property_set("thickness") == ("Supple Rest" in sheet.modifiers) == (take == "Other")
    assert scenes.drop(cape) > -1
    scene.supple.take = "Unbaked"
    with pytest.raises(supple.SuppleError, match='no baked take "Unbaked"'):
        supple.restore_settings(scene)


def test_a_new_file_has_no_takes_of_the_last_that_was_never_saved(scene):
    scenes.cloth()
    scenes.bake()
    assert (supple.take_names(scene), supple.take_names(scenes.reset())) == (["main"], [])


def test_a_new_take_can_keep_a_part_of_the_last(scene, blend):
    scenes.cloth("Cape", z=1)
    scenes.bake()
    kept, scene.supple.take = scenes.caches()["Cape"], "Second"
    scenes.bake(only=["Sheet"])
    assert scenes.cache_path("Cape").parent.name.startswith("Second")
    assert (scenes.caches()["Cape"], supple.verify(scene)) == (kept, [])


def test_the_command_line_bakes_checks_and_plays_a_take(blend):
    assert main(["bake", str(blend)]) == main(["bake", str(blend), "--take", "b", "--set", "scene.air_density=0"]) == 0
    assert scenes.load(blend).supple.take == "b"
    in_vacuum = scenes.shown("Sheet")
    assert [main(["verify", str(blend), "--take", take]) for take in ("main", "b", "c")] == [0, 1, 1]
    assert main(["bake", str(blend), "--take", "main"]) == 0
    scenes.load(blend)
    assert np.all(scenes.shown("Sheet")[:, 2] > in_vacuum[:, 2])
