#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "geometry/ccd.hpp"
#include "geometry/sweep_tree.hpp"
#include "support/catch.hpp"
#include "support/scene.hpp"

namespace supple::testing {
namespace {

struct Query {
    Corners<double> from, to;
    bool hits;
};

/// Each row is x, y and z as fractions, and then the answer.
std::vector<Query> read_queries(const std::filesystem::path& path) {
    std::ifstream file(path);
    std::vector<Query> queries;
    std::string line, field;
    for (int row = 0; std::getline(file, line); ++row) {
        std::vector<double> v;
        for (std::istringstream fields(line); std::getline(fields, field, ',');) v.push_back(std::stod(field));
        if (row % 8 == 0) queries.push_back({{}, {}, v[6] != 0});
        (row % 8 < 4 ? queries.back().from : queries.back().to)[row % 4] = {v[0] / v[1], v[2] / v[3], v[4] / v[5]};
    }
    return queries;
}

Corners<double> random_corners(Random& random) {
    return {random.point(1), random.point(1), random.point(1), random.point(1)};
}

double sampled_distance(PairKind kind, const Corners<double>& c) {
    constexpr int kSteps = 150;
    double least = 1e30;
    for (int i = 0; i <= kSteps; ++i) {
        for (int j = 0; j <= (kind == PairKind::kVertexFace ? kSteps - i : kSteps); ++j) {
            const double s = 1.0 * i / kSteps, t = 1.0 * j / kSteps;
            least =
                min(least, norm(kind == PairKind::kVertexFace ? c[0] - c[1] - s * (c[2] - c[1]) - t * (c[3] - c[1])
                                                              : c[0] + s * (c[1] - c[0]) - c[2] - t * (c[3] - c[2])));
        }
    }
    return least;
}

}  // namespace

TEST_CASE("Collision detection misses none of the ground-truth queries") {
    const std::filesystem::path folder = SUPPLE_SOURCE_DIR "/../shared/assets/ccd";
    if (!std::filesystem::exists(folder)) {
        WARN("Skipped: the sample queries of Wang et al. are not in " << folder);
        return;
    }
    int total = 0, hits = 0, false_alarms = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        if (entry.path().extension() != ".csv") continue;
        const PairKind kind =
            entry.path().parent_path().filename() == "vertex-face" ? PairKind::kVertexFace : PairKind::kEdgeEdge;
        for (const Query& query : read_queries(entry.path())) {
            CAPTURE(entry.path(), total++);
            const bool stopped = first_impact(kind, query.from, query.to, {1e-9, 2e-9}).time < 1;
            if (query.hits) CHECK(stopped);
            if (query.hits) CHECK(first_impact(kind, query.from, query.to, {2e-5, 5e-4}).time < 1);
            hits += static_cast<int>(query.hits);
            false_alarms += static_cast<int>(stopped && !query.hits);
        }
    }
    CHECK(total == 824);
    CHECK(hits == 216);
    CHECK(false_alarms < (total - hits) / 4);
}

TEST_CASE("Closest points are as close as any sampled ones, also of degenerate primitives") {
    const PairKind kind = GENERATE(PairKind::kVertexFace, PairKind::kEdgeEdge);
    Random random(6);
    for (int i = 0; i < 200; ++i) {
        Corners<double> c = random_corners(random);
        if (i % 4 == 1) c[3] = c[2];
        if (i % 4 == 2) c[3] = c[2] + 0.7 * (c[1] - (kind == PairKind::kVertexFace ? c[2] : c[0]));
        const Closest<double> near = closest(kind, c);
        Point between{};
        for (int k = 0; k < 4; ++k) between += near.weights[k] * c[k];
        REQUIRE(norm(between - near.distance * near.normal) < 1e-9);
        REQUIRE(separation(kind, c, near.normal) == Approx(near.distance).margin(1e-9));
        REQUIRE(sampled_distance(kind, c) >= near.distance - 1e-9);
    }
}

TEST_CASE("A certified path keeps the floor, and a path that stays clear is not stopped") {
    const PairKind kind = GENERATE(PairKind::kVertexFace, PairKind::kEdgeEdge);
    const Clearance clearance{1e-3, 1e-2};
    Random random(7);
    int stopped = 0;
    for (int i = 0; i < 1000; ++i) {
        const Corners<double> from = random_corners(random), to = random_corners(random);
        const double time = first_impact(kind, from, to, clearance).time;
        double certified = 1e30, whole = 1e30;
        for (int step = 0; step <= 500; ++step) {
            Corners<double> now;
            for (int k = 0; k < 4; ++k) now[k] = from[k] + step / 500.0 * (to[k] - from[k]);
            whole = min(whole, closest(kind, now).distance);
            if (step / 500.0 <= time) certified = whole;
        }
        REQUIRE(certified >= min(clearance.floor, 0.9 * closest(kind, from).distance));
        if (whole > 5 * clearance.comfort) REQUIRE(time == 1);
        stopped += static_cast<int>(time < 1);
    }
    CHECK(stopped > 50);

    Corners<double> broken = random_corners(random);
    broken[2].y = std::nan("");
    CHECK(first_impact(kind, random_corners(random), broken, clearance).time == 0);
}

TEST_CASE("The tree finds each pair of edges that meets on its way, once") {
    constexpr int kEdges = 1300;
    constexpr float kRadius = 0.01F;
    Random random(8);
    Paths paths;
    for (int i = 0; i < kEdges; ++i) {
        const Point place = random.point(0.6), travel = random.point(0.1);
        for (int end = 0; end < 2; ++end) {
            paths.from.push_back(narrow(place + random.point(0.05)));
            paths.to.push_back(paths.from.back() + narrow(travel) + Float4{0, 0, 0, kRadius});
        }
    }
    paths.changed.assign(paths.from.size(), 1);
    SweepTree tree(2, sequence(2 * kEdges));
    for (int branch = 0; branch < tree.branch_count(); ++branch) tree.refit_branch(branch, paths);
    tree.refit_crown();
    std::vector<std::array<int, 2>> pairs;
    for (int branch = 0; branch < tree.branch_count(); ++branch) tree.find_pairs(branch, tree, pairs.max_size(), pairs);
    const std::set found(pairs.begin(), pairs.end());
    CHECK(found.size() == pairs.size());
    CHECK(found.size() < kEdges * kEdges / 100);

    int met = 0;
    for (int a = 0; a < kEdges; ++a) {
        for (int b = a + 1; b < kEdges; ++b) {
            const auto corners = [&](const auto& at) {
                return Corners<double>{widen(at[2 * a]), widen(at[2 * a + 1]), widen(at[2 * b]), widen(at[2 * b + 1])};
            };
            if (norm(paths.from[2 * a] - paths.from[2 * b]) > 0.6) continue;
            if (first_impact(PairKind::kEdgeEdge, corners(paths.from), corners(paths.to), {kRadius / 2, kRadius})
                    .time == 1)
                continue;
            ++met;
            REQUIRE(found.contains({a, b}));
        }
    }
    CHECK(met > 100);
}

}  // namespace supple::testing
