/// Colliders that are far finer than the cloth on them.

#include "geometry/clustering.hpp"
#include "geometry/face_tree.hpp"
#include "geometry/ordering.hpp"
#include "support/catch.hpp"
#include "support/scene.hpp"

namespace supple::testing {

TEST_CASE("A simplified copy keeps within its tolerance of a mesh that crumples, and is split without a jump") {
    constexpr double kTolerance = 3e-4;
    Mesh mesh = ball(0.25, 70);
    const std::vector<Point> rest = mesh.points;
    Clustering clustering(mesh, 0.015, kTolerance, std::vector<bool>(rest.size()));
    for (const double height : {0.0, 0.002, 0.01}) {
        for (int i = 0; i < count_of(rest); ++i)
            mesh.points[i] = (1 + height / 0.25 * std::sin(120 * max(rest[i].z, 0.1))) * rest[i];
        mesh.points[1000] = (1 + height) * mesh.points[1000];
        const std::vector<int> before = clustering.centres();
        clustering.refine(mesh.points);
        CHECK_FALSE(clustering.refine(mesh.points));

        const FaceTree copy({mesh.points, collapsed(mesh.triangles, clustering.centres())});
        const auto distance = [&](const Point& point) { return copy.nearest(point).distance; };
        CHECK(distance(std::ranges::max(mesh.points, {}, distance)) <= kTolerance);
        CHECK(volume(copy.mesh()) == Approx(volume(mesh)).epsilon(0.003));
        CHECK(in_order(before, clustering.centres()) == before);
        CHECK(copy.mesh().triangles.size() < mesh.triangles.size() / (height == 0 ? 4 : 2));
    }
}

TEST_CASE("Cloth rests on a dense floor at its gap, and is lifted by a spike that grows out of it") {
    const auto grow = [](const Point& p, double t) {
        return p + Point{0, 0, 0.03 * smooth_step(4 * t - 1) * max(0.0, 1 - norm(p - Point{0.012, 0.007, 0}) / 0.012)};
    };
    Scene scene;
    scene.cloth(square(0.3, 12, 0.005));
    scene.collider(square(0.4, 100, 0), {.motion = grow});
    CHECK(scene.run_counting_crossings(6) == 0);
    CHECK(scene.lowest(0) == Approx(0.002).margin(1e-4));
    CHECK(scene.run_counting_crossings(10) == 0);
    CHECK(Box::around(scene.points(0)).high.z > 0.015);
    CHECK(scene.events.empty());
}

}  // namespace supple::testing
