/// Lets single vertices of guided flesh give way under contact, on stiff springs to their places in the tetrahedra.
///
/// An animation can press two surfaces together that the tetrahedra cannot part, as in a crease. Without this the force
/// between them would grow until it tore the tetrahedra.
#pragma once

#include "contact/contacts.hpp"

namespace supple {

class Skin {
public:
    /// A vertex whose stray is an unknown of this step.
    struct Give {
        int vertex;
        Float4 goal;      // m of stray
        float stiffness;  // N/m
    };

    /// For each vertex of the surface. One with a stiffness of 0, in N/m, never gives.
    std::vector<float> stiffness;
    std::vector<Float4> offset;  // m from its place when the step began
    std::vector<float> reach;    // m from the animation beyond which it has snagged, or 0 if it never does

    /// `stray` holds the moves to the vertices' places. Those that start away from them keep their offsets.
    void begin_step(const Surface& surface, std::vector<Float4>& stray);
    /// Adds the vertices that are pressed hard enough.
    void note_pressure(Contacts& contacts, const Surface& surface, const std::vector<Float4>& stray);

    [[nodiscard]] const std::vector<Give>& giving() const { return giving_; }
    /// A vertex's place among those, or -1.
    [[nodiscard]] int index(int vertex) const { return index_.empty() ? -1 : index_[vertex]; }

private:
    void add(int vertex, Float4 goal);

    std::vector<Give> giving_;
    std::vector<int> index_;
};

}  // namespace supple
