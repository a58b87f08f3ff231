"""What cloth and flesh are made of."""

from collections.abc import Iterator
from dataclasses import replace

from .declaration import MILLIMETRES, Choice, Group, Item, Link, Number, Switch, Text, Values, vertex_group

_MILLISECONDS = ("ms", 1e-3)


def _shrink(tooltip: str) -> Number:
    tooltip = f"Rest size as a share of the modelled size, reached over the first quarter second. {tooltip}"
    return Number("shrink", "Shrink", tooltip, 1.0, above=0, soft=(0.5, 1.5))


def _damping(name: str, label: str, tooltip: str, default: float) -> Number:
    return Number(name, label, tooltip, default, unit="s", at_least=0, soft=(0, 0.1), shown_as=_MILLISECONDS)


def _poisson_ratio(tooltip: str, default: float) -> Number:
    return Number("poisson_ratio", "Poisson's Ratio", tooltip, default, above=-1, below=0.5, soft=(-0.9, 0.49))


CLOTH = Group(
    "Cloth",
    "object.supple.cloth",
    (
        Choice(
            "model",
            "Model",
            "How the sheet resists being stretched",
            "BARAFF_WITKIN",
            items=(
                Item(0, "BARAFF_WITKIN", "Woven", "Threads along the object's X and Y axes (Baraff-Witkin)"),
                Item(1, "NEO_HOOKEAN", "Rubber", "The same in every direction, like latex (neo-Hookean)"),
            ),
        ),
        Number(
            "youngs_modulus",
            "Stiffness",
            "Young's modulus of the sheet. Lower it for fabric that stretches under its own weight, like a knit",
            825.0,
            unit="N/m",
            above=0,
            soft=(1, 1e5),
        ),
        _poisson_ratio("How much the fabric narrows when it is stretched. Below 0 it widens", 0.35),
        Number(
            "density",
            "Density",
            "Mass of a square metre: about 0.05 for silk, 0.15 for a shirt and 0.4 for denim. Heavier fabric "
            "stretches more and floats less",
            0.15,
            unit="kg/m²",
            above=0,
            soft=(0.01, 2),
        ),
        Number(
            "bend",
            "Bend",
            "Flexural rigidity. Low values give many fine folds, and high values a few broad ones",
            8.3e-6,
            unit="N·m",
            at_least=0,
            soft=(0, 1e-2),
            shown_as=("µN·m", 1e-6),
        ),
        _shrink("Below 1 the fabric tightens, and above 1 it goes slack"),
        Number(
            "pressure",
            "Pressure",
            "Positive values inflate a closed mesh, whichever way its faces point, and negative ones crush it. "
            "An open sheet is pushed along its normals",
            0.0,
            unit="Pa",
            soft=(-1000, 1000),
        ),
        Number(
            "strain_limit",
            "Strain Limit",
            "The most that the fabric may stretch beyond its rest size: 0.05 is 5 %. It starts to hold at about "
            "70 % of that, and at most 0.015 early. 0 turns the limit off",
            0.05,
            at_least=0,
            soft=(0, 1),
        ),
        _damping("stiffness_damping", "Damping", "Raise it to calm fabric that bounces as it stretches", 0.001),
        _damping("bend_damping", "Fold Damping", "Raise it for slow, soft folds. At 0 cloth flutters like paper", 0.02),
        Switch(
            "rest_from_geometry",
            "Keep Modelled Folds",
            "Collars and creases keep the form that they have in the rest shape. When off, the fabric tries to "
            "lie flat",
            True,
        ),
        Choice(
            "rest_shape",
            "Rest Shape",
            "The shape in which the fabric is relaxed",
            "FIRST_FRAME",
            items=(
                Item(0, "FIRST_FRAME", "First Frame", "As it is posed on the first frame, or when the pre-roll begins"),
                Item(1, "MESH", "Mesh", "As it was modelled, without shape keys or deforming modifiers"),
                Item(2, "SHAPE_KEY", "Shape Key", "One shape key at full strength, without deforming modifiers"),
                Item(3, "UV", "UV Pattern", "The flat pattern in a UV map, with the warp threads along U"),
            ),
        ),
        Text(
            "rest_key", "Shape Key", "The shape key that holds the rest shape", "", among="data.shape_keys.key_blocks"
        ),
        Text(
            "rest_uv_map",
            "UV Map",
            "The UV map that holds the flat pattern. Leave it empty for the one that renders",
            "",
            among="data.uv_layers",
        ),
        Number(
            "pattern_scale",
            "Pattern Scale",
            "The real length of one UV unit. 0 gives the pattern the same area as the mesh",
            0.0,
            unit="m",
            at_least=0,
            soft=(0, 10),
        ),
        Switch(
            "sew", "Sew Loose Edges", "Edges that belong to no face are seams, and close before the first frame", False
        ),
    ),
)

FLESH = Group(
    "Flesh",
    "object.supple.flesh",
    (
        Choice(
            "model",
            "Model",
            "How the solid resists being deformed. The two differ only under a large squash or stretch",
            "NEO_HOOKEAN",
            items=(
                Item(0, "NEO_HOOKEAN", "Neo-Hookean", "Stable neo-Hookean. Recovers from being crushed"),
                Item(1, "NEO_HOOKEAN_LOG_FREE", "Log-Free", "Stable neo-Hookean without its logarithmic term"),
            ),
        ),
        Number(
            "youngs_modulus",
            "Stiffness",
            "Young's modulus: about 3 kPa for fat, 10 kPa for jelly, 100 kPa for firm flesh and 1000 kPa for rubber. "
            "Until you set it, a Region or Follow Rig makes it softer",
            1e5,
            unit="Pa",
            above=0,
            soft=(1e3, 1e7),
            shown_as=("kPa", 1e3),
            defaults_by_case=(("region", 2.5e3), ("rigged", 1e4)),
        ),
        _poisson_ratio("How much it bulges when squashed. Near 0.5 it keeps its volume, and at 0 it is foam", 0.45),
        Number(
            "density",
            "Density",
            "Mass of a cubic metre: 1000 for water and flesh. A heavier body sags more and wobbles more slowly",
            1000.0,
            unit="kg/m³",
            above=0,
            soft=(10, 5000),
        ),
        _shrink("Below 1 the body contracts, and above 1 it swells"),
        Number(
            "element_size",
            "Element Size",
            "Size of the hidden tetrahedra. Smaller ones bend in finer detail and bake more slowly. Thin "
            "parts get a half or a quarter of it. 0 chooses a size from the mesh",
            0.0,
            unit="m",
            at_least=0,
            soft=(0, 0.5),
            shown_as=MILLIMETRES,
        ),
        replace(
            _damping("stiffness_damping", "Damping", "Raise it to make the jiggle die away sooner", 0.01),
            defaults_by_case=(("region", 0.006),),
        ),
        vertex_group("firm_group", "Firm Group", "Flesh is firmer under these vertices, by the factor Firmness"),
        Number(
            "firmness",
            "Firmness",
            "Multiplies Stiffness where Firm Group has weight 1. With no such group it stiffens floppy parts, as "
            "cartilage does",
            20.0,
            above=0,
            soft=(0.1, 100),
        ),
        Switch(
            "follow_rig",
            "Follow Rig",
            "The inside follows the animated mesh, whatever deforms it, and the outside jiggles and gives way. All of "
            "the animation is kept",
            False,
        ),
        vertex_group(
            "region_group",
            "Region",
            "Only these vertices are simulated, and a weight below 1 shows that share of it. The rest plays the "
            "animation. Empty is all",
        ),
        Number(
            "depth",
            "Depth",
            "How far under the skin the flesh is soft. Deeper flesh jiggles more, and more slowly. A limb is never "
            "soft beyond three quarters of the way to its middle. 0 takes 40 mm, or more on a body over 2 m, and "
            "twice that if anything is painted",
            0.0,
            unit="m",
            at_least=0,
            soft=(0, 0.5),
            shown_as=MILLIMETRES,
        ),
        vertex_group("depth_group", "Depth Group", "Multiplies the depth. At weight 0 the skin lies on bone"),
        Number(
            "keep_volume",
            "Keep Volume",
            "If skinning squeezes a whole body below this share of its volume, it swells back where it was squeezed. "
            "0 leaves the volume to the animation. A Region always does",
            0.98,
            at_least=0,
            at_most=1,
            soft=(0, 1),
        ),
        Number(
            "floppy_thickness",
            "Floppy Below",
            "Parts that are thinner than this, such as ears, have no bone and flop as a whole. 0 takes 1/250 of the "
            "body's size",
            0.0,
            unit="m",
            at_least=0,
            soft=(0, 0.2),
            shown_as=MILLIMETRES,
        ),
        Number(
            "floppy_frequency",
            "Swing",
            "How quickly a floppy part swings back to its animation. Lower it for more flop",
            3.0,
            unit="Hz",
            at_least=0,
            soft=(0, 10),
        ),
        Choice(
            "sag",
            "Sag",
            "How much of its weight pulls the flesh away from the animation",
            "NONE",
            items=(
                Item(0, "NONE", "None", "It was sculpted and animated with its weight, so still flesh is as animated"),
                Item(1, "TILT", "When Tilted", "It sags as far as it is turned from how it starts"),
                Item(2, "FULL", "Full", "It was sculpted weightless, and sags from the start"),
            ),
        ),
    ),
)

_BY_FABRIC = (
    "youngs_modulus",
    "poisson_ratio",
    "density",
    "bend",
    "shrink",
    "strain_limit",
    "stiffness_damping",
    "bend_damping",
)
FABRIC = Group(
    "Fabric",
    "object.supple.fabrics[]",
    (
        Link("material", "Material", "Faces with this material take the values below", block="Material"),
        *(CLOTH[name] for name in _BY_FABRIC),
    ),
)

MATERIALS = {"CLOTH": CLOTH, "FLESH": FLESH}  # By the kind of object that is simulated with it


def is_guided(flesh: Values) -> bool:
    """Whether flesh is its animated mesh plus what the simulation adds."""
    return bool(flesh.get("follow_rig") or flesh.get("region_group"))


def material_warnings(owner: str, kind: str, material: Values) -> Iterator[str]:
    """Settings that are legal but unlikely to give what the artist wants."""
    if kind != "FLESH":
        return
    ratio = float(material["poisson_ratio"])
    if ratio > 0.49:
        yield f'"{owner}" has a Poisson\'s Ratio above 0.49, where it acts stiffer than its Stiffness. Try 0.49.'
    if ratio <= 0 and material["model"] == "NEO_HOOKEAN_LOG_FREE":
        yield f'"{owner}" may not recover from a crush: Log-Free needs a Poisson\'s Ratio above 0. Try Neo-Hookean.'
