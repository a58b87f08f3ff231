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
    CHECK(scene.events.empty());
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
    CHECK(scene.events.empty());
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

TEST_CASE("Flesh that is modelled through itself is reported, and lands as one body") {
    const Mesh mesh = joined(ball(0.1, 6, {0, 0, 0.2}), ball(0.07, 5, {0.11, 0, 0.2}));
    Scene scene;
    scene.flesh(mesh, {.element_size = 0.035});
    scene.floor();
    scene.run(24);
    CHECK(scene.reported(Event::Kind::kStartsTangled) > 0);
    CHECK(scene.reported(Event::Kind::kStepIncomplete) == 0);
    CHECK(scene.lowest(0) == Approx(0.002).margin(1e-3));
    CHECK(volume({scene.points(0), mesh.triangles}) == Approx(volume(mesh)).epsilon(0.03));
}

TEST_CASE("Sheets that start through each other are reported, and still land on the floor") {
    Scene scene;
    for (const double tilt : {-0.3, 0.3}) {
        scene.cloth(mapped(square(0.5, 15, 0), [&](const Point& p) {
            return Point{p.x, p.y + tilt / 100, 0.2 + tilt * p.x};
        }));
    }
    scene.floor();
    scene.run(24);
    CHECK(scene.reported(Event::Kind::kStartsTangled) > 0);
    CHECK(scene.reported(Event::Kind::kStepIncomplete) == 0);
    CHECK(scene.lowest(0) > 0);
    CHECK(Box::around(scene.points(1)).high.z < 0.05);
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
