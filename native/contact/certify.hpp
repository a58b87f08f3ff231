/// Makes a small touch-up of the surface safe.
#pragma once

#include "contact/contacts.hpp"

namespace supple {

/// Adds to the surface's moves, so that the layers that they run into go along. Pairs may close to a third of their
/// gap.
void push_layers(Surface& surface, Contacts& contacts);

/// Takes the surface's moves, and leaves them zero. Those of vertices that would hit something but a dent are cut back.
std::vector<Float4> take_certified_moves(Surface& surface, Contacts& contacts);

}  // namespace supple
