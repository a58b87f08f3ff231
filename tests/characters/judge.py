"""The rules that every shot must keep, checked on plain arrays with none of the solver's code."""

from functools import lru_cache

import numpy as np

from limits import PIN_TOLERANCE, STRETCH_TOLERANCE
from measures import principal_stretch

from .contours import Crossings, Surfaces
from .geometry import barycentric, distances, lengths
from .pinches import Pose, Skin
from .pins import conflicts, pinned_rows
from .recording import Cloth, Recording
from .verdict import Finding, Verdict

PINCH_REACH = 0.02  # m from a crossing to its pinch
RELEASE_FRAMES = 5  # This long after a pinch opens, nothing may cross there.
STRETCH_REACH = 0.05  # m; cloth this near a pinch may stretch past its limit.
TANGLE_REACH = 0.05  # m from a tangle to the triangle-sized place that the report gives for it

NOT_FINITE = "vertices that are not finite"
STALL = "steps that the solver left incomplete"
CLOTH_CROSSING = "cloth through cloth (pairs)"
COLLIDER_CROSSING = "cloth through a collider with no pinch (pairs)"
AT_A_PINCH = "crossings at a pinch (pairs)"
AFTER_A_PINCH = "crossings where a pinch has just opened (pairs)"
AT_A_PIN = "crossings where the animation takes pins into another surface (pairs)"
NAMED_TANGLE = "starting tangles that the report names (pairs)"
STRETCH = "stretch past the limit"
PINS = "pins off their animation (m)"


def judge(recording: Recording) -> Verdict:
    return _Judge(recording).run()


class _Judge:
    def __init__(self, recording: Recording) -> None:
        self._recording, self._verdict = recording, Verdict()
        self._surfaces, self._skin = Surfaces(recording), Skin(recording.colliders)
        self._thickness = np.array([cloth.thickness for cloth in recording.cloth])
        self._pose = lru_cache(RELEASE_FRAMES + 2)(self._make_pose)

    def run(self) -> Verdict:
        self._find_starting_tangles()
        for index, frame in enumerate(self._recording.frames):
            for event in self._recording.reported("STEP_INCOMPLETE", frame):
                self._verdict.add(STALL, Finding(frame, event["amount"], "the shot", event["place"]))
            if not self._is_finite(index, frame):
                break
            self._check_crossings(index, frame)
            for cloth in self._recording.cloth:
                self._check_stretch(cloth, index, frame)
                self._check_pins(cloth, index, frame)
        return self._verdict

    def _make_pose(self, index: int) -> Pose:
        return Pose(self._skin, [collider.poses[index] for collider in self._recording.colliders])

    def _poses(self, index: int) -> list[np.ndarray]:
        return [track.poses[index] for track in self._surfaces.tracks]

    def _on_collider(self, crossings: Crossings) -> np.ndarray:
        return crossings.owners[:, 1] >= self._surfaces.cloth_count

    def _at_pinch(self, pose: Pose, crossings: Crossings) -> np.ndarray:
        found, thickness = np.zeros(len(crossings.points), dtype=bool), self._thickness[crossings.owners[:, 0]]
        for each in np.unique(thickness):
            rows = self._on_collider(crossings) & (thickness == each)
            found[rows] = pose.pinched_near(crossings.points[rows], PINCH_REACH, each)
        return found

    def _find_starting_tangles(self) -> None:
        given = self._surfaces.crossings([track.start for track in self._surfaces.tracks])
        pose = Pose(self._skin, [collider.start for collider in self._recording.colliders])
        self._verdict.given_crossings = given.pair_count
        self._verdict.tangles = set(map(tuple, given.owners[~self._at_pinch(pose, given)].tolist()))

    def _is_finite(self, index: int, frame: int) -> bool:
        for cloth in self._recording.cloth:
            if (broken := ~np.isfinite(cloth.poses[index]).all(axis=1)).any():
                self._verdict.add(NOT_FINITE, Finding(frame, broken.sum(), cloth.name, cloth.start[broken.argmax()]))
        return NOT_FINITE not in self._verdict.failed

    def _check_crossings(self, index: int, frame: int) -> None:
        verdict, left = self._verdict, self._surfaces.crossings(self._poses(index))
        verdict.cloth_crossings[frame] = left.where(~self._on_collider(left)).pair_count
        verdict.collider_crossings[frame] = left.where(self._on_collider(left)).pair_count

        def excuse(check: str, mask: np.ndarray) -> Crossings:
            self._note(check, frame, left.where(mask), excused=True)
            return left.where(~mask)

        left = excuse(AT_A_PINCH, self._at_pinch(self._pose(index), left))
        left = excuse(AFTER_A_PINCH, self._just_released(left, index))
        tangles = verdict.tangles_left.get(frame - 1, verdict.tangles)
        left = excuse(AT_A_PIN, self._at_pin_conflict(left, index))
        verdict.tangles_left[frame] = tangles & set(map(tuple, left.owners.tolist()))
        left = excuse(NAMED_TANGLE, self._named(left, index, frame))
        self._note(CLOTH_CROSSING, frame, left.where(~self._on_collider(left)))
        self._note(COLLIDER_CROSSING, frame, left.where(self._on_collider(left)))

    def _just_released(self, crossings: Crossings, index: int) -> np.ndarray:
        """Whether the same spot of cloth, or of the collider, was at a pinch on one of the last frames."""
        found = np.zeros(len(crossings.points), dtype=bool)
        if not self._on_collider(crossings).any():
            return found
        corners = self._surfaces.triangles[crossings.triangles.ravel()]
        twice = Crossings(*(column.repeat(2, axis=0) for column in crossings))
        shares = barycentric(twice.points, np.concatenate(self._poses(index))[corners])
        for earlier in reversed(range(max(0, index - RELEASE_FRAMES), index)):
            then = np.einsum("nk,nkj->nj", shares, np.concatenate(self._poses(earlier))[corners])
            left = twice._replace(points=then).where(~found.repeat(2))
            found[~found] = self._at_pinch(self._pose(earlier), left).reshape(-1, 2).any(axis=1)
        return found

    def _at_pin_conflict(self, crossings: Crossings, index: int) -> np.ndarray:
        """Whether exact pins leave no room near a crossing, now or on one of the last frames."""
        found = np.zeros(len(crossings.points), dtype=bool)
        if not len(found):
            return found
        corners = np.concatenate(self._poses(index))[self._surfaces.triangles[crossings.triangles[:, 0]]]
        reach = PINCH_REACH + lengths(corners - np.roll(corners, 1, axis=1)).max(axis=1)
        now, on_collider = pinned_rows(self._recording.cloth, index), self._on_collider(crossings)
        for earlier in range(max(0, index - RELEASE_FRAMES), index + 1):
            by_colliders, by_pins = conflicts(pinned_rows(self._recording.cloth, earlier), self._pose(earlier))
            found |= on_collider & (distances(crossings.points, now.points[by_colliders]) <= reach)
            found |= ~on_collider & (distances(crossings.points, now.points[by_pins]) <= reach)
        return found

    def _named(self, crossings: Crossings, index: int, frame: int) -> np.ndarray:
        """Whether a crossing is on a contour that the report points at, in cloth that really started tangled."""
        places = np.reshape([event["place"] for event in self._recording.reported("STARTS_TANGLED", frame)], (-1, 3))
        corners = np.concatenate(self._poses(index))[self._surfaces.triangles[crossings.triangles[:, 0]]]
        reach = TANGLE_REACH + lengths(corners - np.roll(corners, 1, axis=1)).max(axis=1)
        contours = self._surfaces.contour_labels(crossings)
        pointed_at = np.isin(contours, contours[distances(crossings.points, places) <= reach])
        tangled = [owner for pair in self._verdict.tangles for owner in pair if owner < self._surfaces.cloth_count]
        return pointed_at & np.isin(crossings.owners, tangled).any(axis=1)

    def _note(self, check: str, frame: int, crossings: Crossings, *, excused: bool = False) -> None:
        for owners in np.unique(crossings.owners, axis=0):
            these = crossings.where((crossings.owners == owners).all(axis=1))
            middle = these.points[lengths(these.points - np.median(these.points, axis=0)).argmin()]
            who = "/".join(self._surfaces.tracks[owner].name for owner in owners)
            self._verdict.add(check, Finding(frame, these.pair_count, who, middle), excused=excused)

    def _check_stretch(self, cloth: Cloth, index: int, frame: int) -> None:
        points = cloth.poses[index].astype(np.float64)
        stretch = principal_stretch(cloth.rest, points, cloth.triangles) - 1
        over = stretch > cloth.strain_limit + STRETCH_TOLERANCE
        if not over.any():
            return
        stretch, centres = stretch[over], points[cloth.triangles[over]].mean(axis=1)
        excused = np.full(len(stretch), True)
        if not self._recording.reported("STRAIN_LIMIT_YIELDED", frame, cloth.name):
            excused = self._pose(index).pinched_near(centres, STRETCH_REACH, cloth.thickness)
        for rows, is_excused in ((excused, True), (~excused, False)):
            if rows.any():
                worst = np.where(rows, stretch, -np.inf).argmax()
                who = f"{rows.sum()} triangles of {cloth.name}"
                self._verdict.add(STRETCH, Finding(frame, stretch[worst], who, centres[worst]), excused=is_excused)

    def _check_pins(self, cloth: Cloth, index: int, frame: int) -> None:
        if cloth.pins is None:
            return
        targets = cloth.animated[index][cloth.pins]
        errors = lengths(cloth.poses[index][cloth.pins] - targets)
        if errors.max() > PIN_TOLERANCE:
            reported = self._recording.reported
            told = reported("PINS_YIELDED", frame, cloth.name) or reported("PINS_MOVED", part=cloth.name)
            self._verdict.add(
                PINS, Finding(frame, errors.max(), cloth.name, targets[errors.argmax()]), excused=bool(told)
            )
