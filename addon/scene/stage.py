"""Sets the artist's scene up for reading, and puts everything back afterwards."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

import bpy
import numpy as np
from bpy.types import ID, Mesh, Object, Scene
from mathutils import Matrix
from numpy.typing import NDArray

from ..errors import SuppleError
from . import nodes, stack
from .cast import Member, by_uid


class Stage:
    """Reads each member as it is before the simulation. Use `staged`."""

    def __init__(self, scene: Scene, members: Sequence[Member], undo: ExitStack) -> None:
        self._scene, self._undo = scene, undo
        self.objects = by_uid(bpy.data.objects)
        for member in members:
            if any(uid not in self.objects for uid in (member.uid, *member.instancers)):
                raise SuppleError(f'"{member.name}" was deleted while it was being read. Bake again.')
        undo.callback(scene.frame_set, scene.frame_current, subframe=scene.frame_subframe)
        self._leave_edit_mode()
        self._mute_playback()
        self._sources = {member: self._source(member) for member in members}
        self._anchor([*self._sources.values(), *(self.objects[uid] for each in members for uid in each.instancers)])

    def _leave_edit_mode(self) -> None:
        """These modes hold edits that the mesh lacks, and switch modifiers off."""
        active = bpy.context.view_layer.objects.active
        if active and active.mode in ("EDIT", "SCULPT"):
            self._undo.callback(bpy.ops.object.mode_set, mode=active.mode)
            bpy.ops.object.mode_set(mode="OBJECT")

    def _mute_playback(self) -> None:
        """Whatever follows a simulated mesh must not feed the last bake, or this one, back into the shot."""
        for obj in self._scene.objects:
            for modifier in stack.ours(obj):
                if modifier.show_viewport:
                    modifier.show_viewport = False
                    self._undo.callback(setattr, modifier, "show_viewport", True)

    def _temporary(self, block: ID) -> ID:
        self._undo.callback(bpy.data.batch_remove, [block])
        return block

    def _source(self, member: Member) -> Object:
        """A simulated object is read through a copy that ends where the simulation begins."""
        obj = self.objects[member.uid]
        if not member.simulated:
            return obj
        feeding = {modifier.name for modifier in stack.above(obj)}
        proxy = self._temporary(obj.copy())
        for collection in proxy.users_collection:  # The copy of a rigid body joins the rigid body world.
            collection.objects.unlink(proxy)
        for modifier in [modifier for modifier in proxy.modifiers if modifier.name not in feeding]:
            proxy.modifiers.remove(modifier)
        if member.pin_group:
            proxy.modifiers.new("Weights", "NODES").node_group = self._temporary(nodes.weight_reader(member.pin_group))
        return proxy

    def _anchor(self, objects: Sequence[Object]) -> None:
        """Have objects evaluated in this scene, however they are hidden, without touching their visibility."""
        anchor = self._temporary(bpy.data.objects.new("Supple", self._temporary(bpy.data.meshes.new("Supple"))))
        anchor.modifiers.new("Anchor", "NODES").node_group = self._temporary(nodes.depending_on(objects))
        self._scene.collection.objects.link(anchor)

    def run_up_to(self, frame: int) -> None:
        """Blender's own simulations move only when every frame from their first is visited in order."""
        first, world = frame, self._scene.rigidbody_world
        if world and world.enabled and not world.point_cache.is_baked:
            first = world.point_cache.frame_start
        if any(stack.has_memory(modifier) for source in self._sources.values() for modifier in source.modifiers):
            first = min(first, self._scene.frame_start)
        for earlier in range(first, frame):
            self._scene.frame_set(earlier)

    @property
    def can_pause(self) -> bool:
        """A copy's memory of earlier frames goes with the stage."""
        copies = (source for member, source in self._sources.items() if member.simulated)
        return not any(stack.has_memory(modifier) for copy in copies for modifier in copy.modifiers)

    def go_to(self, frame: int) -> None:
        self._scene.frame_set(frame)

    def _evaluated(self, obj: Object) -> Object:
        layer = bpy.context.view_layer if bpy.context.scene == self._scene else self._scene.view_layers[0]
        return obj.evaluated_get(layer.depsgraph)

    def matrix(self, member: Member) -> NDArray[np.float64]:
        matrix = np.identity(4)
        for instancer in (self._evaluated(self.objects[uid]) for uid in member.instancers):
            shift = Matrix.Translation(-instancer.instance_collection.instance_offset)
            matrix = matrix @ np.array(instancer.matrix_world) @ np.array(shift)
        placed: NDArray[np.float64] = matrix @ np.array(self._evaluated(self._sources[member]).matrix_world)
        return placed[:3]

    @contextmanager
    def mesh(self, member: Member) -> Iterator[Mesh | None]:
        evaluated = self._evaluated(self._sources[member])
        if not evaluated.is_evaluated:  # Blender would hand back the mesh without its modifiers.
            raise SuppleError(f'"{member.name}" is not evaluated by Blender. Enable it in viewports, and bake again.')
        try:
            yield evaluated.to_mesh()
        finally:
            evaluated.to_mesh_clear()


@contextmanager
def staged(scene: Scene, members: Sequence[Member]) -> Iterator[Stage]:
    with ExitStack() as undo:
        yield Stage(scene, members, undo)
