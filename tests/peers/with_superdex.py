"""Solve the blocks with SuperDex Physics."""

import os

import numpy as np
from superdex import physics

from . import blocks


def start(scene, steps):
    physics.initialize(num_worker_threads=len(os.sched_getaffinity(0)))
    world = physics.create_scene("Blocks")
    world.set_gravity([0, 0, -9.81])

    # By default its penalty begins 1 mm out and is soft for 10 mm, so it would sink into the floor.
    contact = physics.ContactParams(
        coulomb_friction_coefficient=blocks.FRICTION,
        penalty_threshold_default=0.004,
        penalty_smoothing_half_distance=0.002,
    )
    floor = physics.create_plane_shape(normal=[0, 0, 1], distance=0)
    world.create_rigid_actor(shape=floor, is_static=True, contact=contact)
    material = physics.SoftMaterialParams(density=blocks.DENSITY, stiffness_damping_coefficient=blocks.DAMPING)
    material.neo_hookean.youngs_modulus = blocks.YOUNGS_MODULUS
    material.neo_hookean.poisson_ratio = blocks.POISSON_RATIO
    # By default soft bodies do not collide with each other.
    colliding = physics.experimental.ExperimentalSoftActorParams(
        collider_type=physics.ColliderType.SDF, use_recentering=False
    )
    actors = []
    for block in scene:
        shape = physics.create_tet_mesh_shape(block.nodes.ravel().tolist(), block.tetrahedra.ravel().tolist())
        soft = physics.SoftActorParams(shape=shape, material=material, contact=contact)
        actors.append(physics.experimental.create_soft_actor(world, soft, colliding))

    def solve_frame():
        for _ in range(steps):
            world.step(1 / blocks.FPS / steps)
        moves = (np.array(actor.get_displacements()).reshape(-1, 3) for actor in actors)
        return [block.nodes + move for block, move in zip(scene, moves, strict=True)]

    return solve_frame


if __name__ == "__main__":
    blocks.run_peer(start)
