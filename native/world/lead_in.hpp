/// Finds a start for guided flesh whose first pose crosses itself, by posing it from rest with its contact on.
#pragma once

#include <functional>

#include "world/part.hpp"

namespace supple {

/// Sets the points of the part's `mesh`. Needs its first pose. Throws `Stopped` once `should_stop` says so.
void lead_in(Part& part, double step_seconds, const std::function<bool()>& should_stop);

}  // namespace supple
