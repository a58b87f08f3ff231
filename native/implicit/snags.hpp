/// Lets flesh through what it has caught on, when its animation has gone on without it.
///
/// An animator may swing a limb right through a post, or through the other limb. The flesh would be left hanging there
/// for the rest of the shot. Cloth is never let through.
#pragma once

#include "contact/conflicts.hpp"
#include "contact/contacts.hpp"
#include "implicit/model.hpp"

namespace supple {

class Snags {
public:
    struct Snag {
        int vertex;
        double lag;                 // m from the animation, when it was let go
        std::array<int, 2> parts;   // Its own, and what it caught on
        std::vector<int> vertices;  // Of both, in rising order: those that may pass
        double seconds = 0;
    };

    /// Drops those that are clear of `conflicts`, and finds new ones. Returns true if there was a change.
    /// `seconds` is since the last call.
    bool update(const Model& model, Contacts& contacts, std::span<const Point> goals,
                std::span<const Conflict> conflicts, double seconds);
    void keep(Archive& archive, const Surface& surface);

    [[nodiscard]] const std::vector<Snag>& all() const { return snags_; }
    /// For each vertex, the parts that it may pass through. Empty if there is no snag.
    [[nodiscard]] std::vector<PartSet> exemptions(const Surface& surface) const;
    [[nodiscard]] bool covers(const Conflict& conflict) const;

private:
    void add(int vertex, int other, const Model& model, std::span<const Point> goals);

    std::vector<Snag> snags_;
};

}  // namespace supple
