#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "geometry/ccd.hpp"
#include "geometry/chart.hpp"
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

namespace {

/// A sheet, or its triangles as a soup, that moves from one wavy shape to another.
struct Waves {
    static constexpr float kRadius = 0.002F;
    Mesh rest = sheet(0.3, 0.3, 17, 15);
    Paths paths;

    Waves(double height, bool soup) {
        for (Triangle& face : soup ? std::span(rest.triangles) : std::span<Triangle>()) {
            for (int& vertex : face) {
                rest.points.push_back(rest.points[vertex]);
                vertex = count_of(rest.points) - 1;
            }
        }
        const auto wavy = [&](const Point& p, double phase) {
            const double angle = 50 * p.x + 20 * p.y + phase;
            return narrow(turned(p + height * Point{std::cos(angle), 0, std::sin(angle)}, {1, 2, 3}, 1 + phase / 9));
        };
        for (const Point& point : rest.points) {
            paths.from.push_back(wavy(point, 0));
            paths.to.push_back(wavy(point, 0.4) + Float4{0.5F, 0, 0, kRadius});
        }
        paths.changed.assign(rest.points.size(), 1);
    }

    /// The pairs of two tiles that share no vertex, and come within their padding.
    template <Tiles::Shape kOwn, Tiles::Shape kOther>
    [[nodiscard]] std::vector<Edge> meetings(const Tiles& tiles, int tile, int other) const {
        constexpr PairKind kKind = kOwn == Tiles::kVertex ? PairKind::kVertexFace : PairKind::kEdgeEdge;
        std::vector<Edge> met;
        for (auto [a, a_end] = tiles.primitives(kOwn, tile); a < a_end; ++a) {
            for (auto [b, b_end] = tiles.primitives(kOther, other); b < b_end; ++b) {
                std::set<int> vertices;
                Corners<double> from, to;
                for (int k = 0; k < 4; ++k) {
                    const int vertex = k < kOwn ? tiles.vertex(kOwn, a, k) : tiles.vertex(kOther, b, k - kOwn);
                    vertices.insert(vertex);
                    from[k] = widen(paths.from[vertex]);
                    to[k] = widen(paths.to[vertex]);
                }
                if (vertices.size() < 4 || norm(from[0] - from[3]) > 0.1 || (kOwn == kOther && a > b)) continue;
                if (min(closest(kKind, from).distance, closest(kKind, to).distance) < 1.9 * kRadius ||
                    first_impact(kKind, from, to, {kRadius / 4, kRadius / 2}).time < 1)
                    met.push_back({a, b});
            }
        }
        return met;
    }
};

}  // namespace

TEST_CASE("Tiles find each pair that meets on its way, once, and own each primitive once") {
    const bool soup = GENERATE(false, true);
    const Waves waves(0.035, soup);
    Tiles tiles(waves.rest, std::vector<int>(waves.rest.points.size()));
    std::vector<Edge> near, edges, faces;
    for (int branch = 0; branch < tiles.branch_count(); ++branch) tiles.refit_branch(branch, waves.paths);
    tiles.refit_crown();
    for (int branch = 0; branch < tiles.branch_count(); ++branch) tiles.find_tiles(branch, tiles, 10000, near);
    for (int tile = 0; tile < tiles.size(); ++tile) tiles.open(tile, waves.paths);
    for (const auto [a, b] : near) {
        tiles.find_pairs<Tiles::kEdge, Tiles::kEdge>(a, tiles, b, edges);
        tiles.find_pairs<Tiles::kVertex, Tiles::kFace>(a, tiles, b, faces);
        if (a != b) tiles.find_pairs<Tiles::kVertex, Tiles::kFace>(b, tiles, a, faces);
    }
    const std::set found_edges(edges.begin(), edges.end()), found_faces(faces.begin(), faces.end());
    CHECK(found_edges.size() + found_faces.size() == edges.size() + faces.size());

    std::vector<Edge> met_edges, met_faces;
    int edge_count = 0;
    for (int a = 0; a < tiles.size(); ++a) {
        edge_count += tiles.primitives(Tiles::kEdge, a).second - tiles.primitives(Tiles::kEdge, a).first;
        for (int b = 0; b < tiles.size(); ++b) {
            std::ranges::copy(waves.meetings<Tiles::kEdge, Tiles::kEdge>(tiles, a, b), std::back_inserter(met_edges));
            std::ranges::copy(waves.meetings<Tiles::kVertex, Tiles::kFace>(tiles, a, b), std::back_inserter(met_faces));
        }
    }
    CHECK(edge_count == count_of(Edges(waves.rest.triangles).ends));
    CHECK(met_faces.size() > 20);
    CHECK(count_of(edges) < edge_count * edge_count / 20);
    CHECK(std::ranges::all_of(met_edges, [&](const Edge& pair) { return found_edges.contains(pair); }));
    CHECK(std::ranges::all_of(met_faces, [&](const Edge& pair) { return found_faces.contains(pair); }));
}

TEST_CASE("A chart holds for gentle waves, and never where two primitives meet") {
    const double height = GENERATE(0.0015, 0.004, 0.008, 0.012, 0.016, 0.035);
    const Waves waves(height, false);
    const Tiles tiles(waves.rest, std::vector<int>(waves.rest.points.size()));
    for (int a = 0; a < tiles.size(); ++a) {
        for (int b = a; b < tiles.size(); ++b) {
            const bool holds =
                Chart(tiles, {a, b}, waves.rest.points, [](int, float) { return 0.F; }).holds(waves.paths);
            if (height < 0.002 && a == b) CHECK(holds);
            if (!holds) continue;
            CHECK(waves.meetings<Tiles::kEdge, Tiles::kEdge>(tiles, a, b).empty());
            CHECK(waves.meetings<Tiles::kVertex, Tiles::kFace>(tiles, a, b).empty());
            CHECK(waves.meetings<Tiles::kVertex, Tiles::kFace>(tiles, b, a).empty());
        }
    }
}

}  // namespace supple::testing
