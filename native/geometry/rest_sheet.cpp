#include "geometry/rest_sheet.hpp"

#include <tuple>

namespace supple {

RestSheet::RestSheet(const CleanMesh& sheet, const std::vector<Triangle>& given, const SheetDesign& design)
    : is_pattern(!design.pattern.empty()) {
    const auto corners_of = [&](int face) {
        const int source = sheet.source_triangle[face];
        if (is_pattern) {  // A face that was never unwrapped keeps its own shape.
            const auto& [a, b, c] = design.pattern[source];
            if (norm(cross(b - a, c - a)) > 0) return design.pattern[source];
        }
        const bool own = design.points.empty();
        const std::vector<Point>& from = own ? sheet.points : design.points;
        const auto [a, b, c] = own ? sheet.triangles[face] : given[source];
        return std::array{from[a], from[b], from[c]};
    };
    std::map<std::tuple<int, int, double, double, double>, int> known;
    for (int face = 0; face < count_of(sheet.triangles); ++face) {
        const int material = design.fabric_of.empty() ? 0 : design.fabric_of[sheet.source_triangle[face]];
        const std::array<Point, 3> corners = corners_of(face);
        Triangle& triangle = triangles.emplace_back();
        for (int k = 0; k < 3; ++k) {
            const auto [x, y, z] = corners[k];
            const auto [entry, added] =
                known.try_emplace({sheet.triangles[face][k], material, x, y, z}, count_of(points));
            triangle[k] = entry->second;
            if (!added) continue;
            points.push_back(corners[k]);
            vertex.push_back(sheet.triangles[face][k]);
            fabric.push_back(material);
        }
    }
    triangles = without_slivers(*this);
    for (const auto& [edge, angle] : design.folds) {
        const auto [low, high] = std::minmax(sheet.vertex_of[edge[0]], sheet.vertex_of[edge[1]]);
        folds[{low, high}] = angle;
    }
}

std::vector<Triangle> RestSheet::joined_triangles() const {
    std::vector<Triangle> result = triangles;
    renumber(result, vertex);
    return result;
}

std::vector<int> RestSheet::faces_of(int wanted) const {
    std::vector<int> faces = sequence(count_of(triangles));
    std::erase_if(faces, [&](int face) { return fabric[triangles[face][0]] != wanted; });
    return faces;
}

}  // namespace supple
