#include "implicit/drives.hpp"

#include <algorithm>
#include <atomic>
#include <numbers>
#include <utility>

#include "math/parallel.hpp"

namespace supple {
namespace {

constexpr float kStiffPin = 1000;  // Resistances, which leave a hundredth of one element's stretch
constexpr double kLeashSpeed = 2;  // m/s

}  // namespace

Drives::Drives(std::vector<Animation> animations, const Model& model)
    : animations_(std::move(animations)),
      goal_(model.surface.rest),
      last_goal_(goal_),
      weight_(goal_.size()),
      lag_(goal_.size()),
      released_index_(goal_.size(), -1),
      pinned_(model.surface.parts.size()),
      was_pinned_(pinned_) {}

/// Most of the lag is kept, so that a dent heals without kicking the cloth.
Float4 Drives::wanted_move(int vertex, const Surface& surface, double seconds) const {
    constexpr double kPerSecond = 6, kSpeed = 0.25;  // 1/s, m/s
    const Float4 lag = lag_[vertex];
    const double kept = max(0.0, 1 - seconds * (kPerSecond + kSpeed / (norm(lag) + 1e-30)));
    return narrow(goal_[vertex] - surface.start[vertex]) + static_cast<float>(kept) * lag;
}

bool Drives::sample(const Animation& animation, const SurfacePart& part, double time, std::vector<Point>& points,
                    std::span<float> weights) const {
    const bool pinned = animation.sample(time, std::span(points).subspan(part.first_vertex, weights.size()), weights);
    if (!pinned) std::ranges::fill(weights, 0);
    std::vector<std::pair<int, Point>> shifts;
    for (const auto& [face, offset] : offsets_) {
        if (face[0] >= part.first_vertex && face[0] < part.end_vertex)
            shifts.emplace_back(face[0], triangle_axes(points[face[0]], points[face[1]], points[face[2]]) * offset);
    }
    for (const auto& [pin, shift] : shifts) points[pin] += shift;
    return pinned;
}

void Drives::carry(Model& model, const Animation& animation, const Step& step) {
    const auto [first, count] = model.part_nodes[animation.part];
    const std::optional<Affine> field =
        step.settling || !animation.carrier ? std::nullopt : animation.carrier(step.start, step.start + step.seconds);
    parallel_each(first, first + count, [&](int node) {
        model.nodes.carry[node] = field ? narrow((*field)(model.nodes.start[node])) : Float4{};
    });
}

bool Drives::begin_step(Model& model, const Step& step) {
    Surface& surface = model.surface;
    for (const int vertex : std::exchange(released_, {})) released_index_[vertex] = -1;
    for (const Animation& animation : animations_) {
        const SurfacePart& part = surface.parts[animation.part];
        const auto weights = std::span(weight_).subspan(part.first_vertex, part.end_vertex - part.first_vertex);
        const double end = step.start + step.seconds;
        pinned_[animation.part] = sample(animation, part, end, goal_, weights);
        if (pinned_[animation.part] && !was_pinned_[animation.part]) {
            std::vector<float> unused(weights.size());
            sample(animation, part, step.settling ? end : step.start, last_goal_, unused);
        }
        carry(model, animation, step);
    }
    for (const int pin : slack_) weight_[pin] = 0;
    if (holding_all_) {
        goal_ = surface.start;
        std::ranges::fill(weight_, 1);
    }

    std::atomic<bool> changed = false;
    parallel_each(0, surface.size(), [&](int vertex) {
        const auto held = static_cast<std::uint8_t>(weight_[vertex] >= kFullPin);
        if (std::exchange(surface.held[vertex], held) != held) changed = true;
        // In a lasting pinch it is the spring that tries to heal. Starting from its goal would shake the cloth.
        if (held != 0) surface.move[vertex] = wanted_move(vertex, surface, surface.yielding[vertex] > 0 ? 0 : step.seconds);
    });
    for (const Animation& animation : animations_) {
        if (surface.parts[animation.part].kind == PartKind::kCollider) continue;
        if (pinned_[animation.part] || holding_all_) add_springs(model, animation, step);
        if (!step.settling) add_leashes(model, animation, step);
    }
    return changed;
}

void Drives::add_springs(Model& model, const Animation& animation, const Step& step) {
    const Surface& surface = model.surface;
    const SurfacePart& part = surface.parts[animation.part];
    for (int vertex = part.first_vertex; vertex < part.end_vertex; ++vertex) {
        const double weight = weight_[vertex];
        if (surface.held[vertex] != 0 && part.kind == PartKind::kFlesh) {
            model.springs.push_back(
                Spring::on(vertex, surface.move[vertex], kStiffPin * surface.resistance(vertex, step.effective())));
        } else if (surface.held[vertex] == 0 && weight > 0) {
            // Critically damped against the animation's own motion, so that a steady speed leaves no lag.
            const double omega = 2 * std::numbers::pi * animation.pin_frequency * sqrt(weight / (1 - weight));
            const double elastic = omega * omega, viscous = 2 * omega / step.seconds;
            if (omega == 0) continue;
            const Point kept = viscous / (elastic + viscous) * (surface.start[vertex] - last_goal_[vertex]);
            model.springs.push_back(Spring::on(vertex, narrow(goal_[vertex] + kept - surface.start[vertex]),
                                               static_cast<float>(model.pinned_mass[vertex] * (elastic + viscous))));
        }
    }
}

void Drives::add_leashes(Model& model, const Animation& animation, const Step& step) {
    const Surface& surface = model.surface;
    for (int i = 0; i < count_of(animation.leash); ++i) {
        const int vertex = surface.parts[animation.part].first_vertex + i, node = model.embedding[vertex].nodes[0];
        const Float4 goal = narrow(goal_[vertex] - surface.start[vertex]);
        const double foreseen = norm(goal - model.nodes.carry[node] - model.nodes.last_move[node]);
        if (surface.held[vertex] != 0 || foreseen < animation.leash[i] / 2) continue;
        Spring& spring = model.springs.emplace_back(Spring::on(vertex, goal, kStiffPin * surface.resistance(vertex, step.effective())));
        // A vertex that is far beyond its leash is drawn in at a bounded force.
        const double present = norm(surface.start[vertex] - last_goal_[vertex]);
        spring.slack = static_cast<float>(max(animation.leash[i], present - kLeashSpeed * step.seconds));
    }
}

void Drives::release_pinched(Contacts& contacts, Model& model, const Step& step, bool stuck) {
    const Surface& surface = model.surface;
    for (const auto [vertex, stiffness] : find_pinches(contacts, surface, step.effective(), stuck)) {
        if (released_index_[vertex] >= 0) continue;
        released_index_[vertex] = count_of(released_);
        released_.push_back(vertex);
        // A stiffness that followed every contact's coming and going would keep the pinch from settling.
        const float last = surface.yielding[vertex],
                    steady = last > 0 ? std::clamp(last, stiffness / 4, 4 * stiffness) : stiffness;
        model.springs.push_back(Spring::on(vertex, wanted_move(vertex, surface, step.seconds), steady));
    }
}

void Drives::end_step(Model& model) {
    Surface& surface = model.surface;
    parallel_each(0, surface.size(), [&](int vertex) {
        lag_[vertex] = surface.held[vertex] != 0 ? narrow(surface.start[vertex] - goal_[vertex]) : Float4{};
        last_goal_[vertex] = goal_[vertex];
        surface.yielding[vertex] = 0;
    });
    // Theirs are the last springs.
    for (const Spring& spring : std::span(model.springs).last(released_.size()))
        surface.yielding[spring.vertices[0]] = spring.stiffness;
    was_pinned_ = pinned_;
}

void Drives::slacken(std::span<const int> pins) {
    slack_.insert(slack_.end(), pins.begin(), pins.end());
    sort_unique(slack_);
}

void Drives::resume_pins(const Surface& surface) {
    for (const int pin : std::exchange(slack_, {})) {
        lag_[pin] = narrow(surface.start[pin] - goal_[pin]);
        if (surface.tangled[pin] != 0) continue;
        Triangle face{pin, pin, pin};
        const auto area = [&](const Triangle& t) { return norm(cross(goal_[t[1]] - goal_[pin], goal_[t[2]] - goal_[pin])); };
        for (const int a : surface.neighbours[pin]) {
            for (const int b : surface.neighbours[pin]) face = area({pin, a, b}) > area(face) ? Triangle{pin, a, b} : face;
        }
        const Mat3<double> axes = triangle_axes(goal_[pin], goal_[face[1]], goal_[face[2]]);
        offsets_.push_back({face, transposed(axes) * (surface.start[pin] - goal_[pin])});
        lag_[pin] = Float4{};
    }
}

void Drives::jump(const SurfacePart& part, const Affine& motion) {
    for (int vertex = part.first_vertex; vertex < part.end_vertex; ++vertex) {
        last_goal_[vertex] = goal_[vertex] = motion(goal_[vertex]);
        lag_[vertex] = motion.turned(lag_[vertex]);
    }
}

}  // namespace supple
