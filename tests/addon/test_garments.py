"""Rest shapes, fabrics, binding to a body, and followers."""

import bpy
import numpy as np
import pytest

import meshes
import supple
from stage import add_armature, add_mesh, add_object, skin

from . import scenes


def bent_grid(size=1, side=11):
    grid = add_mesh("Grid", meshes.sheet(size, side))
    rig = add_armature("Rig", [("Bone", None, (0, 0, 0), (0, 1, 0))])
    skin(grid, rig, {"Bone": scenes.modelled(grid)[:, 0] > 0})
    rig.pose.bones["Bone"].rotation_euler.y = np.radians(60)
    grid.supple.kind = "CLOTH"
    return grid


@pytest.mark.parametrize("rest_shape", ["FIRST_FRAME", "MESH"])
def test_c7_the_first_frame_is_the_posed_mesh_and_the_artist_chooses_the_rest_shape(scene, rest_shape):
    grid, scene.use_gravity, scene.supple.air_density = bent_grid(), False, 0
    grid.supple.cloth.rest_shape, grid.supple.cloth.bend = rest_shape, 1
    posed = scenes.shown(grid, 1)
    scenes.bake(24)
    assert scenes.distances(scenes.shown(grid, 1), posed).max() < 1e-5
    span = scenes.distances(*scenes.shown(grid)[[0, 10]])
    assert span == pytest.approx(1 if rest_shape == "MESH" else np.cos(np.radians(30)), abs=0.01)


def weightless_sheet():
    bpy.context.scene.use_gravity = False
    sheet = scenes.cloth(side=5)
    sheet.supple.cloth.stiffness_damping = 0.02
    return sheet


def size_after_bake(sheet):
    scenes.bake(12)
    grid = scenes.shown(sheet).reshape(5, 5, 3)
    return [scenes.distances(row[1:], row[:-1]).sum() for row in (grid[2], grid[:, 2])]


def test_a_shape_key_is_the_rest_shape_whatever_its_value():
    sheet = weightless_sheet()
    for name, scale in (("Basis", 1), ("Other", 2), ("Narrow", (0.8, 1, 1))):
        key = sheet.shape_key_add(name=name)
        key.data.foreach_set("co", (scenes.modelled(sheet) * scale).ravel())
        key.value = 0
    sheet.supple.cloth.rest_shape, sheet.supple.cloth.rest_key = "SHAPE_KEY", "Narrow"
    assert size_after_bake(sheet) == pytest.approx([0.32, 0.4], rel=0.01)
    assert not sheet.show_only_shape_key


def test_the_modelled_rest_shape_keeps_the_modifiers_that_add_faces():
    grid = bent_grid(side=3)
    grid.modifiers.new("Subdivision", "SUBSURF")
    grid.modifiers.move(2, 1)
    grid.scale, grid.supple.cloth.rest_shape = (2, 2, 2), "MESH"
    rest = scenes.sample().layouts["Grid"].rest
    assert len(rest) == 25
    assert np.ptp(rest, axis=0) == pytest.approx([2, 2, 0])


def add_pattern(sheet, name, scale):
    corners = scenes.modelled(sheet)[[loop.vertex_index for loop in sheet.data.loops], :2]
    sheet.data.uv_layers.new(name=name).uv.foreach_set("vector", (corners * scale).ravel())


def test_the_uv_pattern_is_the_rest_shape_at_its_own_scale_or_the_meshes():
    sheet = weightless_sheet()
    add_pattern(sheet, "Texture", (2, 2.42))
    add_pattern(sheet, "Pattern", (0.4, 0.45))
    cloth = sheet.supple.cloth
    cloth.rest_shape = "UV"
    assert np.ptp(scenes.sample().layouts["Sheet"].pattern, axis=(0, 1)) == pytest.approx([0.4 / 1.1, 0.44])
    cloth.rest_uv_map, cloth.pattern_scale = "Pattern", 2
    assert size_after_bake(sheet) == pytest.approx([0.32, 0.36], rel=0.01)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"rest_shape": "SHAPE_KEY", "rest_key": "Gone"}, 'has no shape key "Gone"'),
        ({"rest_shape": "UV", "rest_uv_map": "Gone"}, 'has no UV map "Gone"'),
        ({"rest_shape": "UV"}, 'has faces with no area in the UV map "Line".*Unwrap them'),
    ],
)
def test_a_missing_rest_shape_is_named(settings, message):
    sheet = scenes.cloth()
    add_pattern(sheet, "Line", (1, 0))
    for name, value in settings.items():
        setattr(sheet.supple.cloth, name, value)
    with pytest.raises(supple.SuppleError, match=f'"Sheet" {message}'):
        scenes.bake()


def two_strips():
    """One object, whose second piece has a material and a fabric of its own."""
    strip = meshes.sheet(0.4, 4).turned("x", 90)
    obj = scenes.part("Strips", scenes.joined(strip, strip.moved(1, 0, 0)), "CLOTH")
    for name in ("Cotton", "Knit"):
        obj.data.materials.append(bpy.data.materials.new(name))
    obj.data.polygons.foreach_set("material_index", np.arange(18) // 9)
    scenes.pin(obj, scenes.modelled(obj)[:, 2] > 0.19)
    cloth = obj.supple.cloth
    cloth.youngs_modulus, cloth.density, cloth.strain_limit, cloth.stiffness_damping = 80, 1, 0, 0.05
    bpy.context.view_layer.objects.active, obj.active_material_index = obj, 1
    bpy.ops.supple.add_fabric()
    return obj, obj.supple.fabrics[0]


def test_each_material_has_its_own_fabric():
    obj, fabric = two_strips()
    assert (fabric.material.name, fabric.youngs_modulus) == ("Knit", 80)
    fabric.youngs_modulus = 40
    scenes.bake(16)
    sag = (scenes.modelled(obj) - scenes.shown(obj))[:, 2]
    assert sag[16:20].mean() / sag[:4].mean() == pytest.approx(2, rel=0.15)


def test_a_doubtful_fabric_is_named():
    obj, fabric = two_strips()
    fabric.material = bpy.data.materials.new("Unused")
    assert '"Strips" has a fabric for "Unused", which none of its faces has' in scenes.sample().warnings[0]
    fabric.density = 0
    with pytest.raises(supple.SuppleError, match=r'"Strips" has Density \(fabrics\[\].density\)'):
        scenes.bake()
    bpy.ops.supple.remove_entry(collection="fabrics", index=0)
    obj.supple.fabrics.add()
    with pytest.raises(supple.SuppleError, match='"Strips" has a fabric with no Material'):
        scenes.bake()


@pytest.mark.parametrize("in_library", [False, True])
def test_lists_links_and_keys_survive_on_an_override(tmp_path, in_library):
    two_strips()
    if not in_library:
        bpy.ops.supple.remove_entry(collection="fabrics", index=0)
    scenes.link_character(tmp_path / "library.blend")
    bpy.context.view_layer.objects.active = strips = scenes.local("Strips")
    settings = strips.supple
    bpy.ops.supple.add_fabric()
    bpy.ops.supple.add_seam()
    for hem in ("Hem", "Cuff"):  # A script does not name its entries.
        settings.seams.add().group = hem
    settings.fabrics[0].density, settings.seams[0].other, settings.attach_to = 0.25, scenes.floor(), scenes.floor()
    settings.collider.inside = True
    scenes.key(settings, "pin_strength", {1: 0.5})

    scenes.load(scenes.save(tmp_path / "shot.blend")).frame_set(2)

    settings = scenes.local("Strips").supple
    expected = [("Knit", 0.25), ("Cotton", 1)][: 1 + in_library]
    assert [(fabric.material.name, fabric.density) for fabric in settings.fabrics] == expected
    assert [seam.group for seam in settings.seams] == ["", "Hem", "Cuff"]
    assert (settings.seams[0].other.name, settings.attach_to.name) == ("Floor", "Floor.001")
    assert (settings.collider.inside, settings.pin_strength) == (True, 0.5)
    bpy.context.view_layer.objects.active = settings.id_data
    assert bpy.ops.supple.remove_entry(collection="seams", index=0) == {"FINISHED"}
    if in_library:
        with pytest.raises(RuntimeError, match="from its library"):
            bpy.ops.supple.remove_entry(collection="fabrics", index=0)


def bound_sleeve(rig, body):
    bound = scenes.part("Bound", scenes.sleeve(), "CLOTH")
    bound.supple.bind_to = body
    scenes.key(rig.pose.bones["Shin"], "rotation_euler", {1: 0.6, 6: 1}, index=0)
    return bound


@pytest.mark.parametrize("carrier", ["object", "bone"])
def test_a_bound_garment_moves_like_a_skinned_one_wherever_the_character_is(scene, carrier):
    rig, body, _ = scenes.limb()
    bound_sleeve(rig, body)
    moved = rig if carrier == "object" else rig.pose.bones["Top"]
    moved.location.x, moved.rotation_euler.z, scene.supple.preroll = 20, 3, 6
    shot = scenes.sample()
    error = scenes.distances(shot.points["Bound"], shot.points["Sleeve"])
    assert error[0].max() < 1e-4
    assert error.max() < 0.02
    assert error[:, -20:].max() < 1e-3
    assert shot.warnings == ()


def test_a_bound_garment_is_held_by_its_pins_and_rests_as_modelled():
    rig, body = scenes.limb(dressed=False)
    bound = bound_sleeve(rig, body)
    scenes.pin(bound, np.arange(90) >= 80)
    scenes.key(rig, "location", {1: 0, 6: 0.2}, index=0)
    np.testing.assert_allclose(scenes.sample().layouts["Bound"].rest, scenes.modelled(bound), atol=1e-6)
    scenes.bake()
    np.testing.assert_allclose(scenes.shown(bound)[80:], scenes.modelled(bound)[80:] + np.array([0.2, 0, 0]), atol=1e-3)


def test_flesh_can_be_bound_followed_and_started_again(scene):
    rig, body = scenes.limb(dressed=False)
    scenes.key(rig, "location", {1: 0, 6: 0.1}, index=0)
    pouch = scenes.part("Pouch", meshes.ball(0.04, 2).moved(0, -0.1, 0.8), "FLESH")
    pouch.supple.bind_to, pouch.supple.flesh.element_size = body, 0.03
    scenes.pin(pouch, scenes.modelled(pouch)[:, 1] > -0.08)
    cover = follower(pouch, meshes.ball(0.042, 4).moved(0, -0.1, 0.8))
    scenes.bake()
    assert scenes.shown(cover).mean(axis=0) == pytest.approx([0.1, -0.1, 0.8], abs=0.005)
    last = scenes.shown(pouch)
    supple.set_start(scene, 6)
    scenes.bake()
    np.testing.assert_allclose(scenes.shown(pouch, 1), last - np.array([0.1, 0, 0]), atol=5e-4)


def test_a_garment_may_be_fitted_to_the_first_frame():
    bound = bound_sleeve(*scenes.limb(dressed=False))
    bound.supple.bind_pose = "FIRST_FRAME"
    points = scenes.sample().points["Bound"]
    np.testing.assert_allclose(points[0], scenes.modelled(bound), atol=1e-5)
    assert scenes.distances(points[-1], points[0]).max() > 0.1


def test_a_bound_skirt_does_not_tear_between_the_legs():
    rig = add_armature("Rig", [(side, None, (x, 0, 1), (x, 0, 0)) for side, x in (("L", 0.1), ("R", -0.1))])
    legs = scenes.joined(*(meshes.capsule(1, 0.06, 0.06, 2, 6).moved(x, 0, 1) for x in (0.1, -0.1)))
    body = add_mesh("Body", legs)
    skin(body, rig, {"L": legs.points[:, 0] > 0, "R": legs.points[:, 0] < 0})
    skirt = scenes.part("Skirt", scenes.sleeve(0.25, around=80, low=0.5), "CLOTH")
    body.supple.kind, skirt.supple.bind_to = "COLLIDER", body
    rig.pose.bones["L"].rotation_euler.x, rig.pose.bones["R"].rotation_euler.x = 0.4, -0.4
    hem = scenes.sample().points["Skirt"][0, :80]
    assert scenes.distances(hem[1:], hem[:-1]).max() < 0.08  # The legs are 0.39 m apart there.


def follower(leader, mesh, name="Dense"):
    obj = scenes.part(name, mesh, "FOLLOWER")
    obj.supple.follow = leader
    return obj


def test_a_thick_follower_rides_on_the_simulated_mesh_and_plays_without_supple(tmp_path):
    sheet = scenes.cloth(side=5)
    scenes.pin(sheet, np.arange(25) < 10)
    dense = follower(sheet, scenes.joined(*(meshes.sheet(0.4, 9).moved(0, 0, z) for z in (0.005, -0.005))))
    assert list(scenes.bake().elements) == ["Sheet"]
    upper, lower = scenes.shown(dense).reshape(2, 9, 9, 3)
    np.testing.assert_allclose(scenes.shown(dense, 1), scenes.modelled(dense), atol=1e-6)
    np.testing.assert_allclose((upper + lower)[::2, ::2].reshape(-1, 3) / 2, scenes.shown(sheet), atol=1e-5)
    np.testing.assert_allclose(scenes.distances(upper, lower), 0.01, atol=1e-5)
    assert scenes.drop(dense) > 0.02
    played, _, _ = scenes.played_without_supple(scenes.save(tmp_path / "shot.blend"), "Dense", 6)
    np.testing.assert_allclose(played, scenes.shown(dense), atol=1e-6)


def test_rigid_pieces_keep_their_shape():
    sheet = scenes.cloth(side=5)
    scenes.pin(sheet, np.arange(25) < 10)
    buckles = follower(sheet, scenes.joined(*(meshes.ball(0.04, 1).moved(0, y, 0.03) for y in (-0.09, 0.1))))
    errors = []
    for buckles.supple.follow_rigidly in (True, False):
        scenes.bake()
        pieces = [points.reshape(2, 8, 3) for points in (scenes.shown(buckles), scenes.modelled(buckles))]
        now, before = (scenes.distances(each[:, None], each[:, :, None]) for each in pieces)
        errors.append(abs(now - before).max())
        assert pieces[0][1, :, 2].mean() < -0.03
    assert errors[0] < 1e-6 < 1e-3 < errors[1]


def test_a_follower_with_no_skin_is_fitted_to_the_rest_pose():
    rig, _, sleeve = scenes.limb()
    rig.pose.bones["Shin"].rotation_euler.x, rig.location.x = 0.5, 5
    dense = follower(sleeve, scenes.sleeve(0.072))
    scenes.bake(2)
    assert scenes.distances(scenes.shown(dense), scenes.shown(sleeve)).max() == pytest.approx(0.002, abs=1e-4)


@pytest.mark.parametrize(
    ("kind", "name", "target", "message"),
    [
        ("FOLLOWER", "follow", None, "is a follower with nothing to Follow"),
        ("FOLLOWER", "follow", "Floor", 'follows "Floor", which is a collider'),
        ("CLOTH", "bind_to", "Prop", 'has "Prop" as its Bind To, but that has no surface in this bake'),
        ("CLOTH", "bind_to", "Sheet", "is bound to an object that is bound to it"),
        ("CLOTH", "attach_to", "Bad", "has itself as its Attach To"),
    ],
)
def test_a_bad_link_is_named(kind, name, target, message):
    scenes.floor(-1)
    scenes.part("Prop", meshes.sheet(1, 2), "NONE")
    bad = scenes.part("Bad", meshes.sheet(1, 2).moved(0, 0, 1), kind)
    scenes.cloth().supple.bind_to = bad if target == "Sheet" else None
    setattr(bad.supple, name, target and bpy.data.objects[target])
    with pytest.raises(supple.SuppleError, match=f'"Bad" {message}'):
        scenes.bake()


def test_a_character_is_the_same_in_a_centimetre_scene(scene):
    def sample():
        shot = scenes.sample()
        return [*(shot.points[name] for name in ("Bound", "Sleeve", "Ball")), shot.layouts["Dense"].follow_offsets]

    rig, body, sleeve = scenes.limb()
    ball = add_object("Ball")
    ball.supple.kind, ball.supple.collider.shape, ball.location.z = "COLLIDER", "SPHERE", 3
    loose = bound_sleeve(rig, body), follower(sleeve, scenes.sleeve(0.072).turned("z", 5).moved(0, 0, -0.03)), ball
    rig.location.x, scene.supple.preroll = 2, 3
    in_metres = sample()
    for obj in (rig, *loose):
        obj.location, obj.scale = 100 * obj.location, (100, 100, 100)
    scene.unit_settings.scale_length = 0.01
    for found, expected in zip(sample(), in_metres, strict=True):
        np.testing.assert_allclose(found, expected, atol=2e-3)
