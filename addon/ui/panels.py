"""The Supple panel of the Physics tab."""

import math
import textwrap
from collections.abc import Iterable
from contextlib import suppress

from bpy.types import Context, Panel, PropertyGroup, UILayout

from ..api import baking, status, upkeep
from ..errors import SuppleError
from ..parameters import groups
from ..parameters.declaration import Group
from ..scene import cast, properties, stack, world
from .operators import last_errors

_CHARACTER_PIXELS, _MARGIN_PIXELS = 6.2, 70


def _draw_parameters(layout: UILayout, group: Group, settings: PropertyGroup, names: Iterable[str] = ()) -> None:
    """Draw the named parameters, or all. An illegal value turns red."""
    column = layout.column()
    column.use_property_split, column.use_property_decorate = True, False
    for parameter in [group[name] for name in names] or group:
        row = column.row()
        row.alert = not parameter.accepts(getattr(settings, parameter.name))
        row.prop(settings, properties.shown_name(parameter))


def _draw_text(layout: UILayout, context: Context, text: str, icon: str) -> None:
    """Labels do not wrap by themselves."""
    pixels = context.region.width / context.preferences.system.ui_scale - _MARGIN_PIXELS
    column = layout.column(align=True)
    column.scale_y = 0.8
    for number, line in enumerate(textwrap.wrap(text, max(16, int(pixels / _CHARACTER_PIXELS)))):
        column.label(text=line, icon="BLANK1" if number else icon, translate=False)


class _PhysicsPanel(Panel):
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "physics"


class SUPPLE_PT_object(_PhysicsPanel):
    bl_label = "Supple"

    @classmethod
    def poll(cls, context: Context) -> bool:
        obj = context.object
        return bool(obj and (obj.type in cast.SURFACE_TYPES or obj.supple.kind != "NONE"))

    def draw(self, context: Context) -> None:
        obj, settings = context.object, context.object.supple
        names = ["kind", *["state"] * (settings.kind != "NONE"), *["triangulate"] * (settings.kind in groups.MATERIALS)]
        _draw_parameters(self.layout, groups.OBJECT, settings, names)
        if settings.kind in groups.MATERIALS:
            for warning in stack.warnings(context.scene, obj):
                _draw_text(self.layout, context, warning, "ERROR")
            for modifier in stack.stray_rig(obj):
                text = f'The next bake moves "{modifier.name}" above Supple. Use Pin to Last to keep it below.'
                _draw_text(self.layout, context, text, "INFO")


class _Subpanel(_PhysicsPanel):
    bl_parent_id = "SUPPLE_PT_object"
    kinds: tuple[str, ...] = (*groups.MATERIALS, "COLLIDER")

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(context.object and context.object.supple.kind in cls.kinds)


class _GroupPanel(_Subpanel):
    group: Group

    def draw(self, context: Context) -> None:
        settings = context.object.supple
        self.layout.active = settings.state != "OFF"
        _draw_parameters(self.layout, self.group, getattr(settings, self.group.title.lower()))


class SUPPLE_PT_cloth(_GroupPanel):
    bl_label, group, kinds = "Cloth", groups.CLOTH, ("CLOTH",)


class SUPPLE_PT_flesh(_GroupPanel):
    bl_label, group, kinds = "Flesh", groups.FLESH, ("FLESH",)


class SUPPLE_PT_contact(_GroupPanel):
    bl_label, group = "Contact", groups.CONTACT


class SUPPLE_PT_pins(_Subpanel):
    bl_label, kinds = "Pins", tuple(groups.MATERIALS)

    def draw(self, context: Context) -> None:
        layout, obj = self.layout, context.object
        layout.active = obj.supple.state != "OFF"
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop_search(obj.supple, "pin_group", obj, "vertex_groups")
        if obj.supple.pin_group:
            _draw_parameters(layout, groups.OBJECT, obj.supple, ["pin_frequency"])


class SUPPLE_PT_bake(_Subpanel):
    bl_label = "Bake"

    def draw(self, context: Context) -> None:
        if bake := baking.running.get(context.scene.session_uid):
            progress = bake.progress()
            self.layout.progress(text=str(progress), factor=progress.done / progress.total)
            self.layout.operator("supple.stop", text="Stop (Esc)", icon="CANCEL")
            return
        row = self.layout.split(factor=0.7, align=True)
        row.scale_y = 1.3
        row.operator("supple.bake", icon="PLAY")
        row.operator("supple.clear")
        self._draw_status(context)

    def _draw_status(self, context: Context) -> None:
        layout, scene, obj = self.layout, context.scene, context.object
        if error := last_errors.get(scene.session_uid):
            box = layout.box()
            box.alert = True
            _draw_text(box, context, error, "CANCEL")
        if obj.supple.kind not in groups.MATERIALS:
            return
        state = status.of(obj)
        _draw_text(layout, context, state.text, "ERROR" if state.missing else "INFO")
        shown_above = set(stack.warnings(scene, obj))
        for warning in (warning for warning in state.warnings if warning not in shown_above):
            _draw_text(layout, context, warning, "ERROR")
        with suppress(SuppleError):  # Baking explains a bad cache directory.
            if upkeep.unfinished_folder(scene):
                if not state.unfinished:
                    layout.operator("supple.play_unfinished")
                layout.operator("supple.discard_unfinished")


class SUPPLE_PT_scene(_Subpanel):
    bl_label = "Scene Settings"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        scene, settings = context.scene, context.scene.supple
        hidden = () if settings.use_frame_range else ("frame_start", "frame_end")
        _draw_parameters(self.layout, groups.SCENE, settings, [p.name for p in groups.SCENE if p.name not in hidden])
        with suppress(SuppleError):
            _draw_text(self.layout, context, f"Gravity is {math.hypot(*world.gravity(scene)):.3g} m/s²", "INFO")


CLASSES = (
    SUPPLE_PT_object,
    SUPPLE_PT_bake,
    SUPPLE_PT_cloth,
    SUPPLE_PT_flesh,
    SUPPLE_PT_pins,
    SUPPLE_PT_contact,
    SUPPLE_PT_scene,
)
