"""Every parameter. Values are SI, whatever the scene's unit scale and the object's scale."""

from collections.abc import Iterator

from .declaration import Choice, Count, Group, Item, Number, Switch, Text, Values

STEPS_PER_SECOND = {"DRAFT": 72, "NORMAL": 120, "FINE": 240}
THICKNESS_PER_EDGE = 0.4  # A thicker surface would rest against its own neighbouring vertices.
_LAST_FRAME = 1_048_574  # Blender's own limit
_MILLIMETRES = ("mm", 1e-3)
_MILLISECONDS = ("ms", 1e-3)


def _shrink(tooltip: str) -> Number:
    tooltip = f"Rest size as a share of the modelled size, reached over the first quarter second. {tooltip}"
    return Number("shrink", "Shrink", tooltip, 1.0, above=0, soft=(0.5, 1.5))


def _damping(name: str, label: str, tooltip: str, default: float) -> Number:
    return Number(name, label, tooltip, default, unit="s", at_least=0, soft=(0, 0.1), shown_as=_MILLISECONDS)


def _poisson_ratio(tooltip: str, default: float) -> Number:
    return Number("poisson_ratio", "Poisson's Ratio", tooltip, default, above=-1, below=0.5, soft=(-0.9, 0.49))


def _frame(name: str, label: str, tooltip: str, default: int) -> Count:
    return Count(name, label, tooltip, default, at_least=-_LAST_FRAME, at_most=_LAST_FRAME, soft=(-1000, 10000))


OBJECT = Group(
    "Object",
    "object.supple",
    (
        Choice(
            "kind",
            "Kind",
            "What this object is to the simulation",
            "NONE",
            items=(
                Item(0, "NONE", "None", "Not part of the simulation"),
                Item(1, "CLOTH", "Cloth", "A thin sheet that drapes and folds"),
                Item(2, "FLESH", "Flesh", "A soft solid that squashes and jiggles"),
                Item(3, "COLLIDER", "Collider", "Keeps its own animation, and pushes cloth and flesh"),
            ),
        ),
        Choice(
            "state",
            "State",
            "Whether this object takes part in the next bake",
            "SIMULATE",
            items=(
                Item(0, "SIMULATE", "On", "Takes part"),
                # 1 is kept for FROZEN.
                Item(2, "OFF", "Off", "Shows its own animation. The next bake leaves it out and drops its frames"),
            ),
        ),
        Text(
            "pin_group",
            "Pin Group",
            "Vertices that follow the animated mesh, read on every frame. Weight 1 follows it exactly, and a lower "
            "weight trails it on a spring",
            "",
        ),
        Number(
            "pin_frequency",
            "Frequency",
            "How quickly a pin of weight 0.5 catches up with the animation. Raise it for less sag and lag. "
            "Pins of weight 1 ignore it",
            5.0,
            unit="Hz",
            above=0,
            soft=(0.1, 50),
        ),
        Switch(
            "triangulate",
            "Triangulate",
            "Draw exactly the triangles that were simulated, so that a sharply folded quad cannot poke through. "
            "Leave it off under Subdivision. Needs no new bake",
            False,
        ),
    ),
)

CONTACT = Group(
    "Contact",
    "object.supple.contact",
    (
        Number(
            "thickness",
            "Thickness",
            "Two surfaces rest the mean of their thicknesses apart. Raise it for padded fabric. Until you set it, "
            f"cloth or flesh whose median edge is under 5 mm uses {THICKNESS_PER_EDGE} times that edge",
            0.002,
            unit="m",
            above=0,
            soft=(1e-4, 0.05),
            shown_as=_MILLIMETRES,
        ),
        Number(
            "offset",
            "Offset",
            "Extra clearance around this surface, such as room for Solidify. The two sides' offsets add",
            0.0,
            unit="m",
            at_least=0,
            soft=(0, 0.05),
            shown_as=_MILLIMETRES,
        ),
        Number(
            "friction",
            "Friction",
            "Grip: 0 slides like ice, and 1 holds on a 45° slope. The lower of the two sides counts, so colliders "
            "start at 1 and let the fabric decide",
            0.3,
            at_least=0,
            soft=(0, 2),
            collider_default=1.0,
        ),
    ),
)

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
            "Collars and creases keep the form that they have on the first frame. When off, the fabric tries to "
            "lie flat",
            True,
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
            "Young's modulus: about 10 kPa for jelly, 100 kPa for firm flesh and 1000 kPa for rubber",
            1e5,
            unit="Pa",
            above=0,
            soft=(1e3, 1e7),
            shown_as=("kPa", 1e3),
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
            "Size of the hidden tetrahedra. Smaller ones bend in finer detail and bake more slowly. "
            "0 chooses a size from the mesh",
            0.0,
            unit="m",
            at_least=0,
            soft=(0, 0.5),
            shown_as=_MILLIMETRES,
        ),
        _damping("stiffness_damping", "Damping", "Raise it to make the jiggle die away sooner", 0.01),
    ),
)

SCENE = Group(
    "Scene",
    "scene.supple",
    (
        Text(
            "cache_directory",
            "Cache",
            "The folder that holds the bakes. Each .blend file and scene gets a folder of its own inside it",
            "//supple_cache",
            is_folder=True,
        ),
        Choice(
            "quality",
            "Quality",
            "More steps keep more of the quick motion, and take longer",
            "NORMAL",
            items=tuple(
                Item(number, name, name.title(), f"{STEPS_PER_SECOND[name]} steps a second")
                for number, name in ((0, "DRAFT"), (1, "NORMAL"), (2, "FINE"))
            ),
        ),
        Switch("use_frame_range", "Own Frame Range", "Bake these frames in place of the scene's range", False),
        _frame("frame_start", "Start", "With Own Frame Range, the first frame and rest shape. It may be negative", 1),
        _frame("frame_end", "End", "With Own Frame Range, the last frame. Later frames hold it", 250),
        Count(
            "threads",
            "Threads",
            "Processor threads for the solver. 0 uses every core that it is allowed. The result does not change",
            0,
            at_least=0,
            at_most=1024,
            soft=(0, 64),
        ),
        Number(
            "air_density",
            "Air",
            "Density of the air, which slows cloth and makes it float. 0 is a vacuum",
            1.2,
            unit="kg/m³",
            at_least=0,
            soft=(0, 10),
        ),
    ),
)

MATERIALS = {"CLOTH": CLOTH, "FLESH": FLESH}  # By the kind of object that is simulated with it
ALL = (OBJECT, CONTACT, CLOTH, FLESH, SCENE)


def material_warnings(owner: str, kind: str, material: Values) -> Iterator[str]:
    """Settings that are legal but unlikely to give what the artist wants."""
    if kind != "FLESH":
        return
    ratio = float(material["poisson_ratio"])
    if ratio > 0.49:
        yield f'"{owner}" has a Poisson\'s Ratio above 0.49, where it acts stiffer than its Stiffness. Try 0.49.'
    if ratio <= 0 and material["model"] == "NEO_HOOKEAN_LOG_FREE":
        yield f'"{owner}" may not recover from a crush: Log-Free needs a Poisson\'s Ratio above 0. Try Neo-Hookean.'
