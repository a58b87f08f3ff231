#include <numbers>

#include "support/catch.hpp"
#include "support/scene.hpp"

namespace supple::testing {
namespace {

constexpr double kPi = std::numbers::pi;

Point hanging(const Point& p) { return {p.y, 0, -p.x}; }

}  // namespace

TEST_CASE("Two panels are sewn shut before the first frame, also where their borders differ in count") {
    const int cells = GENERATE(10, 7);
    Scene scene;
    scene.cloth(mapped(sheet(0.3, 0.3, 10, 10), hanging), {}, {.pins = top_row});
    scene.cloth(moved(mapped(sheet(0.3, 0.3, 10, cells), hanging), {0, 0.05, -0.5}));
    std::vector<Stitch> stitches;
    for (int row = 0; row <= 10; ++row) {
        const double along = row * cells / 10.0;
        const int first = std::min(static_cast<int>(along), cells - 1);
        stitches.push_back({11 * row + 10, 1, {11 * first, 11 * (first + 1)}, along - first});
    }
    scene.world().design(0).stitches = stitches;
    for (const int frames : {0, 24}) {
        scene.run(frames);
        const std::vector<Point> upper = scene.points(0), lower = scene.points(1);
        for (const auto& [vertex, part, edge, share] : stitches)
            REQUIRE(norm(upper[vertex] - (1 - share) * lower[edge[0]] - share * lower[edge[1]]) < 1e-6);
    }
    CHECK(scene.lowest(1) == Approx(-0.6).margin(0.03));
    CHECK(scene.events.empty());
}

TEST_CASE("A seam that starts all but closed is shut on the first frame") {
    Scene scene;
    for (const double x : {0.0, 0.1005}) scene.cloth(moved(sheet(0.1, 0.1, 2, 2), {x, 0, 0}));
    scene.world().design(0).stitches = {{2, 1, {0, 0}}, {5, 1, {3, 3}}, {8, 1, {6, 6}}};
    scene.run(0);
    CHECK(norm(scene.points(0)[5] - scene.points(1)[3]) < 1e-6);
}

TEST_CASE("A seam that cannot close stays open and is reported") {
    Scene scene;
    for (const double x : {0.0, 1.0})
        scene.cloth(moved(square(0.1, 4, 0), {x, 0, 0}), {}, {.pins = [](const Point&, double) { return 1; }});
    scene.world().design(0).stitches = {{0, 1, {0, 0}}};
    scene.run(2);
    CHECK(scene.reported(Event::Kind::kSeamOpen) == Approx(1));
}

TEST_CASE("A curtain is drawn to its anchors, and follows them") {
    Mesh mesh = mapped(sheet(0.5, 0.5, 10, 10), hanging);
    mesh.points.insert(mesh.points.end(), {{0, 0, 0.3}, {0.5, 0, 0.3}});
    Scene scene;
    scene.cloth(mesh, {}, {.motion = [](const Point& p, double t) { return p + Point{0, t * t, 0}; }});
    scene.world().design(0).stitches = {{0, 0, {121, 121}}, {122, 0, {110, 110}}};
    scene.run(24);
    CHECK(norm(scene.points(0)[0] - Point{0, 1, 0.3}) < 1e-6);
    CHECK(norm(scene.points(0)[110] - Point{0.5, 1, 0.3}) < 1e-6);
}

TEST_CASE("A sheet returns to its rest shape or to its flat pattern, even one that is cut into panels") {
    const bool pattern = GENERATE(false, true);
    const Mesh flat = sheet(0.1, 0.1, 8, 8);
    const Mesh rolled = mapped(flat, [](const Point& p) {
        return Point{0.05 * std::sin(20 * p.x), 0.97 * p.y, 0.05 * std::cos(20 * p.x)};
    });
    std::vector<std::array<Point, 3>> corners;
    for (const auto [a, b, c] : flat.triangles) {
        const Point apart{flat.points[a].x + flat.points[b].x + flat.points[c].x > 0.15 ? 1.0 : 0.0, 0, 0};
        if (pattern) corners.push_back({flat.points[a] + apart, flat.points[b] + apart, flat.points[c] + apart});
    }
    Scene scene(kWeightless);
    scene.cloth(rolled, {.bend = 1e-3});
    scene.world().set_rest(0, pattern ? rolled.points : flat.points, corners);
    scene.run(0);
    CHECK(largest_distance(scene.points(0), rolled.points) == 0);
    scene.run(36);
    CHECK(norm(scene.points(0).back() - scene.points(0).front()) == Approx(0.1 * std::numbers::sqrt2).epsilon(0.003));
}

TEST_CASE("Flesh starts from a bent pose and springs back to its rest shape") {
    const Mesh rest = box({0.4, 0.1, 0.1}, {12, 3, 3});
    const Mesh bent = mapped(rest, [](const Point& p) { return turned(p + Point{0, 0, p.x * p.x / 2}, {1, 2, 3}, 2); });
    Scene scene(kWeightless);
    scene.flesh(bent, {.element_size = 0.035, .stiffness_damping = 0.05});
    scene.world().set_rest(0, rest.points);
    scene.run(0);
    CHECK(largest_distance(scene.points(0), bent.points) < 1e-9);
    scene.run(48);
    const std::vector<Point> points = scene.points(0);
    for (int i = 0; i < count_of(points); ++i)
        REQUIRE(norm(points[i] - points[0]) == Approx(norm(rest.points[i] - rest.points[0])).margin(1e-3));
}

TEST_CASE("Each fabric of a strip stretches by its own stiffness, under the weight below it") {
    const Mesh mesh = mapped(sheet(1, 0.1, 20, 2), hanging);
    Scene scene;
    scene.cloth(mesh, {}, {.pins = top_row});
    PartDesign& design = scene.world().design(0);
    design.fabrics = {{.youngs_modulus = 400, .poisson_ratio = 0, .density = 0.2, .stiffness_damping = 0.05},
                      {.youngs_modulus = 100, .poisson_ratio = 0, .density = 0.4, .stiffness_damping = 0.05}};
    for (const auto [a, b, c] : mesh.triangles)
        design.rest.fabric_of.push_back(
            static_cast<int>(mesh.points[a].z + mesh.points[b].z + mesh.points[c].z < -1.5));
    scene.run(48);
    const double upper = kGravity * (0.4 * 0.5 + 0.2 * 0.25) * 0.5 / 400, lower = kGravity * 0.4 * 0.25 * 0.5 / 100;
    CHECK(-scene.mean_move(0, [](const Point& p) { return p.z < -0.99; }).z == Approx(upper + lower).epsilon(0.02));
}

TEST_CASE("A fold takes its angle, on its side") {
    const double angle = GENERATE(2.5, -1.0);
    Scene scene(kWeightless);
    scene.cloth(sheet(0.04, 0.04, 4, 4), {.bend = 1e-4});
    for (int row = 0; row < 4; ++row)
        scene.world().design(0).rest.folds.emplace_back(Edge{5 * row + 2, 5 * row + 7}, angle);
    scene.run(24);
    const std::vector<Point> p = scene.points(0);
    const Point before = unit(p[12] - p[10]), after = unit(p[14] - p[12]), normal = unit(cross(before, p[22] - p[2]));
    CHECK(std::atan2(-dot(after, normal), dot(after, before)) == Approx(angle).margin(kPi / 180));
}

}  // namespace supple::testing
