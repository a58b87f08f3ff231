"""Turns a scene into a shot on disk, a few frames at a time."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from bpy.types import Object, Scene
from numpy.typing import NDArray

from ..errors import SuppleError
from ..parameters import groups
from ..shot import description
from ..shot.description import Part, Shot
from ..shot.poses import Pose, PoseWriter
from . import cast, drivers, locations, meshes, properties, stack, world
from .cast import Member
from .stage import Stage, staged


class Sampler:
    """Making one checks the scene and reads its first frame. It writes nothing until `begin`."""

    def __init__(self, scene: Scene, frames: range | None = None) -> None:
        settings = properties.read(groups.SCENE, scene.supple, scene.name)
        self._frames = world.frames(scene) if frames is None else frames
        if not self._frames:
            raise SuppleError(f'"{scene.name}" has a bake range that ends before it starts. Raise End, or lower Start.')
        self._scene_uid, self._metres = scene.session_uid, world.metres_per_unit(scene)
        self.members, self._warnings = cast.gather(scene)
        self._first_poses: list[Pose] = []
        self._triangles: list[NDArray[np.int32]] = []
        with staged(scene, self.members) as stage:
            stage.run_up_to(self._frames[0])
            stage.go_to(self._frames[0])
            self._check_drivers(stage)
            parts = tuple(self._read_part(scene, stage, member) for member in self.members)
            gravity = world.gravity(scene)  # Here, or keyed gravity would depend on the playhead.
        self.shot = Shot(
            first_frame=self._frames[0],
            frames=len(self._frames),
            frame_seconds=world.frame_seconds(scene),
            time_stretch=world.time_stretch(scene),
            steps_per_second=groups.STEPS_PER_SECOND[str(settings["quality"])],
            gravity=gravity,
            air_density=float(settings["air_density"]),
            threads=int(settings["threads"]),
            parts=parts,
            warnings=(*self._warnings, *world.warnings(scene)),
        )

    def begin(self, folder: Path) -> None:
        """Write the shot with its first frame."""
        description.write(folder, self.shot, self._triangles)
        self._writer = PoseWriter(folder)
        self._writer.append(self._first_poses)
        self._frames = self._frames[1:]

    @property
    def frames_left(self) -> int:
        return len(self._frames)

    def advance(self, keep_going: Callable[[], bool]) -> None:
        """Append at least one frame, and more while `keep_going`. The scene is then as it was."""
        if not self._frames:
            return
        with staged(cast.find_scene(self._scene_uid), self.members) as stage:
            if not (can_pause := stage.can_pause):
                stage.run_up_to(self.shot.first_frame)
                stage.go_to(self.shot.first_frame)
            for frame in self._frames:
                stage.go_to(frame)
                pairs = zip(self.members, self.shot.parts, strict=True)
                self._writer.append([self._read_later_pose(stage, member, part, frame) for member, part in pairs])
                self._frames = self._frames[1:]
                if not keep_going() and can_pause:
                    break

    def _check_drivers(self, stage: Stage) -> None:
        drivers.check(stage.objects[uid] for member in self.members for uid in (member.uid, *member.instancers))

    def _read_part(self, scene: Scene, stage: Stage, member: Member) -> Part:
        obj, name, frame = stage.objects[member.uid], member.name, self._frames[0]
        with stage.mesh(member) as mesh:
            if mesh is None or not mesh.polygons:
                raise SuppleError(
                    f'"{name}" is empty: it has no faces on frame {frame}. Give it some (instances need Realize '
                    "Instances), or set its Kind to None."
                )
            if member.pin_group and not meshes.has_weights(obj, mesh, member.pin_group):
                raise SuppleError(
                    f'"{name}" has no vertex group "{member.pin_group}" for its pins. Create that group, or choose '
                    "another Pin Group."
                )
            pose = meshes.read_pose(member, mesh, self._metres * stage.matrix(member), frame, first=True)
            triangles, topology = meshes.read_triangles(mesh, pose), meshes.topology(mesh)
        self._first_poses.append(pose)
        self._triangles.append(triangles)
        return self._describe(scene, obj, name, pose, triangles, topology)

    def _describe(
        self, scene: Scene, obj: Object, name: str, pose: Pose, triangles: NDArray[np.int32], topology: str
    ) -> Part:
        settings, kind = obj.supple, obj.supple.kind
        contact, material = properties.read(groups.CONTACT, settings.contact, name), {}
        frequency = float(groups.OBJECT["pin_frequency"].default)
        if kind in groups.MATERIALS:
            material = properties.read(groups.MATERIALS[kind], getattr(settings, kind.lower()), name)
            frequency = float(properties.read(groups.OBJECT, settings, name)["pin_frequency"])
            if not settings.contact.is_property_set("thickness"):
                fine = groups.THICKNESS_PER_EDGE * meshes.median_edge(pose, triangles)
                contact["thickness"] = min(float(contact["thickness"]), fine)
            self._warnings += [*stack.warnings(scene, obj), *groups.material_warnings(name, kind, material)]
            if other := locations.other_scene_played(scene, obj):
                cure = "To keep both, give each scene its own copy of the object."
                self._warnings.append(
                    f'"{name}" is in "{other.name}" too, and stops playing the bake made there. {cure}'
                )
            unpinned = pose.pin_weights is not None and not pose.pin_weights.any()
            if unpinned and not any(map(stack.may_change_weights, stack.above(obj))):
                cure = "Assign vertices to it, and check that no modifier above drops it."
                self._warnings.append(f'"{name}" has no weight in its Pin Group "{settings.pin_group}". {cure}')
        return Part(name, kind, len(pose.points), len(triangles), topology, contact, material, frequency)

    def _read_later_pose(self, stage: Stage, member: Member, part: Part, frame: int) -> Pose:
        with stage.mesh(member) as mesh:
            found = len(mesh.vertices) if mesh else 0
            if found != part.vertices:
                raise SuppleError(
                    f'"{member.name}" has {found} vertices on frame {frame}, but {part.vertices} on frame '
                    f"{self.shot.first_frame}. Its vertex count must not change: remove or apply the modifier that "
                    f"changes it{', or move it below the simulation' * member.simulated}."
                )
            return meshes.read_pose(member, mesh, self._metres * stage.matrix(member), frame, first=False)
