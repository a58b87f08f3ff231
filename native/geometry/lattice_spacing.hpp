/// Chooses and checks the size of a lattice's boxes.
#pragma once

#include "geometry/lattice.hpp"

namespace supple {

/// In m, for a mesh that is in the grid's axes. Throws as `build_lattice` does.
double lattice_spacing(const Mesh& mesh, const LatticeDesign& design);

}  // namespace supple
