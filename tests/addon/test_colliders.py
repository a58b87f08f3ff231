"""Which surface collides, how often it is sampled, walls and spheres, and the switches that turn contact off."""

import bpy
import numpy as np
import pytest

import meshes
import supple
from stage import add_armature, add_group, add_mesh, add_object, skin

from . import scenes


def ball_on_a_bone(cuts=2):
    """Of radius 0.1 m, 0.5 m from the bone's head. The bone's Z turns it about the world's."""
    rig, mesh = add_armature("Rig", [("Arm", None, (0, 0, 0), (0, 0.5, 0))]), meshes.ball(0.1, cuts).moved(0, 0.5, 0)
    ball = add_mesh("Ball", mesh)
    skin(ball, rig, {"Arm": np.ones(len(mesh.points))})
    ball.parent, ball.supple.kind = rig, "COLLIDER"
    return rig, ball


def swing(rig, degrees):
    scenes.key(rig.pose.bones["Arm"], "rotation_euler", dict(enumerate(np.radians(degrees), start=1)), index=2)


def test_a_swinging_limb_is_sampled_on_its_arc_and_a_slow_one_only_on_frames():
    scenes.cloth(z=1)
    swing(ball_on_a_bone()[0], [0, 2, 4, 64, 124, 184])
    between = scenes.sample().between["Ball"]
    assert [len(samples) for samples in between] == [0, 0, 0, 7, 7, 7]
    for share, points in between[4].items():
        np.testing.assert_allclose(points, scenes.shown("Ball", 4 + share), atol=1e-6)


def test_a_straight_path_held_keys_and_wrapped_angles_get_no_samples_in_between(scene):
    scenes.cloth(z=1)
    rig, _ = ball_on_a_bone()
    scenes.key(rig, "location", {frame: 0.5 * frame for frame in range(8)}, index=0)
    assert not any(scenes.sample().between["Ball"])
    rig.animation_data_clear()
    swing(rig, [140, 155, 170, -175, -160, -145])
    assert not scenes.sample().between["Ball"][3]
    rig.animation_data_clear()
    rig.pose.bones["Arm"].driver_add("rotation_euler", 2).driver.expression = "floor(frame)"
    assert not any(scenes.sample().between["Ball"])


def test_rigid_bodies_fall_on_while_a_limb_is_sampled_between_frames():
    scenes.cloth(z=1)
    bpy.context.view_layer.objects.active = scenes.part("Stone", meshes.ball(0.1, 1).moved(5, 0, 0), "COLLIDER")
    bpy.ops.rigidbody.object_add()
    fall = scenes.sample().points["Stone"]
    swing(ball_on_a_bone()[0], 60 * np.arange(6))
    shot = scenes.sample()
    assert all(shot.between["Ball"][1:])
    np.testing.assert_allclose(shot.points["Stone"], fall, atol=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("how", ["straight", "swinging"])
def test_c4_a_fast_ball_never_passes_through_a_sheet(scene, how):
    rig, ball = ball_on_a_bone(cuts=4)
    sheet = scenes.hanging(size=1, side=40)
    if how == "straight":
        scene.frame_end = 5
        scenes.key(rig, "location", {frame: 0.5 * frame - 1.9 for frame in range(7)}, index=1)
    else:
        scene.frame_end, rig.location.x = 4, -0.5
        swing(rig, [-170, -110, -50, 10])
    scenes.bake()
    assert scenes.crossings(sheet, ball) == 0
    # Had the ball passed through unseen, the sheet would hang as it did.
    assert scenes.shown(sheet)[:, 1].max() > 0.3


def test_only_the_chosen_faces_collide():
    floor = scenes.part("Floor", meshes.sheet(4, 3), "COLLIDER")
    floor.supple.collider.face_group = add_group(floor, "Left", scenes.modelled(floor)[:, 0] <= 0)
    left, right = scenes.cloth("Left", side=3, z=0.01), scenes.cloth("Right", side=3, z=0.01)
    left.location.x, right.location.x = -1, 1
    scenes.bake()
    assert scenes.drop(left) < 0 < 0.05 < scenes.drop(right)


def test_the_surface_is_taken_above_the_chosen_modifier():
    floor, sheet = scenes.floor(), scenes.cloth(side=3, z=0.01)
    floor.modifiers.new("Lower", "DISPLACE").strength = -0.05
    floor.modifiers.new("Mask", "MASK").vertex_group = add_group(floor, "Shown", np.zeros(4))
    floor.supple.collider.above_modifier = "Mask"
    scenes.bake()
    assert scenes.drop(sheet) == pytest.approx(0.023, abs=0.001)
    assert floor.modifiers.keys() == ["Lower", "Mask"]


def test_a_group_survives_the_modifiers_of_a_collider():
    floor = scenes.floor()
    floor.supple.collider.face_group = add_group(floor, "All", np.ones(4))
    floor.modifiers.new("Subdivision", "SUBSURF").levels = 2
    scenes.cloth(z=1)
    assert len(scenes.sample().layouts["Floor"].triangles) == 32


def barrier(shape, **placement):
    empty = add_object("Barrier")
    empty.supple.kind, empty.supple.collider.shape = "COLLIDER", shape
    for name, value in placement.items():
        setattr(empty, name, value)
    return empty


def test_a_wall_holds_far_from_its_empty_and_is_solid_behind():
    barrier("WALL", location=(30, 0, 0), scale=(0.01, -0.01, 0.01))
    above, below = scenes.cloth("Above", side=3, z=0.02), scenes.cloth("Below", side=3, z=-0.02)
    below.location.y = 1
    above.supple.contact.allow_object_intersection = True
    scenes.bake(8)
    for sheet in (above, below):
        np.testing.assert_allclose(scenes.shown(sheet)[:, 2], 0.002, atol=5e-4)


def test_a_wall_that_tilts_lifts_cloth():
    scenes.key(barrier("WALL"), "rotation_euler", {1: 0, 8: 0.2}, index=0)
    sheet = scenes.cloth(side=3, z=0.003)
    sheet.location.y = 1
    scenes.bake(14)
    np.testing.assert_allclose(scenes.shown(sheet) @ (0, -np.sin(0.2), np.cos(0.2)), 0.002, atol=1e-3)


@pytest.mark.parametrize("inside", [False, True])
def test_a_sphere_holds_cloth_outside_or_inside(inside):
    sphere = barrier("SPHERE", empty_display_size=0.1, scale=(2, 2, 2))
    sphere.supple.collider.inside = inside
    sheet = scenes.cloth(size=0.1, side=7, z=-0.15 if inside else 0.22)
    scenes.bake(8)
    clearance = (np.linalg.norm(scenes.motion(sheet), axis=2) - 0.2) * (-1 if inside else 1)
    assert clearance.min() > 0
    assert clearance[-1].min() < 0.003


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("face_group", "Gone", 'has no vertex group "Gone" for its faces'),
        ("face_group", "Corner", 'has no whole face in the vertex group "Corner"'),
        ("above_modifier", "Gone", 'has no modifier "Gone"'),
    ],
)
def test_a_bad_collider_setting_is_named(name, value, message):
    scenes.cloth(z=1)
    floor = scenes.floor()
    add_group(floor, "Corner", np.arange(4) == 0)
    setattr(floor.supple.collider, name, value)
    with pytest.raises(supple.SuppleError, match=f'"Floor" {message}'):
        scenes.bake()


@pytest.mark.parametrize(
    ("under", "upper", "lower", "passes"),
    [
        ("CLOTH", {"allow_object_intersection": True}, {}, True),
        ("COLLIDER", {}, {"allow_object_intersection": True}, True),
        ("CLOTH", {"allow_group_intersection": True, "allow_self_intersection": True}, {}, False),
        ("CLOTH", {"allow_group_intersection": True}, {"group": "Extra"}, True),
        ("COLLIDER", {"allow_group_intersection": True}, {}, True),
        ("CLOTH", {"allow_group_intersection": True, "group": "Hero"}, {"group": "Hero"}, False),
        ("COLLIDER", {"ignore_group": "All"}, {}, True),
        ("COLLIDER", {}, {"ignore_group": "All"}, True),
    ],
)
def test_one_sides_switch_lets_two_objects_pass(under, upper, lower, passes):
    falling, held = scenes.cloth("Upper", 0.2, 3, z=0.01), scenes.part("Lower", meshes.sheet(0.5, 3), under)
    scenes.pin(held, np.ones(9))
    for obj, switches in ((falling, upper), (held, lower)):
        add_group(obj, "All", np.ones(9))
        for name, value in switches.items():
            setattr(obj.supple.contact, name, value)
    assert scenes.bake().warnings == []
    assert (scenes.drop(falling) > 0) == passes


def test_an_object_may_pass_through_itself():
    both = scenes.part("Both", scenes.joined(meshes.sheet(0.5, 3), meshes.sheet(0.2, 3).moved(0, 0, 0.01)), "CLOTH")
    scenes.pin(both, np.arange(18) < 9)
    for both.supple.contact.allow_self_intersection in (False, True):
        scenes.bake()
        assert (scenes.shown(both)[9:, 2].max() < 0) == both.supple.contact.allow_self_intersection


def test_the_ignore_group_is_local():
    scenes.floor()
    strip = scenes.cloth(side=9, z=0.005)
    x = scenes.modelled(strip)[:, 0]
    strip.supple.contact.ignore_group = add_group(strip, "Tucked", x > 0.11)
    scenes.bake()
    assert scenes.shown(strip)[x > 0.19, 2].max() < -0.01
    assert scenes.shown(strip)[x < 0.06, 2].min() > 0


@pytest.mark.parametrize("outer", ["A", "B"])
def test_the_higher_layer_ends_up_outside_and_the_report_says_where(scene, outer):
    scene.use_gravity = False
    scenes.part("Body", meshes.capsule(0.4, 0.05, 0.05, 3, 3).moved(0, 0, 0.3), "COLLIDER")
    z, tubes = np.linspace(0, 0.2, 8), {}
    for name, radii in (("A", np.linspace(0.066, 0.074, 8)), ("B", np.linspace(0.074, 0.066, 8))):
        tubes[name] = scenes.part(name, meshes.tube(z, radii, radii, 24), "CLOTH")
        tubes[name].supple.layer, tubes[name].supple.cloth.strain_limit = int(name == outer), 0
        add_group(tubes[name], "waist", np.ones(192))
    report = scenes.bake(2)
    radii = {name: np.linalg.norm(scenes.shown(tube, 1)[:, :2], axis=1) for name, tube in tubes.items()}
    assert (radii.pop(outer) > radii.popitem()[1]).all()
    assert scenes.crossings(*tubes.values()) == 0
    event = scenes.events(report, "UNTANGLED")[0]
    assert (event["frame"], event["region"]) == (1, "waist")
    assert event["place"][2] == pytest.approx(0.1, abs=0.04)
    assert f'"{event["part"]}" started with {event["amount"]:.0f} crossings (near "waist";' in report.warnings[0]


def test_a_place_is_named_after_its_bone_before_any_other_group():
    _, _, sleeve = scenes.limb()
    add_group(sleeve, "Paint", np.ones(90))
    regions = scenes.sample().layouts["Sleeve"].regions
    assert regions[[0, -1]].tolist() == [1, 0]
