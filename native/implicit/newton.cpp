#include "implicit/newton.hpp"

#include <limits>
#include <utility>

#include "implicit/knob.hpp"

namespace supple {

Newton::Newton(Model& model, Contacts& contacts, const Drives& drives)
    : model_(model), contacts_(contacts), drives_(drives), potential_(std::move(model.bodies), model.nodes.size(), system_),
      solver_(model.nodes.size()), before_(model.nodes.size()), direction_(model.nodes.size()), detail_(std::numeric_limits<double>::max()) {
    for (const SurfacePart& part : model.surface.parts) {
        if (part.kind == PartKind::kCollider) continue;
        if (part.kind == PartKind::kFlesh) link_width_ = 16;
        detail_ = min(detail_, std::clamp(part.contact.thickness, part.median_edge / 50, part.median_edge / 4));
    }
}

void Newton::add_vertex(int link, int vertex, float weight) {
    const auto& [nodes, weights] = model_.embedding[vertex];
    for (int k = 0; k < 4 && weights[k] != 0; ++k) system_.links.add_node(link, nodes[k], weight * weights[k]);
}

double Newton::spring_energy(auto use) const {
    constexpr int kPiece = 512;
    const auto& springs = drives_.springs();
    return parallel_sum(divide_up(count_of(springs), kPiece), [&](int piece) {
        double energy = 0;
        for (int i = piece * kPiece; i < std::min(count_of(springs), (piece + 1) * kPiece); ++i) {
            const Float4 stretch = model_.carried_move(springs[i].vertex) - springs[i].goal;
            use(i, springs[i], springs[i].stiffness * stretch);
            energy += springs[i].stiffness * dot(stretch, stretch) / 2;
        }
        return energy;
    });
}

double Newton::assemble(const Step& step) {
    const Nodes& nodes = model_.nodes;
    const Surface& surface = model_.surface;
    parallel_each(0, nodes.size(), [&](int node) {
        before_[node] = nodes.move[node];
        system_.places[node] = nodes.anchor[node] + nodes.offset[node];
        system_.places[node][3] = nodes.mass[node] > 0 ? 1 : 0;
    });
    parallel_each(0, surface.size(), [&](int vertex) {
        if (surface.held[vertex] != 0 && surface.part_of(vertex).kind == PartKind::kCloth) system_.places[model_.embedding[vertex].nodes[0]][3] = 0;
    });

    Links& links = system_.links;
    links.reset(contacts_.size() + count_of(drives_.springs()), link_width_);
    double energy = potential_.assemble(nodes, step, system_);
    energy += contacts_.total([&](Contact& contact, int link) {
        const auto [stored, push, drag, sticking] = contact.respond(contact.travel(surface.move));
        // A pair that carries no force keeps a fading stiffness. Without it resting contact chatters and friction fails.
        if (push > 0) contact.idle = 0;
        const float along = contact.penalty / static_cast<float>(1U << contact.idle);
        if (push == 0 && contact.idle < 30) ++contact.idle;
        links.set(link, contact.normal, along, sticking * contact.penalty, -(push * contact.normal + drag));
        for (int k = 0; k < 4; ++k) {
            if (surface.held[contact.vertices[k]] == 0 && contact.weights[k] != 0) add_vertex(link, contact.vertices[k], contact.weights[k]);
        }
        return stored;
    });
    return energy + spring_energy([&](int i, const Drives::Spring& spring, Float4 gradient) {
               links.set(contacts_.size() + i, Float4{}, spring.stiffness, spring.stiffness, gradient);
               add_vertex(contacts_.size() + i, spring.vertex, 1);
           });
}

double Newton::move_along(float share, const Step& step) {
    parallel_each(0, model_.nodes.size(), [&](int node) { model_.nodes.set_move(node, before_[node] + share * direction_[node]); });
    model_.carry_surface();
    const auto& moves = model_.surface.move;
    return potential_.energy(model_.nodes, step) + spring_energy([](const auto&...) {}) +
           contacts_.total([&](const Contact& contact, int) { return contact.respond(contact.travel(moves)).energy; });
}

double Newton::iterate(const Step& step, double reach, Statistics& statistics) {
    constexpr int kMostHalvings = 7;
    const double energy = assemble(step);
    statistics.charge(Stage::kAssembly);
    if (!std::isfinite(energy)) return energy;
    solver_.prepare(system_);
    statistics.charge(Stage::kPreconditioner);
    statistics.linear_iterations += solver_.solve(system_, {.relative = KNOB(REL, 0.05), .metres = KNOB(ABS, 0.05) * detail_}, direction_);
    ++statistics.newton_iterations;
    const double furthest = std::sqrt(parallel_max(system_.patch_count(), [&](int patch) {
        float square = 0;
        for (int node = patch * kPatchSize; node < (patch + 1) * kPatchSize; ++node) {
            if (const float own = dot(direction_[node], direction_[node]); !(own <= square) && !std::isnan(square)) square = own;
        }
        return static_cast<double>(square);
    }));
    statistics.charge(Stage::kLinearSolve);
    if (!std::isfinite(furthest)) return furthest;

    // Over a tiny move the change of energy is lost in its rounding.
    auto share = static_cast<float>(min(1.0, reach / (furthest + 1e-30)));
    for (int halvings = 0; !(move_along(share, step) <= energy + 1e-6 * abs(energy)); ++halvings, share /= 2) {
        if (halvings == kMostHalvings || share * furthest < 0.005 * detail_) break;
    }
    if (KNOB(LOG, 0) > 0) printf("   newton furthest %.5f share %.3f pcg %d contacts %d\n", furthest, share, statistics.linear_iterations, contacts_.size());
    potential_.accept(share);
    contacts_.total([&](Contact& contact, int) {
        contact.update_multipliers(contact.travel(model_.surface.move), share);
        return 0.0;
    });
    statistics.charge(Stage::kLineSearch);
    return furthest;
}

}  // namespace supple
