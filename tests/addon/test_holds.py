"""Keyed and painted pins, the leash, and attachments."""

import numpy as np
import pytest

import meshes
import supple
from stage import add_armature, add_group, add_mesh, skin

from . import scenes


@pytest.mark.parametrize("how", ["keys", "driver"])
def test_animated_strength_lets_the_pins_go(how):
    sheet = scenes.hanging()
    if how == "keys":
        scenes.key(sheet.supple, "pin_strength", {3: 1, 4: 0})
    else:
        sheet.supple.driver_add("pin_strength").driver.expression = "frame < 3.5"
    sheet.hide_viewport = True
    scenes.bake(8)
    sheet.hide_viewport = False
    top = scenes.motion(sheet)[:, -6:, 2].mean(axis=1)
    np.testing.assert_allclose(top[:3], 0.2, atol=1e-6)
    assert top[-1] < 0.1


def test_a_lighter_pin_sags_further_and_strength_scales_it():
    pieces = [meshes.sheet(0.1, 2).moved(x, 0, 0) for x in (0, 1)]
    sheet = scenes.part("Sheet", scenes.joined(*pieces), "CLOTH")
    scenes.pin(sheet, np.repeat([1, 0.4], 4))
    sheet.supple.pin_strength = 0.5
    scenes.bake(16)
    sag = -scenes.shown(sheet)[[0, 4], 2]
    assert sag == pytest.approx(9.81 / (2 * np.pi * 5) ** 2 * np.array([1, 4]), rel=0.05)


def test_the_painted_leash_bounds_the_distance_from_the_animated_mesh():
    sheet = scenes.cloth()
    weights = (scenes.modelled(sheet)[:, 0] + 0.2) / 0.4
    scenes.key(sheet, "location", {1: 0, 8: 0.2}, index=2)
    sheet.supple.leash_distance = 0.04
    animated = np.array([scenes.shown(sheet, frame) for frame in range(1, 17)])
    add_group(sheet, "Leash", weights)
    for sheet.supple.leash_group, allowed in (("", 0.04), ("Leash", 0.04 * weights)):
        scenes.bake(16)
        stray = scenes.distances(scenes.motion(sheet), animated)
        assert (stray - allowed).max() < 1e-3
        np.testing.assert_allclose(stray[-1], allowed, atol=2e-3)


def strap_on_a_shin():
    rig, body = scenes.limb(dressed=False)
    scenes.key(rig.pose.bones["Shin"], "rotation_euler", {1: 0, 8: 0.8}, index=0)
    strip = meshes.sheet(1, 5).scaled(0.03, 0.2, 1).turned("x", 90).moved(0, -0.055, 0.1)
    strap, twin = scenes.part("Strap", strip, "CLOTH"), add_mesh("Twin", strip)
    skin(twin, rig, {"Shin": np.ones(25)})
    strap.supple.attach_to, strap.supple.attach_group = body, add_group(strap, "Top", np.arange(25) >= 20)
    return strap, twin


def test_a_strap_holds_on_to_a_deforming_collider_by_its_group_or_whole():
    strap, twin = strap_on_a_shin()
    for strap.supple.attach_group in ("Top", ""):
        scenes.bake(10)
        stray = scenes.distances(scenes.motion(strap), scenes.motion(twin))
        assert stray[:, 20:].max() < 1e-3
        assert (stray[:, :5].max() > 0.01) == bool(strap.supple.attach_group)


def test_a_doubtful_attachment_is_named():
    strap, _ = strap_on_a_shin()
    strap.location.x = 1
    assert '"Strap" is 0.94 m from the surface of "Body"' in scenes.sample().warnings[0]
    strap.supple.attach_group = add_group(strap, "Empty", np.zeros(25))
    with pytest.raises(supple.SuppleError, match='"Strap" has no weight in its Attach Group "Empty"'):
        scenes.bake()


def on_the_fabric(points, triangle):
    """In the triangle's own frame."""
    origin, along, third = triangle[0], triangle[1] - triangle[0], triangle[2] - triangle[0]
    normal = np.cross(along, third)
    axes = np.array([along, np.cross(normal, along), normal])
    return (points - origin) @ (axes / np.linalg.norm(axes, axis=1, keepdims=True)).T


@pytest.mark.slow
def test_c8_two_skirts_keep_their_order_and_a_button_its_place(scene):
    scene.frame_end = 20
    rig, skirts = add_armature("Rig", [("Hips", None, (0, 0, 0), (0, 0, 1))]), []
    scenes.key(rig.pose.bones["Hips"], "rotation_euler", {2: 0, 14: np.pi}, index=1)
    hip = scenes.part("Hip", meshes.capsule(0.2, 0.13, 0.13, 4, 1).moved(0, 0, 0.4), "COLLIDER")
    for layer, name in enumerate(("Inner", "Outer")):
        radii = np.linspace(0.22, 0.15, 11) + 0.005 * layer
        skirts.append(scenes.part(name, meshes.tube(np.linspace(0, 0.4, 11), radii, radii, 32), "CLOTH"))
        scenes.pin(skirts[-1], np.arange(352) >= 320)
        skirts[-1].supple.layer = layer
    for obj in (hip, *skirts):
        skin(obj, rig, {"Hips": np.ones(len(obj.data.vertices))})
    corners = [160, 161, 193]
    a, b, c = scenes.modelled(skirts[1])[corners]
    normal = np.cross(b - a, c - a)
    centre = (a + b + c) / 3 + 0.005 * normal / np.linalg.norm(normal)
    button = scenes.part("Button", meshes.ball(0.0075, 2).scaled(0.2, 1, 1).moved(*centre), "CLOTH")
    button.supple.attach_to = skirts[1]

    scenes.bake()

    assert scenes.crossings(*skirts) == 0
    inner, outer = (np.linalg.norm(scenes.motion(skirt)[:, :, :2], axis=2).mean(axis=1) for skirt in skirts)
    assert (outer > inner).all()
    frames = zip(scenes.motion(button), scenes.motion(skirts[1]), strict=True)
    places = np.array([on_the_fabric(points, skirt[corners]) for points, skirt in frames])
    assert scenes.distances(places, places[0]).max() < 1e-3
    assert scenes.shown(button)[:, 0].mean() < -0.1
