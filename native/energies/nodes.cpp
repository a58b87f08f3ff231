#include "energies/nodes.hpp"

#include "math/parallel.hpp"

namespace supple {

int Nodes::append(const std::vector<Point>& points, const std::vector<double>& masses) {
    const int first = size(), end = first + divide_up(count_of(points), kPatchSize) * kPatchSize;
    start.insert(start.end(), points.begin(), points.end());
    start.resize(end, points.back());
    for (const double value : masses) mass.push_back(static_cast<float>(value));
    mass.resize(end);
    usual_acceleration.resize(end);
    for (auto* values : {&move, &carry, &last_move, &velocity, &last_velocity, &anchor, &offset}) values->resize(end);
    for (int node = first; node < end; ++node) place(node, start[node]);
    return first;
}

/// BDF2 extrapolates the change of velocity. After a blow that would throw a node back at up to 1.25 times its speed.
/// So as far as a node's acceleration is sudden, its history becomes that of backward Euler, which stops it dead.
void Nodes::commit(int node, Float4 taken, const Step& step) {
    constexpr float kNeverSudden = 20, kGrowth = 1.5F, kFading = 0.8F;  // m/s², and factors for each step
    const auto seconds = static_cast<float>(step.seconds);
    const Float4 mean = (taken - carry[node]) / seconds,
                 reached = (taken - idle_move(node, step)) / static_cast<float>(step.effective());
    const Float4 change = reached - velocity[node];
    const float acceleration = norm(change) / seconds;
    const float expected = kNeverSudden + kGrowth * usual_acceleration[node];
    const float smooth = std::clamp(2 - acceleration / expected, 0.F, 1.F);
    usual_acceleration[node] = std::max(std::min(acceleration, expected), kFading * usual_acceleration[node]);
    velocity[node] = mean + smooth * (reached - mean);
    last_velocity[node] = velocity[node] - smooth * change;
    last_move[node] = taken - carry[node];
    place(node, start[node] + widen(taken));
}

void Nodes::keep(Archive& archive) {
    archive.keep(start, last_move, velocity, last_velocity, usual_acceleration);
    for (int node = 0; archive.is_reading() && node < size(); ++node) place(node, start[node]);
}

}  // namespace supple
