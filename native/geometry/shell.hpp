/// A mesh with two sides, whatever its normals: tells where a point stands to it.
#pragma once

#include <cstdint>

#include "geometry/face_tree.hpp"

namespace supple {

/// Each connected patch faces outward if it goes round something, and otherwise as most of its faces did.
Mesh oriented(Mesh mesh);

class Shell {
public:
    /// The point of the shell that is nearest to another.
    struct Foot {
        Triangle face;
        Point shares;   // Of the face's corners
        Point normal;   // Smooth across faces
        double height;  // m of the other point, on the normal's side
        bool beyond;    // The other point is past a border, so it is on neither side
    };

    /// `triangles` index `points`. Unless `as_given`, neighbours are turned to agree, and to face out of what they
    /// enclose.
    Shell(const std::vector<Point>& points, std::vector<Triangle> triangles, bool as_given);
    /// Only `keep` may follow.
    Shell() = default;

    void move_to(const std::vector<Point>& points);
    /// Its sides and its order depend on where it was made, so it cannot be made again from the present points.
    void keep(Archive& archive, int point_count);

    /// It goes most of the way round something, as a body or a tube does.
    [[nodiscard]] bool encloses() const { return encloses_; }
    [[nodiscard]] bool contains(const Point& point) const { return encloses_ && tree_.winding_number(point) > 0.5; }
    /// It is quicker if the shell is known to come `within` some distance.
    [[nodiscard]] Foot foot(const Point& point, double within = 1e30) const;
    /// Passes over the faces that lie inside the shell itself. A `facing` other than zero prefers faces that look that
    /// way, if they are not much further.
    [[nodiscard]] Foot exposed_foot(const Point& point, const Point& facing = {});
    /// m from a point inside to the first such face along a unit vector, or `most`.
    [[nodiscard]] double distance_out(const Point& point, const Point& direction, double most);

private:
    enum class Exposure : std::uint8_t { kUnknown, kExposed, kBuried };

    void index_faces();
    [[nodiscard]] bool is_exposed(int face);
    [[nodiscard]] Foot foot_on(const FaceTree::Nearest& near, const Point& point) const;
    [[nodiscard]] Point normal_at(int vertex) const;

    std::vector<int> source_;  // Each of our vertices among the caller's
    FaceTree tree_;
    bool encloses_ = false;
    Lists<int> faces_at_;
    std::vector<bool> on_border_;
    std::vector<Exposure> exposure_;
};

}  // namespace supple
