#include "energies/nodes.hpp"

#include "math/parallel.hpp"

namespace supple {

int Nodes::append(const std::vector<Point>& points, const std::vector<double>& masses) {
    const int first = size(), end = first + divide_up(count_of(points), kPatchSize) * kPatchSize;
    start.insert(start.end(), points.begin(), points.end());
    start.resize(end, points.back());
    for (const double value : masses) mass.push_back(static_cast<float>(value));
    mass.resize(end);
    for (auto* values : {&move, &last_move, &velocity, &last_velocity, &anchor, &offset}) values->resize(end);
    for (int node = first; node < end; ++node) {
        anchor[node] = narrow(start[node]);
        set_move(node, Float4{});
    }
    return first;
}

void Nodes::commit(int node, Float4 taken, const Step& step) {
    last_velocity[node] = velocity[node];
    velocity[node] = (taken - idle_move(node, step)) / static_cast<float>(step.effective());
    last_move[node] = taken;
    start[node] += widen(taken);
    anchor[node] = narrow(start[node]);
    set_move(node, Float4{});
}

}  // namespace supple
