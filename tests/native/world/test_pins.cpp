#include <numbers>

#include "support/catch.hpp"
#include "support/scene.hpp"

namespace supple::testing {

TEST_CASE("Full pins follow their animation exactly, on cloth and on flesh") {
    const bool cloth = GENERATE(true, false);
    const Mesh mesh = cloth ? sheet(0.5, 0.5, 12, 12) : box({0.3, 0.1, 0.1}, {9, 3, 3});
    const PartOptions options{.pins = [](const Point& p, double) { return p.x == 0; },
                              .motion =
                                  [](const Point& p, double t) {
                                      return turned(p, {0, 0, 1}, 3 * t * t) + Point{0, t * t, 0};
                                  }};
    Scene scene;
    cloth ? scene.cloth(mesh, {}, options) : scene.flesh(mesh, {}, options);
    for (int frame = 0; frame < 24; ++frame) {
        scene.run(1);
        const std::vector<Point> points = scene.points(0);
        for (int i = 0; i < count_of(points); ++i) {
            if (mesh.points[i].x == 0)
                REQUIRE(norm(points[i] - options.motion(mesh.points[i], scene.seconds())) < 1e-6);
        }
    }
    CHECK(centre(scene.points(0)).y > 0.5);
    CHECK(scene.events.empty());
}

TEST_CASE("A weak pin sags by g over its frequency squared, whatever the mesh and the mass") {
    const double weight = GENERATE(0.2, 0.8), frequency = GENERATE(2.0, 5.0);
    Scene scene;
    scene.cloth(square(1, GENERATE(4, 8), 0), {.density = GENERATE(0.1, 1.0)},
                {.pins = [&](const Point&, double) { return weight; }, .pin_frequency = frequency});
    scene.run(48);
    CHECK(-scene.lowest(0) ==
          Approx(kGravity * (1 - weight) / weight / std::pow(2 * std::numbers::pi * frequency, 2)).epsilon(0.01));
}

TEST_CASE("Pins let go when their weight drops") {
    Scene scene(kVacuum);
    scene.cloth(square(1, 4, 0), {}, {.pins = [](const Point&, double t) { return t < 0.51; }});
    scene.run(12);
    CHECK(scene.lowest(0) == Approx(0).margin(1e-9));
    scene.run(12);
    CHECK(scene.lowest(0) < -0.9);
}

TEST_CASE("Where pins overstretch a sheet, the limit gives way, says so, and closes again") {
    const Mesh mesh = square(1, 16, 0);
    Scene scene;
    scene.cloth(mesh, {},
                {.pins = [](const Point& p, double) { return abs(p.x) == 0.5; },
                 .motion =
                     [](const Point& p, double t) {
                         return Point{p.x * (1 + 0.3 * std::sin(min(t, 1.0) * std::numbers::pi)), p.y, p.z};
                     }});
    scene.run(12);
    CHECK(Box::around(scene.points(0)).size().x == Approx(1.3));
    CHECK(largest_strain(mesh, scene.points(0)) < 0.6);
    scene.run(24);
    CHECK(largest_strain(mesh, scene.points(0)) < 0.05);
    CHECK(scene.reported(Event::Kind::kStrainLimitYielded) >= 0.3);
    CHECK(scene.reported(Event::Kind::kPinsYielded) == 0);
}

TEST_CASE("Poses are joined by curves that keep to an arc and do not overshoot a stop") {
    PoseTrack track;
    for (int frame = 0; frame < 5; ++frame)
        track.add({1.0 * frame, {turned({1, 0, 0}, {0, 0, 1}, 0.5 * frame), {std::min(frame, 2) * 1.0, 0, 0}}, {}});
    std::vector<Point> points(2);
    for (int i = 0; i <= 20; ++i) {
        track.points_at(1 + i / 10.0, sequence(2), points);
        CHECK(norm(points[0]) == Approx(1).margin(0.002));  // A straight line would be 0.03 short
        CHECK(points[1].x <= 2);
    }
}

}  // namespace supple::testing
