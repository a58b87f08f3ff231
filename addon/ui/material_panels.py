"""What an object is made of, and how a garment is cut and sewn."""

from bpy.types import Context, PropertyGroup, UILayout

from ..parameters.groups import SEAM
from ..parameters.materials import CLOTH, FABRIC, FLESH
from ..scene import properties
from . import drawing
from .drawing import SettingsPanel

_OF_THE_SOLID = ("model", "youngs_modulus", "poisson_ratio", "density", "shrink", "element_size", "stiffness_damping")
_BY_REST_SHAPE = {"SHAPE_KEY": ("rest_key",), "UV": ("rest_uv_map", "pattern_scale")}
_ELSEWHERE = ("rest_shape", "rest_from_geometry", "sew", *_BY_REST_SHAPE["SHAPE_KEY"], *_BY_REST_SHAPE["UV"])


class SUPPLE_PT_cloth(SettingsPanel):
    bl_label, kinds = "Cloth", ("CLOTH",)

    def draw_settings(self, _context: Context, settings: PropertyGroup) -> None:
        drawing.parameters(self.layout, CLOTH, settings.cloth, [p.name for p in CLOTH if p.name not in _ELSEWHERE])


class SUPPLE_PT_flesh(SettingsPanel):
    bl_label, kinds = "Flesh", ("FLESH",)

    def draw_settings(self, _context: Context, settings: PropertyGroup) -> None:
        flesh = settings.flesh
        drawing.parameters(self.layout, FLESH, flesh, _OF_THE_SOLID)
        has_firm_parts = bool(flesh.firm_group) or properties.guides(flesh)
        drawing.parameters(self.layout, FLESH, flesh, ["firm_group", *["firmness"] * has_firm_parts])


class SUPPLE_PT_rigged_flesh(SettingsPanel):
    bl_label, kinds = "Rigged Flesh", ("FLESH",)

    def draw_settings(self, _context: Context, settings: PropertyGroup) -> None:
        flesh = settings.flesh
        drawing.parameters(self.layout, FLESH, flesh, ["follow_rig", "region_group"])
        if flesh.follow_rig:
            drawing.parameters(
                self.layout, FLESH, flesh, ["depth", "depth_group", *["keep_volume"] * (not flesh.region_group)]
            )
        if properties.guides(flesh):
            drawing.parameters(self.layout, FLESH, flesh, ["floppy_thickness", "floppy_frequency", "sag"])


class _GarmentPanel(SettingsPanel):
    bl_options, kinds = {"DEFAULT_CLOSED"}, ("CLOTH",)

    def entry_box(self, collection: str, index: int, title: str) -> UILayout:
        box = self.layout.box()
        row = box.row()
        row.label(text=title, translate=False)
        remove = row.operator("supple.remove_entry", text="", icon="X", emboss=False)
        remove.collection, remove.index = collection, index
        return box


class SUPPLE_PT_fabrics(_GarmentPanel):
    bl_label = "Fabrics by Material"

    def draw_settings(self, _context: Context, settings: PropertyGroup) -> None:
        for index, fabric in enumerate(settings.fabrics):
            drawing.parameters(self.entry_box("fabrics", index, f"Fabric {index + 1}"), FABRIC, fabric)
        self.layout.operator("supple.add_fabric", icon="ADD")


class SUPPLE_PT_rest(_GarmentPanel):
    bl_label = "Rest Shape and Folds"

    def draw_settings(self, context: Context, settings: PropertyGroup) -> None:
        shape = settings.cloth.rest_shape
        names = ["rest_shape", *_BY_REST_SHAPE.get(shape, ()), *["rest_from_geometry"] * (shape != "UV")]
        drawing.parameters(self.layout, CLOTH, settings.cloth, names)
        self.layout.operator("supple.set_fold")
        if context.mode != "EDIT_MESH":
            drawing.text(self.layout, context, "For pleats, select edges in Edit Mode.", "INFO")


class SUPPLE_PT_sewing(_GarmentPanel):
    bl_label = "Sewing"

    def draw_settings(self, context: Context, settings: PropertyGroup) -> None:
        drawing.parameters(self.layout, CLOTH, settings.cloth, ["sew"])
        for index, seam in enumerate(settings.seams):
            box = self.entry_box("seams", index, f"Seam {index + 1}")
            column = drawing.parameters(box, SEAM, seam, ["group", "other"])
            drawing.one(column, SEAM["other_group"], seam, seam.other or context.object)
            drawing.one(column, SEAM["flip"], seam, None)
        self.layout.operator("supple.add_seam", icon="ADD")


CLASSES = (
    SUPPLE_PT_cloth,
    SUPPLE_PT_flesh,
    SUPPLE_PT_rigged_flesh,
    SUPPLE_PT_fabrics,
    SUPPLE_PT_rest,
    SUPPLE_PT_sewing,
)
