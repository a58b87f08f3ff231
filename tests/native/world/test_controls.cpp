#include "support/catch.hpp"
#include "support/scene.hpp"

namespace supple::testing {
namespace {

double all_pinned(const Point& /*rest*/, double /*seconds*/) { return 1; }
Mesh flag() {
    return mapped(sheet(0.4, 0.4, 10, 10), [](const Point& p) { return Point{0, p.y, -p.x}; });
}
Affine shifted(const Point& by) { return {.shift = by}; }

Affine about_z(double angle) {
    return {{turned({1, 0, 0}, {0, 0, 1}, angle), turned({0, 1, 0}, {0, 0, 1}, angle), Point{0, 0, 1}}};
}

}  // namespace

TEST_CASE("One side's switch lets a sheet fall through another") {
    const auto falls_through = [](const ContactSettings& upper, const ContactSettings& lower) {
        Scene scene;
        scene.cloth(square(0.2, 4, 0.05), {}, {.contact = upper});
        scene.cloth(square(0.5, 5, 0), {}, {.contact = lower, .pins = all_pinned});
        scene.run(8);
        return scene.lowest(0) < 0;
    };
    CHECK_FALSE(falls_through({.allow_self_intersection = true, .allow_group_intersection = true}, {}));
    CHECK_FALSE(falls_through({.group = 1}, {}));
    CHECK(falls_through({}, {.allow_object_intersection = true}));
    CHECK(falls_through({.group = 1}, {.allow_group_intersection = true}));
}

TEST_CASE("Ghost vertices pass through a floor, and no switch opens a barrier") {
    Scene scene;
    scene.cloth(square(0.2, 2, 0.05));
    scene.cloth(moved(square(0.2, 2, 0.05), {1, 0, 0}), {}, {.contact = {.allow_object_intersection = true}});
    scene.collider(square(20, 1, 0), {.contact = {.barrier = true}});
    scene.world().design(0).ghosts = sequence(9);
    scene.run(8);
    CHECK(scene.lowest(0) < -0.1);
    CHECK(scene.lowest(1) > 0);
}

TEST_CASE("A leash stops a falling sheet at its length") {
    const double length = GENERATE(0.0, 0.05);
    Scene scene;
    scene.cloth(square(0.5, 8, 0));
    scene.world().design(0).leash.assign(81, length);
    for (int frame = 0; frame < 12; ++frame) {
        scene.run(1);
        REQUIRE(-scene.lowest(0) < length + 2e-4);
    }
    CHECK(-scene.lowest(0) == Approx(length).margin(2e-4));
}

TEST_CASE("An attached button keeps its place on a swinging sheet, and turns with it") {
    const Mesh button = mapped(square(0.015, 2, 0), [](const Point& p) { return Point{0.004, 0.22 + p.x, p.y - 0.3}; });
    Scene scene;
    scene.cloth(flag(), {.bend = 1e-3},
                {.pins = top_row, .motion = [](const Point& p, double t) { return about_z(6 * t * t)(p); }});
    scene.cloth(button);
    for (int vertex = 0; vertex < 9; ++vertex) scene.world().design(1).fastenings.push_back({vertex, 0});
    for (int frame = 0; frame < 18; ++frame) {
        scene.run(1);
        for (const int corner : {62, 63, 73, 74}) {
            REQUIRE(norm(scene.points(1)[0] - scene.points(0)[corner]) ==
                    Approx(norm(button.points[0] - flag().points[corner])).margin(1e-3));
        }
    }
    CHECK(scene.crossings() == 0);
}

TEST_CASE("Motion that a part is carried along by, or teleported by, does not reach it") {
    const bool teleport = GENERATE(false, true);
    const auto root = [&](double frame) {
        if (teleport) return frame > 5.5 ? shifted({20, 3, 0}) * about_z(2) : Affine{};
        return shifted({0.01 * frame * frame, 0, 0}) * about_z(0.004 * frame * frame);
    };
    Scene scene;
    scene.cloth(flag(), {}, {.pins = top_row, .motion = [&](const Point& p, double t) { return root(24 * t)(p); }});
    for (int frame = 1; frame < 20; ++frame) {
        if (!teleport)
            scene.before_frame[frame] = [&, frame] {
                scene.world().add_travel(0, frame, root(frame) * inverse(root(frame - 1)), {});
            };
    }
    if (teleport) scene.before_frame[6] = [&] { scene.world().add_travel(0, 6, {}, root(6)); };
    for (int frame = 1; frame < 18; ++frame) {
        scene.run(1);
        REQUIRE(largest_distance(scene.points(0), mapped(flag(), root(frame)).points) < 2e-3);
    }
}

TEST_CASE("After a pre-roll on the spot a part enters at speed, as if it had always been moving") {
    const auto bake = [](int entry) {
        Scene scene;
        scene.cloth(flag(), {.density = 1}, {.pins = top_row, .motion = [=](const Point& p, double t) {
                                                 return p + Point{2 * max(t - entry / 24.0, 0.0), 0, 0};
                                             }});
        scene.world().set_entry(0, entry, shifted({2.0 / 24, 0, 0}));
        scene.run(16);
        return moved({scene.points(0), {}}, {2 * (entry - 16) / 24.0, 0, 0}).points;
    };
    CHECK(largest_distance(bake(0), bake(12)) < 1e-3);
    CHECK(centre(bake(12)).x < -0.02);  // The head wind
}

TEST_CASE("The pieces of a collider that start joined may part") {
    Scene scene;
    scene.cloth(square(0.1, 4, 0.01));
    const Mesh door = sheet(0.5, 1, 1, 1);
    Mesh doors = joined(moved(door, {-0.5, -0.5, 0}), moved(door, {1e-12, -0.5, 0}));
    scene.collider(doors, {.contact = {.friction = 0}, .motion = [](const Point& p, double t) {
                               return p + Point{(p.x > 0 ? 1 : -1) * max(t - 0.25, 0.0), 0, 0};
                           }});
    scene.run(6);
    CHECK(scene.lowest(0) > 0);
    scene.run(12);
    CHECK(scene.lowest(0) < -0.1);
}

}  // namespace supple::testing
