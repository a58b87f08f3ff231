#include "world/touches.hpp"

#include "implicit/stepper.hpp"

namespace supple {

std::vector<Touch> find_touches(const Stepper& stepper, const Point& gravity) {
    const Surface& surface = stepper.model().surface;
    const Float4 up = narrow(-unit(gravity + Point{0, 0, -1e-9}));
    std::map<Edge, double> lifts;
    for (int list = 0; list < stepper.contacts().list_count(); ++list) {
        for (const Contact& contact : stepper.contacts()[list]) {
            const int a = surface.part_of(contact.vertices[0]).owner, b = surface.part_of(contact.vertices[3]).owner;
            if (a == b) continue;
            const double lift = dot(contact.force * contact.normal + contact.grip, up);
            lifts[{std::min(a, b), std::max(a, b)}] += a < b ? lift : -lift;
        }
    }
    std::vector<Touch> touches;
    touches.reserve(lifts.size());
    for (const auto& [parts, lift] : lifts) touches.push_back({parts[0], parts[1], lift});
    return touches;
}

}  // namespace supple
