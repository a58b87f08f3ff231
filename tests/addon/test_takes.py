"""The life of a cache: saving, copying, moving, linking and clearing."""

import shutil

import bpy
import numpy as np
import pytest

import supple
from supple.api import status, upkeep
from supple.takes import manifest

from . import scenes


def fall_with(gravity):
    """Bake so that the result can be told from any other."""
    bpy.context.scene.gravity.z = -gravity
    scenes.bake()
    return scenes.drop("Sheet")


def test_a_moved_project_plays_without_supple(blend, tmp_path_factory):
    report, expected = scenes.bake(), scenes.shown("Sheet", 4)
    scenes.save(blend)
    moved = shutil.move(blend.parent, tmp_path_factory.mktemp("farm") / "project")

    points, _, files = scenes.played_without_supple(moved / blend.name, "Sheet", 4)

    assert (report.frames, report.frames_solved, report.warnings) == (6, 6, [])
    assert expected[:, 2].max() < -0.03
    np.testing.assert_array_equal(points, expected)
    scenes.load(moved / blend.name)
    assert files == [scenes.cache_path("Sheet")]
    scenes.bake()
    assert files == [scenes.cache_path("Sheet")]


def test_a_bake_never_changes_a_finished_file_in_place(blend):
    fall_with(1)
    path = scenes.cache_path("Sheet")
    old = path.read_bytes()
    held = blend.with_name("held by a render")
    held.hardlink_to(path)
    fall_with(9)
    assert scenes.cache_path("Sheet") == path
    assert held.read_bytes() == old != path.read_bytes()
    assert list(path.parents[1].iterdir()) == [path.parent]


@pytest.mark.parametrize("cache_directory", ["//supple_cache", "absolute"])
@pytest.mark.parametrize("copy_name", ["other/shot.blend", "b.blend"])
def test_save_as_gives_each_file_its_own_take(scene, blend, cache_directory, copy_name):
    scene.supple.cache_directory = str(blend.parent / "shared") if cache_directory == "absolute" else cache_directory
    first = fall_with(1)
    scenes.save(blend)
    copy = scenes.save(blend.parent / copy_name)
    assert scenes.drop("Sheet") == first
    assert fall_with(9) > first
    supple.clear(scene)
    scenes.load(blend)
    assert scenes.drop("Sheet") == first

    scenes.save(copy, copy=True)
    assert scenes.drop("Sheet") == first
    supple.clear(bpy.context.scene)
    scenes.load(copy)
    assert scenes.drop("Sheet") == first


@pytest.mark.parametrize("remap", [True, False])
def test_save_as_into_another_folder_plays_with_or_without_remapping(blend, remap):
    first = fall_with(9)
    scenes.load(scenes.save(blend.parent / "far" / "away" / "shot.blend", relative_remap=remap))
    assert scenes.drop("Sheet") == first
    assert bpy.data.objects["Sheet"].modifiers["Supple"].filepath.startswith("//supple_cache") == remap


def test_a_file_copied_by_hand_never_clears_or_replaces_the_originals_take(blend):
    first = fall_with(1)
    scenes.save(blend)
    supple.clear(scenes.load(shutil.copy(blend, blend.with_name("copy.blend"))))
    assert scenes.drop("Sheet") == 0
    scenes.load(blend.with_name("copy.blend"))
    assert fall_with(9) > first
    scenes.load(blend)
    assert scenes.drop("Sheet") == first


def test_a_scene_that_was_never_saved_takes_its_bake_along(tmp_path):
    scenes.cloth().supple.triangulate = True
    first = fall_with(9)
    blend = scenes.save(tmp_path / "first.blend")
    assert scenes.cache_path("Sheet").is_relative_to(tmp_path / "supple_cache")
    assert scenes.drop("Sheet") == first
    scenes.load(blend)
    assert [each.filepath[:14] for each in list(bpy.data.objects["Sheet"].modifiers)[::2]] == ["//supple_cache"] * 2
    assert scenes.drop("Sheet") == first


def test_a_duplicate_gets_its_own_cache(scene, blend):
    scenes.bake()
    twin = bpy.data.objects["Sheet"].copy()
    scene.collection.objects.link(twin)
    twin.location.x, twin.supple.cloth.density = 1, 0.01
    scenes.bake()
    assert scenes.cache_path(twin) != scenes.cache_path("Sheet")
    assert 0 < scenes.drop(twin) < scenes.drop("Sheet")
    twin.supple.kind = "NONE"
    assert scenes.cache_path("Sheet").is_relative_to(blend.parent)
    assert scenes.drop("Sheet") > 0.1


def test_a_renamed_object_leaves_no_file_behind(blend):
    scenes.bake()
    bpy.data.objects["Sheet"].name = "Cape"
    scenes.bake()
    assert list(blend.parent.rglob("*.pc2")) == [scenes.cache_path("Cape")]


def test_a_copy_that_was_off_does_not_play_the_originals_next_bake(scene, blend):
    scenes.bake()
    twin = bpy.data.objects["Sheet"].copy()
    scene.collection.objects.link(twin)
    twin.supple.state = "OFF"
    scenes.bake()
    twin.supple.state = "SIMULATE"
    assert (scenes.drop(twin), status.of(twin).text) == (0, "Not baked")


def test_save_as_leaves_a_hidden_bake_hidden(blend):
    scenes.bake()
    bpy.data.objects["Sheet"].modifiers["Supple"].show_viewport = False
    scenes.load(scenes.save(blend.with_name("copy.blend")))
    assert scenes.drop("Sheet") == 0
    assert scenes.cache_path("Sheet").parents[2].name.startswith("copy-")


def test_an_object_in_two_scenes_is_warned_of_when_it_loses_the_others_bake(scene, blend):
    other = scene.copy()
    assert scenes.bake(2).warnings == scenes.bake().warnings == []
    (warning,) = supple.bake(other).warnings
    assert warning.startswith('"Sheet" is in "Scene" too')


def copy_of_scene():
    other = bpy.data.scenes.new("Other")
    twin = bpy.data.objects["Sheet"].copy()
    other.collection.objects.link(twin)
    other.frame_end = 3
    return other, twin


def test_scenes_never_clear_or_replace_each_others_takes(scene, blend):
    first = fall_with(1)
    other, twin = copy_of_scene()
    supple.clear(other)
    supple.bake(other)
    assert scenes.cache_path(twin).parent != scenes.cache_path("Sheet").parent
    assert scenes.drop("Sheet") == first

    scene.name = "Renamed"
    other.name = "Scene"
    supple.bake(other)
    assert scenes.drop("Sheet") == first
    supple.clear(scene)
    assert scenes.cache_path(twin).is_relative_to(blend.parent)
    assert scenes.cache_path(twin).exists()


def test_a_copied_scene_keeps_its_bake_when_the_original_is_baked_again(scene, blend):
    fall_with(1)
    _, twin = copy_of_scene()
    kept = scenes.cache_path(twin).read_bytes()
    fall_with(9)
    supple.clear(scene)
    assert list(blend.parent.rglob("*.pc2")) == [scenes.cache_path(twin)]
    assert scenes.cache_path(twin).read_bytes() == kept


def test_clear_deletes_only_the_bake_even_after_a_rename(scene, blend):
    assert bpy.ops.supple.bake() == {"FINISHED"}
    assert status.of(bpy.data.objects["Sheet"]).text == "Baked: frames 1 to 6"
    notes = blend.parent / "supple_cache" / "notes.txt"
    notes.write_text("mine")
    scene.name = "Renamed"
    assert bpy.ops.supple.clear() == {"FINISHED"}
    assert list(notes.parent.iterdir()) == [notes]
    assert scenes.drop("Sheet") == 0
    assert status.of(bpy.data.objects["Sheet"]).text == "Not baked"


@pytest.mark.usefixtures("blend")
def test_the_panel_is_told_of_a_cache_that_was_cut_short():
    scenes.bake()
    path = scenes.cache_path("Sheet")
    path.write_bytes(path.read_bytes()[:-1])
    assert status.of(bpy.data.objects["Sheet"]).missing


@pytest.mark.usefixtures("blend")
def test_an_interrupted_promotion_is_finished_by_the_next_bake(scene):
    fall_with(1)
    take = upkeep.own_take(scene)
    complete = take.folder.with_name("main.unfinished-000000")
    take.folder.rename(complete)
    take.folder.mkdir()
    next(complete.glob("*.pc2")).rename(scenes.cache_path("Sheet"))
    scenes.grow_at(scenes.floor(-5), 4)

    with pytest.raises(supple.SuppleError, match="frame 4"):
        scenes.bake()

    manifest.check_files(take.folder, manifest.read(take.folder))
    assert take.unfinished() == []


def link_sheet(library):
    with bpy.data.libraries.load(str(library), link=True) as (_, wanted):
        wanted.objects = ["Sheet"]
    return wanted.objects[0]


def test_an_override_plays_the_librarys_bake_until_it_has_its_own(blend, tmp_path_factory):
    first = fall_with(1)
    library = scenes.snapshot(scenes.save(blend).parent)
    scene = scenes.reset()
    scenes.save(tmp_path_factory.mktemp("shots") / "shot.blend")
    sheet = link_sheet(blend).override_create()
    scene.collection.objects.link(sheet)
    assert scenes.drop(sheet) == first
    supple.clear(scene)
    scenes.bake()
    assert scenes.drop(sheet) > first
    assert scenes.snapshot(blend.parent) == library


def test_a_linked_object_needs_an_override(blend):
    scenes.reset().collection.objects.link(link_sheet(blend))
    with pytest.raises(supple.SuppleError, match=r'"Sheet \[shot.blend\]" is linked.*Library Override'):
        scenes.bake()


@pytest.mark.parametrize("kind_in_library", ["NONE", "CLOTH"])
def test_overrides_keep_their_own_settings_and_motion(blend, kind_in_library):
    bpy.data.objects["Sheet"].supple.kind = kind_in_library
    library = scenes.save(blend).read_bytes()
    scene = scenes.reset()
    shot = scenes.save(blend.parent / "shots" / "shot.blend")
    linked, expected = link_sheet(blend), {}
    for index, density in enumerate((0.01, 1)):
        sheet = linked.override_create(remap_local_usages=False)
        scene.collection.objects.link(sheet)
        sheet.name, sheet.location.x = f"Sheet {index}", index
        settings = sheet.supple
        settings.kind, settings.triangulate, settings.cloth.density = "CLOTH", bool(index), density
        settings.cloth.bend_shown, settings.contact.friction = 3.3, 0.7
    scenes.bake()
    expected = {name: scenes.shown(name) for name in ("Sheet 0", "Sheet 1")}
    assert scenes.drop("Sheet 0") < scenes.drop("Sheet 1")

    scenes.load(scenes.save(shot))

    settings = bpy.data.objects["Sheet 1"].supple
    assert settings.id_data.override_library
    assert (settings.cloth.density, settings.cloth.bend, settings.contact.friction) == pytest.approx((1, 3.3e-6, 0.7))
    assert not settings.contact.is_property_set("thickness")
    for name, points in expected.items():
        np.testing.assert_array_equal(scenes.shown(name), points)
    np.testing.assert_allclose(scenes.played_without_supple(shot, "Sheet 1", 6)[0], expected["Sheet 1"], atol=1e-6)
    scenes.bake()
    assert [modifier.name for modifier in bpy.data.objects["Sheet 0"].modifiers] == ["Supple"]
    np.testing.assert_array_equal(scenes.shown("Sheet 1"), expected["Sheet 1"])
    settings.kind = "NONE"
    scenes.load(scenes.save(shot))
    assert scenes.drop("Sheet 1") == 0
    assert blend.read_bytes() == library
