"""Libraries, read-only folders, and shots that are too large."""

import shutil
import stat

import bpy
import numpy as np
import pytest

import supple
from supple.cli import main
from supple.shot import limits
from supple.worker import resources

from . import scenes

_RENDER = """
import json, sys, bpy
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
bpy.context.scene.frame_set(6)
bpy.ops.render.render()
depsgraph = bpy.context.evaluated_depsgraph_get()
sleeves = sorted((obj for obj in bpy.context.scene.objects if "Supple" in obj.modifiers), key=lambda obj: obj.name)
print(json.dumps([[list(each.co) for each in obj.evaluated_get(depsgraph).data.vertices] for obj in sleeves]))
"""


def dress_shot(library, path, bends):
    """With one override of the character for each bend of its knee. Returns their sleeves' last frames."""
    scene = scenes.reset()
    scenes.ready_to_render()
    with bpy.data.libraries.load(str(library), link=True) as (_, wanted):
        wanted.collections = ["Character"]
    for bend in bends:
        character = wanted.collections[0].override_hierarchy_create(
            scene, bpy.context.view_layer, do_fully_editable=True
        )
        rig = next(obj for obj in character.objects if obj.type == "ARMATURE")
        rig.location.y = 3 * bend
        scenes.key(rig.pose.bones["Shin"], "rotation_euler", {1: 0, 6: bend}, index=0)
    assert main(["bake", str(scenes.save(path))]) == main(["verify", str(path)]) == 0
    sleeves = sorted((obj for obj in bpy.context.scene.objects if "Supple" in obj.modifiers), key=lambda obj: obj.name)
    return [scenes.shown(obj) - obj.matrix_world.translation for obj in sleeves]


@pytest.fixture
def library(tmp_path):
    scenes.limb()
    bpy.data.texts.new("rig_ui.py").use_module = True  # As Rigify leaves one
    scenes.link_character(path := tmp_path / "библиотека" / "hero.blend")
    return path


def test_f1_each_instance_of_a_linked_character_plays_its_own_motion(library, tmp_path):
    before, shots = (
        scenes.snapshot(library.parent),
        {tmp_path / "shot a.blend": [0.5], tmp_path / "ショット.blend": [1, -1]},
    )
    baked = {path: dress_shot(library, path, bends) for path, bends in shots.items()}
    hems = [sleeve[:10, 1].mean() for sleeves in baked.values() for sleeve in sleeves]
    assert abs(np.diff(sorted(hems))).min() > 0.05
    files = scenes.snapshot(tmp_path)
    for read_only in (False, True):
        for path in (tmp_path / "supple_cache").rglob("*") if read_only else ():
            path.chmod(path.stat().st_mode & ~(stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH))
        for path, sleeves in baked.items():
            np.testing.assert_allclose(scenes.python(_RENDER, path), sleeves, atol=1e-6)
            assert main(["verify", str(path)]) == 0
    assert scenes.snapshot(tmp_path) == files
    assert scenes.snapshot(library.parent) == before


def test_a_missing_library_is_an_error(library, tmp_path, capfd):
    dress_shot(library, shot := tmp_path / "shot.blend", [1])
    library.unlink()
    capfd.readouterr()
    assert [main([command, str(shot)]) for command in ("bake", "verify")] == [2, 1]
    assert capfd.readouterr().err.count('hero.blend" is not there') == 2


def test_a_script_in_the_file_and_a_lost_brush_are_no_error(tmp_path):
    bpy.data.brushes.new("Far away")
    brushes = scenes.save(tmp_path / "brushes.blend")
    scenes.reset()
    with bpy.data.libraries.load(str(brushes), link=True) as (_, wanted):
        wanted.brushes = ["Far away"]
    scenes.cloth()["brush"] = wanted.brushes[0]
    script = bpy.data.texts.new("rig_ui.py")
    script.use_module = True
    script.write("raise SystemExit")
    shot = scenes.save(tmp_path / "shot.blend")
    brushes.unlink()
    assert main(["bake", str(shot)]) == main(["verify", str(shot)]) == 0
    assert bpy.data.libraries[0].is_missing


def test_f2_any_frame_plays_in_any_order_on_a_plain_blender(blend, tmp_path_factory):
    scenes.pin(bpy.data.objects["Sheet"], np.arange(36) < 6)
    scenes.bake(48)
    copy = shutil.copytree(scenes.save(blend).parent, tmp_path_factory.mktemp("farm") / "project")
    for frame in (40, 7, 23):
        points, _, (file,) = scenes.played_without_supple(copy / blend.name, "Sheet", frame)
        np.testing.assert_array_equal(points, scenes.shown("Sheet", frame))
        assert file.is_relative_to(copy)


def tiny_disk(monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=5000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _path: usage)


@pytest.mark.parametrize(
    ("exceed", "message"),
    [
        (lambda _: setattr(bpy.context.scene, "frame_end", 100_001), r"100,001 frames.*most is 100,000.*frame_end"),
        (lambda patch: patch.setattr(limits, "MOST_VERTICES", 35), r'"Sheet" has 36 .*Subdivision'),
        (lambda patch: patch.setattr(resources, "free_memory_bytes", lambda: 1000), r'memory.*"Sheet".*Subdivision'),
        (lambda _: scenes.key(scenes.floor(-1), "location", {3: 0, 4: 1e9}, index=0), '"Floor" is more than 1,000 km'),
        (tiny_disk, r"is free.*cache_directory"),
        (
            lambda _: setattr(scenes.flesh(z=1).supple.flesh, "element_size", 1e-4),
            r'"Blob".*too many tetrahedra.*Element Size',
        ),
    ],
)
def test_past_a_limit_the_bake_is_refused_and_the_last_one_kept(blend, monkeypatch, exceed, message):
    scenes.bake()
    files = scenes.snapshot(blend.parent)
    exceed(monkeypatch)
    with pytest.raises(supple.SuppleError, match=message) as raised:
        scenes.bake()
    assert raised.type is supple.SuppleError
    assert scenes.snapshot(blend.parent) == files
