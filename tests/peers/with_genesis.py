"""Solve the blocks with Genesis: its implicit FEM, with its SAP contact solver."""

import tempfile
from pathlib import Path
from unittest import mock

import genesis
import trimesh

from . import blocks


def start(scene, steps):
    genesis.init(backend=genesis.cpu, precision="64", logging_level="error")  # That contact solver needs doubles.
    world = genesis.Scene(
        sim_options=genesis.options.SimOptions(dt=1 / blocks.FPS, substeps=steps),
        fem_options=genesis.options.FEMOptions(use_implicit_solver=True, damping_alpha=0, damping_beta=blocks.DAMPING),
        coupler_options=genesis.options.SAPCouplerOptions(),
        show_viewer=False,
    )
    material = genesis.materials.FEM.Elastic(
        E=blocks.YOUNGS_MODULUS,
        nu=blocks.POISSON_RATIO,
        rho=blocks.DENSITY,
        friction_mu=blocks.FRICTION,
        model="linear_corotated",  # Its implicit solver is made for this one.
    )
    bodies = []
    for block in scene:
        # It cannot be given tetrahedra, so its mesher is replaced. It splits those that lie wholly on the surface.
        mesher = mock.patch("genesis.utils.element.mesh_to_elements", return_value=(block.nodes, block.tetrahedra))
        with mesher, tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "block.obj")
            trimesh.Trimesh(block.nodes[block.surface], block.triangles).export(path)
            bodies.append(world.add_entity(genesis.morphs.Mesh(file=str(path)), material=material))
    world.build()

    def solve_frame():
        world.step()
        return [body.get_state().pos[0, : len(scene[0].nodes)].numpy().copy() for body in bodies]

    return solve_frame


if __name__ == "__main__":
    blocks.run_peer(start)
