/// Flesh against closed forms. `detail` doubles the resolution.
#include <numbers>

#include "support/catch.hpp"
#include "support/scene.hpp"

namespace supple::testing {
namespace {

constexpr double kLength = 0.5, kWidth = 0.05;

bool at_tip(const Point& p) { return p.x == kLength; }

/// Along X, held where x = 0.
void add_bar(Scene& scene, FleshSettings flesh, int across) {
    flesh.element_size = kWidth / across;
    scene.flesh(box({kLength, kWidth, kWidth}, {10 * across, across, across}), flesh,
                {.pins = [](const Point& p, double) { return p.x == 0; }});
}

}  // namespace

TEST_CASE("Flesh falls freely and keeps its shape") {
    const Mesh mesh = ball(0.2, 6);
    Scene scene;
    scene.flesh(mesh, {.element_size = GENERATE(0.1, 0.05)});
    scene.run(24);
    CHECK(largest_distance(scene.points(0), moved(mesh, {0, 0, -kGravity / 2}).points) < 1e-3);
}

TEST_CASE("A hanging bar stretches by rho g L² / 2E and narrows by nu") {
    const FleshSettings flesh{.model = GENERATE("NEO_HOOKEAN", "NEO_HOOKEAN_LOG_FREE"),
                              .youngs_modulus = 1e6,
                              .poisson_ratio = GENERATE(-0.5, 0.0, 0.45),
                              .density = 1200};
    Scene scene({.environment = {.gravity = {kGravity, 0, 0}}});
    add_bar(scene, flesh, GENERATE(2, 4));
    scene.run(18);
    const double strain =
        flesh.density * kGravity * kLength / (2 * flesh.youngs_modulus);  // The mean, found halfway down
    const auto move_at = [&](double x) {
        return scene.mean_move(0, [&](const Point& p) { return abs(p.x - x) < 1e-9; }).x;
    };
    // The held face cannot narrow, which stiffens the top. The lower half is free of that.
    if (flesh.poisson_ratio == 0) CHECK(move_at(kLength) == Approx(strain * kLength).epsilon(0.01));
    CHECK(move_at(kLength) - move_at(kLength / 2) == Approx(strain * kLength / 4).epsilon(0.02));
    const auto side = [&](double y) {
        return scene.mean_move(0, [&](const Point& p) { return p.x == kLength / 2 && p.y == y; }).y;
    };
    CHECK((side(0) - side(kWidth)) / kWidth / strain == Approx(flesh.poisson_ratio).margin(0.01));
}

TEST_CASE("A mesh of eight vertices carries its loads over its faces, whatever the element size") {
    const FleshSettings flesh{
        .youngs_modulus = 1e6, .poisson_ratio = 0.1, .element_size = GENERATE(0.0, 0.025, 0.0125)};
    Scene hanging({.environment = {.gravity = {kGravity, 0, 0}}});
    hanging.flesh(box({kLength, kWidth, kWidth}, {1, 1, 1}), flesh,
                  {.pins = [](const Point& p, double) { return p.x == 0; }});
    hanging.run(18);
    CHECK(hanging.mean_move(0, at_tip).x ==
          Approx(flesh.density * kGravity * kLength * kLength / (2 * flesh.youngs_modulus)).epsilon(0.05));

    const Mesh cube = moved(box({2, 2, 2}, {1, 1, 1}), {0, 0, 0.5});
    Scene dropped;
    dropped.flesh(cube, {.element_size = 20 * flesh.element_size});
    dropped.floor();
    for (int frame = 0; frame < 24; ++frame) {
        REQUIRE(dropped.run_counting_crossings(1) == 0);
        REQUIRE(volume({dropped.points(0), cube.triangles}) == Approx(volume(cube)).epsilon(0.1));
    }
}

TEST_CASE("A cantilever's sag converges to 1.5 rho g L⁴ / E t²") {
    const auto [across, tolerance] = GENERATE(table<int, double>({{4, 0.17}, {8, 0.06}}));
    const FleshSettings flesh{.youngs_modulus = 5e7, .poisson_ratio = 0, .stiffness_damping = 0.02};
    Scene scene;
    add_bar(scene, flesh, across);
    scene.run(10);
    const double sag = 1.5 * flesh.density * kGravity * std::pow(kLength, 4) / (flesh.youngs_modulus * kWidth * kWidth);
    CHECK(-scene.mean_move(0, at_tip).z == Approx(sag).epsilon(tolerance));
}

TEST_CASE("A bar rings at the speed of sound, and its damping time sets the decay") {
    const FleshSettings flesh{.youngs_modulus = 1e5, .poisson_ratio = 0, .stiffness_damping = GENERATE(0.002, 0.005)};
    constexpr double kRate = 500, kPull = 0.5;
    Scene scene({.environment = {.gravity = {kPull, 0, 0}}, .frame_seconds = 1 / kRate});
    add_bar(scene, flesh, 2);
    const double sag = flesh.density * kPull * kLength * kLength / (2 * flesh.youngs_modulus);
    std::vector<double> swing, times, peaks;
    for (int i = 0; i < 400; ++i) {
        scene.run(1);
        swing.push_back(scene.mean_move(0, at_tip).x - sag);
        if (i < 2 || swing[i - 1] <= max(swing[i], swing[i - 2])) continue;
        times.push_back(scene.seconds());
        peaks.push_back(swing[i - 1]);
    }
    REQUIRE(peaks.size() == 4);
    const double frequency = std::sqrt(flesh.youngs_modulus / flesh.density) / (4 * kLength);
    const double ratio = flesh.stiffness_damping * std::numbers::pi * frequency;
    CHECK(2 / (times[3] - times[1]) == Approx(frequency).epsilon(0.01));
    CHECK(std::log(peaks[1] / peaks[3]) / 2 == Approx(2 * std::numbers::pi * ratio).epsilon(0.05));
}

TEST_CASE("Free flesh shrinks or grows to its rest scale") {
    const double shrink = GENERATE(0.7, 1.2);
    const Mesh mesh = ball(0.2, 6);
    Scene scene(kWeightless);
    scene.flesh(mesh, {.shrink = shrink, .element_size = GENERATE(0.1, 0.05)});
    scene.run(24);
    CHECK(std::cbrt(volume({scene.points(0), mesh.triangles}) / volume(mesh)) == Approx(shrink).epsilon(1e-3));
}

TEST_CASE("Dropped flesh, soft or hard, keeps its volume and is still within three seconds") {
    const Mesh mesh = mapped(box({0.3, 0.3, 0.2}, {6, 6, 4}), [](const Point& p) {
        return turned(p, {1, 0.4, 0}, 0.2) + Point{0, 0, 0.4};
    });
    Scene scene;
    scene.flesh(mesh, {.youngs_modulus = GENERATE(3e4, 1e5, 3e6), .element_size = 0.05});
    scene.floor();
    for (int frame = 0; frame < 72; ++frame) {
        REQUIRE(scene.run_counting_crossings(1) == 0);
        REQUIRE(volume({scene.points(0), mesh.triangles}) == Approx(volume(mesh)).epsilon(0.1));
    }
    CHECK(scene.top_speed(0) < 2e-3);
    CHECK(scene.lowest(0) == Approx(0.002).epsilon(0.1));
}

TEST_CASE("Flesh that was pressed to a third of its height regains its shape") {
    const Mesh mesh = ball(0.1, 6, {0, 0, 0.103});
    Scene scene;
    scene.flesh(mesh, {.element_size = 0.03});
    scene.floor();
    scene.collider(square(2, 1, 0.22), {.motion = [](const Point& p, double t) {
                       return p - Point{0, 0, 0.155 * std::sin(min(t, 1.0) * std::numbers::pi)};
                   }});
    CHECK(scene.run_counting_crossings(48) == 0);
    CHECK(volume({scene.points(0), mesh.triangles}) == Approx(volume(mesh)).epsilon(0.01));
    CHECK(Box::around(scene.points(0)).size().z > 0.18);
}

}  // namespace supple::testing
