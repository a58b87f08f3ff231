/// Meshes a flesh part: cuts out its region, and builds its lattice and its tissue.
#pragma once

#include "world/part.hpp"

namespace supple {

/// Reads the part's whole `mesh` and its designs. For a region, `mesh` is then only that, and `remainder` is the rest.
void flesh_out(Part& part);

}  // namespace supple
