#include <numbers>
#include <utility>

#include "support/catch.hpp"
#include "support/scene.hpp"

namespace supple::testing {

TEST_CASE("A sheet that starts exactly in a floor ends up on it, whichever way the floor faces") {
    const double facing = GENERATE(1.0, -1.0);
    Scene scene;
    scene.cloth(square(1, 10, 0));
    scene.collider(mapped(square(4, 3, 0), [&](const Point& p) { return Point{facing * p.x, p.y, 0}; }));
    scene.run(0);
    CHECK(scene.lowest(0) == Approx(0.002).margin(3e-4));
    scene.run(3);
    CHECK(scene.lowest(0) == Approx(0.002).margin(1e-4));
    CHECK(scene.reported(Event::Kind::kStartsTangled) == 0);
}

TEST_CASE("Blocks of flesh that start on, or a little in, the floor and each other are lifted clear without a jump") {
    const double overlap = GENERATE(0.0, 0.01);
    const Mesh block = box({0.2, 0.2, 0.2}, {5, 5, 5});
    Scene scene;
    scene.flesh(moved(block, {0, 0, -overlap}), {.element_size = 0.05});
    scene.flesh(moved(block, {0.013, 0.007, 0.2 - 2 * overlap}), {.element_size = 0.05});
    scene.floor();
    scene.run(0);
    CHECK(scene.crossings() == 0);
    for (int frame = 0; frame < 12; ++frame) {
        REQUIRE(scene.run_counting_crossings(1) == 0);
        REQUIRE(scene.lowest(0) == Approx(0.002).margin(0.002));
        REQUIRE(scene.lowest(1) == Approx(0.2).margin(0.025));
    }
    CHECK(scene.reported(Event::Kind::kStartsTangled) == 0);
}

TEST_CASE("A sheet that starts a little inside a body is pushed out before the first frame") {
    Scene scene;
    scene.cloth(square(0.6, 24, 0.185));
    scene.collider(ball(0.2, GENERATE(5, 16)));
    scene.run(0);
    CHECK(scene.crossings() == 0);
    CHECK(scene.run_counting_crossings(12) == 0);
    CHECK(Box::around(scene.points(0)).high.z > 0.195);
    CHECK(scene.reported(Event::Kind::kStartsTangled) == 0);
}

TEST_CASE("Flesh that is modelled through itself is no fault, and lands as one body") {
    const Mesh mesh = joined(ball(0.1, 6, {0, 0, 0.2}), ball(0.07, 5, {0.11, 0, 0.2}));
    Scene scene;
    scene.flesh(mesh, {.element_size = 0.035});
    scene.floor();
    scene.run(24);
    CHECK(scene.reported(Event::Kind::kStartsTangled) == 0);
    CHECK(scene.reported(Event::Kind::kStepIncomplete) == 0);
    CHECK(scene.lowest(0) == Approx(0.002).margin(1e-3));
    CHECK(volume({scene.points(0), mesh.triangles}) == Approx(volume(mesh)).epsilon(0.03));
}

TEST_CASE("Sheets that start through each other are freed, and the higher layer ends on top") {
    const int layer = GENERATE(-1, 0, 1);
    const double wave = GENERATE(0.0, 0.02);  // At 0 they coincide.
    Scene scene;
    scene.cloth(square(0.5, 15, 0.1), {}, {.contact = {.layer = layer}});
    scene.cloth(mapped(square(0.5, 18, 0.1), [&](const Point& p) {
        return p + Point{0, 0, wave * std::sin(20 * p.x + 1) * std::cos(14 * p.y)};
    }));
    scene.floor();
    scene.run(0);
    CHECK(scene.crossings() == 0);
    CHECK(scene.run_counting_crossings(12) == 0);
    CHECK(scene.reported(Event::Kind::kStartsTangled) == 0);
    if (layer != 0) CHECK(layer * (centre(scene.points(0)).z - centre(scene.points(1)).z) > 0);
}

TEST_CASE("A sheet that is folded through itself is freed") {
    const Mesh mesh = mapped(sheet(0.6, 0.3, 40, 20), [](const Point& p) {
        const double turn = std::tanh(40 * (p.x - 0.3)),
                     dent = std::exp(-300 * (std::pow(p.x - 0.47, 2) + std::pow(p.y - 0.15, 2)));
        return Point{0.3 - std::hypot(p.x - 0.3, 0.01), p.y, 0.01 * turn - 0.04 * dent};
    });
    Scene scene(kWeightless);
    scene.cloth(mesh);
    REQUIRE(count_crossings(mesh, count_of(mesh.triangles)) > 10);
    scene.run(0);
    CHECK(scene.reported(Event::Kind::kUntangled) > 10);
    CHECK(scene.crossings() == 0);
    CHECK(scene.run_counting_crossings(12) == 0);
}

TEST_CASE("A band under a body's skin comes out all round, whatever the body's normals, and its pins stay out") {
    const double radius = GENERATE(0.19, 0.205);
    Mesh body = ball(0.2, 8, {0.008, 0, 0});
    if (GENERATE(false, true)) {  // A soup, with every other face flipped
        const Mesh whole = std::exchange(body, {});
        for (const auto [a, b, c] : whole.triangles)
            body = joined(body, {{whole.points[a], whole.points[b], whole.points[c]},
                                 {a % 2 == 0 ? Triangle{0, 1, 2} : Triangle{0, 2, 1}}});
    }
    Mesh band = mapped(sheet(2 * std::numbers::pi, 0.06, 60, 4), [&](const Point& p) {
        return Point{radius * std::cos(p.x), radius * std::sin(p.x), -p.y};
    });
    for (Triangle& triangle : band.triangles) {
        for (int& vertex : triangle) vertex -= vertex % 61 == 60 ? 60 : 0;
    }
    const Motion spin = [](const Point& p, double t) { return turned(p, {0, 0, 1}, 6 * t * t); };
    Scene scene;
    scene.cloth(band, {.strain_limit = 0.2}, {.pins = [](const Point& p, double) { return p.z == 0; }, .motion = spin});
    scene.collider(body, {.motion = spin});
    CHECK(scene.run_counting_crossings(12) == 0);
    const std::vector<Point> points = scene.points(0);
    for (const Triangle& triangle : band.triangles)
        REQUIRE(norm(points[triangle[0]] - spin({0.008, 0, 0}, 0.5)) > 0.197);
    CHECK(scene.reported(Event::Kind::kPinsMoved) == Approx(0.21 - radius).margin(0.004));
}

TEST_CASE("A sheet stays in a room that it starts a little through, and leaves the back of a barrier") {
    const bool barrier = GENERATE(false, true);
    Scene scene;
    scene.cloth(mapped(square(0.5, 10, 0), [&](const Point& p) {
        return Point{p.x, p.y, barrier ? -0.1 : 0.004 + 0.03 * p.x};
    }));
    scene.collider(barrier ? square(4, 1, 0) : moved(box({4, 4, 3}, {1, 1, 1}), {-2, -2, 0}),
                   {.contact = {.barrier = barrier}});
    scene.run(6);
    CHECK(scene.lowest(0) == Approx(0.002).margin(5e-4));
}

TEST_CASE("Loose vertices follow the animation, and faces with no area fall with their sheet") {
    Mesh mesh = sheet(1, 1, 4, 4);
    mesh.points[1] = mesh.points[0];
    mesh.points[12] = 0.5 * (mesh.points[6] + mesh.points[7]);
    mesh.points.push_back({3, 3, 3});
    Scene scene(kVacuum);
    scene.cloth(mesh, {}, {.motion = [](const Point& p, double t) { return p + Point{t, 0, 0}; }});
    scene.run(24);
    Mesh expected = moved(mesh, {0, 0, -kGravity / 2});
    expected.points.back() = {4, 3, 3};
    CHECK(largest_distance(scene.points(0), expected.points) < 1e-3);
}

}  // namespace supple::testing
