#include "energies/potential.hpp"
#include "geometry/cleaning.hpp"
#include "implicit/cloth.hpp"
#include "linear/conjugate_gradient.hpp"
#include "support/catch.hpp"
#include "support/scene.hpp"

namespace supple::testing {

TEST_CASE("Conjugate gradients recover a known step through links and held nodes, in few iterations") {
    const Mesh mesh = clean(ball(0.2, 12), Welding::kNone, kPatchSize);
    const int count = count_of(mesh.points);
    Model model;
    add_plain_cloth(model, mesh, {}, {});
    System system;
    Potential potential(std::move(model.bodies), model.nodes.size(), system);
    const Step step{0, 1.0 / 120, false};
    potential.end_step(model.nodes, {});
    potential.begin_step(model.nodes, step);
    potential.assemble(model.nodes, step, system);

    Random random(9);
    std::vector<Float4> wanted(model.nodes.size()), found(wanted);
    for (int node = 0; node < count; ++node) {
        const float freedom = node % 50 == 0 ? 0 : 1;
        system.places[node] = model.nodes.anchor[node] + Float4{0, 0, 0, freedom};
        wanted[node] = freedom * narrow(random.point(1e-3) + 0.01 * mesh.points[node]);
    }
    system.links.reset(200, 4);
    std::vector<Float4> linked(wanted.size());
    for (int link = 0; link < 200; ++link) {
        const Float4 axis = narrow(unit(random.point(1)));
        const int a = link * 3 % count, b = (link * 7 + 300) % count;
        system.links.set(link, axis, 50, 5, Float4{});
        system.links.add_node(link, a, 1);
        system.links.add_node(link, b, -0.5F);
        const Float4 stretch = wanted[a] - 0.5F * wanted[b], force = 5 * stretch + 45 * dot(axis, stretch) * axis;
        linked[a] += force;
        linked[b] -= 0.5F * force;
    }
    ConjugateGradient solver;
    solver.prepare(system);
    for (int node = 0; node < count; ++node)
        system.gradient[node] = -system.matrix.row_times(node, wanted.data()) - linked[node];

    CHECK(solver.solve(system, {.relative = 1e-5, .metres = 1}, found).iterations < 100);
    for (int node = 0; node < count; ++node) REQUIRE(norm(found[node] - wanted[node]) < 1e-5);
}

}  // namespace supple::testing
