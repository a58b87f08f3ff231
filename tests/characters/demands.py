"""What single scenes must show beyond the rules of the audit. Each demand yields a sentence for each fault."""

from collections.abc import Callable, Iterator

import numpy as np
from mathutils.bvhtree import BVHTree

from limits import SEAM_TOLERANCE
from measures import volume

from . import capsules, choreography, judge
from .geometry import border, edge_stretch, lengths
from .outfit import FPS
from .pinches import Pose, Skin
from .recording import Cloth, Recording
from .verdict import Verdict, describe

Faults = Iterator[str]
Demand = Callable[[Recording, Verdict], Faults]


def _gaps(cloth: Cloth, index: int) -> np.ndarray:
    a, b, c = cloth.poses[index][cloth.stitches[:, :3].astype(int)].transpose(1, 0, 2)
    return lengths(a - b - cloth.stitches[:, 3:] * (c - b))


def _steps(cloth: Cloth) -> np.ndarray:
    """How far each vertex moves into each frame after the first."""
    return lengths(np.diff(cloth.poses, axis=0))


def sewn_shut(tolerance: float = SEAM_TOLERANCE) -> Demand:
    def demand(recording: Recording, _verdict: Verdict) -> Faults:
        for event in recording.reported("SEAM_OPEN", recording.frames[-1]):
            yield f"the report leaves a seam of {event['part']} open by {1e3 * event['amount']:.2f} mm"
        for cloth in recording.cloth:
            gaps = _gaps(cloth, -1)
            if gaps.max() > tolerance:
                yield (
                    f"{(gaps > tolerance).sum()} stitches of {cloth.name} end open, by {1e3 * gaps.max():.2f} mm "
                    f"at vertex {cloth.stitches[gaps.argmax(), 0]:.0f}"
                )

    return demand


def nothing_crosses(frames: range) -> Demand:
    """Not even at a pinch, or where the report says so."""

    def demand(_recording: Recording, verdict: Verdict) -> Faults:
        counts = {f: verdict.cloth_crossings.get(f, 0) + verdict.collider_crossings.get(f, 0) for f in frames}
        if bad := [frame for frame, count in counts.items() if count]:
            yield f"up to {max(counts.values())} pairs cross on {len(bad)} frames, {bad[0]} to {bad[-1]}"

    return demand


def without_excuse(check: str) -> Demand:
    def demand(_recording: Recording, verdict: Verdict) -> Faults:
        if check in verdict.excused:
            yield "not allowed in this scene: " + describe(check, verdict.excused[check])

    return demand


def no_tangle_is_left(recording: Recording, verdict: Verdict) -> Faults:
    yield from without_excuse(judge.NAMED_TANGLE)(recording, verdict)


def tangles_are_told(recording: Recording, verdict: Verdict) -> Faults:
    told = recording.reported("UNTANGLED") + recording.reported("STARTS_TANGLED")
    (cloth,) = recording.cloth
    if verdict.given_crossings and not any(
        event["amount"] > 0 and lengths(cloth.start - event["place"]).min() < judge.TANGLE_REACH for event in told
    ):
        yield f"{verdict.given_crossings} pairs cross at the start, and the report gives no count with a place"


def tangles_do_not_grow(_recording: Recording, verdict: Verdict) -> Faults:
    counts = {frame: count + verdict.collider_crossings[frame] for frame, count in verdict.cloth_crossings.items()}
    if counts[worst := max(counts, key=counts.get)] > verdict.given_crossings:
        yield f"{verdict.given_crossings} crossing pairs grow to {counts[worst]} on frame {worst}"


def nothing_is_flung(recording: Recording, _verdict: Verdict) -> Faults:
    for cloth in recording.cloth:
        speeds = FPS * _steps(cloth).max(axis=1)
        if speeds.max() > 5:
            yield f"{cloth.name} reaches {speeds.max():.1f} m/s on frame {recording.frames[speeds.argmax() + 1]}"


def no_edge_is_torn(recording: Recording, _verdict: Verdict) -> Faults:
    for cloth in recording.cloth:
        worst = np.array([edge_stretch(cloth.rest, pose, cloth.triangles).max() for pose in cloth.poses])
        if worst.max() > 1.5:
            frame = recording.frames[worst.argmax()]
            yield f"an edge of {cloth.name} is {worst.max():.2f} times its length on frame {frame}"


def pins_are_exact(recording: Recording, verdict: Verdict) -> Faults:
    yield from without_excuse(judge.PINS)(recording, verdict)


def outside_the_body(index: int) -> Demand:
    """A garment that is wholly inside crosses nothing."""

    def demand(recording: Recording, _verdict: Verdict) -> Faults:
        body = Pose(Skin(recording.colliders), [collider.poses[index] for collider in recording.colliders])
        for cloth in recording.cloth:
            if inside := sum(map(body.holds, cloth.poses[index].tolist())):
                yield f"{inside} vertices of {cloth.name} are inside the body on frame {recording.frames[index]}"

    return demand


def layers_are_in_order(recording: Recording, _verdict: Verdict) -> Faults:
    """Seen from the outer garment's upright axis, the inner one is nowhere just beyond it."""
    inner, outer = recording.cloth
    for index in (0, -1):
        tree, points = BVHTree.FromPolygons(inner.poses[index].tolist(), inner.triangles.tolist()), outer.poses[index]
        outward = (points - points.mean(axis=0)) * (1, 1, 0)
        rays = zip(points.tolist(), outward.tolist(), strict=True)
        if covered := sum(tree.ray_cast(*ray, 0.05)[0] is not None for ray in rays):
            yield f"{covered} vertices of {outer.name} are under {inner.name} on frame {recording.frames[index]}"


def stays_on(recording: Recording, _verdict: Verdict) -> Faults:
    """The top of each garment keeps near its animation, and the rest does not merely play it."""
    for cloth in recording.cloth:
        height = cloth.start[:, 2]
        top = height >= np.percentile(height, 90) if cloth.pins is None else cloth.pins
        away = lengths(cloth.poses - cloth.animated)
        slip = away[:, top].mean(axis=1)  # MakeHuman's T-shirt is modelled 9 cm above these shoulders.
        if slip.max() > 0.12:
            yield f"the top of {cloth.name} has slipped {slip.max():.2f} m on frame {recording.frames[slip.argmax()]}"
        if away.mean() < 0.001:
            yield f"{cloth.name} only plays its animation"


def pillow_is_plump(recording: Recording, _verdict: Verdict) -> Faults:
    (pillow,) = recording.cloth
    points = pillow.poses[-1]
    if (litres := 1e3 * volume(points, pillow.triangles)) < 15:  # Two squares of 0.5 m hold about 24.
        yield f"the pillow holds {litres:.1f} litres"
    if not 0 < (lowest := pillow.poses[:, :, 2].min()) < 0.01:
        yield f"the pillow comes down to {lowest:.3f} m, and not to the floor"


def dress_is_on_the_shoulders(recording: Recording, _verdict: Verdict) -> Faults:
    (dress,), (mannequin,) = recording.cloth, recording.colliders
    for side, name in ((1, "left"), (-1, "right")):
        skin, cloth = (p[abs(side * p[:, 0] - 0.11) < 0.02, 2] for p in (mannequin.start, dress.poses[-1]))
        if cloth.max(initial=-np.inf) < skin.max():
            yield f"the dress is off the {name} shoulder"


def sheet_hangs_free(recording: Recording, _verdict: Verdict) -> Faults:
    (sheet,) = recording.cloth
    if (away := lengths(sheet.poses[-1] - sheet.start).max()) > capsules.OPEN_GAP / 4:
        yield f"the sheet ends {away:.3f} m from where it hung"


def enters_at_speed(recording: Recording, _verdict: Verdict) -> Faults:
    for cloth in recording.cloth:
        speed = FPS * (cloth.poses[1] - cloth.poses[0])[:, 0].mean()
        if abs(speed - choreography.SPEED) > 1:
            yield f"{cloth.name} enters at {speed:.1f} m/s"


def still_when_seated(recording: Recording, _verdict: Verdict) -> Faults:
    first, still = recording.frames[1], choreography.STILL
    for cloth in recording.cloth:
        steps = _steps(cloth)[still.start + 1 - first : still.stop + 1 - first]
        if steps.max() > 2e-4:
            index, vertex = np.unravel_index(steps.argmax(), steps.shape)
            frame = still.start + 1 + index
            yield (
                f"seated, {cloth.name} moves over 0.2 mm on {(steps.max(axis=1) > 2e-4).sum()} frames; worst: "
                f"{1e3 * steps.max():.2f} mm on frame {frame} at {cloth.poses[frame - first + 1, vertex].round(3)}"
            )


def skirt_comes_free(recording: Recording, _verdict: Verdict) -> Faults:
    skirt = recording.cloth[0]
    hem = border(skirt.triangles) & ~skirt.pins
    if (lift := (skirt.poses[-1] - skirt.animated[-1])[hem, 2].max()) > 0.1:
        yield f"the skirt's hem ends {lift:.2f} m above where it was modelled"
