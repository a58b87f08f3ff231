#include "implicit/drives.hpp"

#include <algorithm>
#include <atomic>
#include <numbers>
#include <utility>

#include "math/parallel.hpp"

namespace supple {

Drives::Drives(std::vector<Animation> animations, const Model& model)
    : animations_(std::move(animations)),
      goal_(model.surface.rest),
      last_goal_(goal_),
      weight_(goal_.size()),
      pinch_stiffness_(goal_.size()),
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

bool Drives::begin_step(Model& model, const Step& step) {
    Surface& surface = model.surface;
    std::atomic<bool> changed = false;
    springs_.clear();
    for (const int vertex : std::exchange(released_, {})) released_index_[vertex] = -1;
    for (const Animation& animation : animations_) {
        const SurfacePart& part = surface.parts[animation.part];
        const int first = part.first_vertex, count = part.end_vertex - first;
        const auto weights = std::span(weight_).subspan(first, count);
        const bool pinned =
            animation.sample(step.start + step.seconds, std::span(goal_).subspan(first, count), weights);
        if (pinned && !was_pinned_[animation.part]) {
            std::vector<float> unused(count);
            animation.sample(step.start, std::span(last_goal_).subspan(first, count), unused);
        }
        if (!pinned) std::ranges::fill(weights, 0);
        pinned_[animation.part] = pinned;
        parallel_each(first, part.end_vertex, [&](int vertex) {
            const auto held = static_cast<std::uint8_t>(weight_[vertex] >= kFullPin);
            if (std::exchange(surface.held[vertex], held) != held) changed = true;
            // In a lasting pinch it is the spring that tries to heal. Starting from its goal would shake the cloth.
            if (held != 0)
                surface.move[vertex] = wanted_move(vertex, surface, pinch_stiffness_[vertex] > 0 ? 0 : step.seconds);
        });
        if (pinned && part.kind != PartKind::kCollider) add_springs(model, animation, step);
    }
    return changed;
}

void Drives::add_springs(const Model& model, const Animation& animation, const Step& step) {
    constexpr float kStiffPin = 1000;  // Resistances, which leave a hundredth of one element's stretch
    const Surface& surface = model.surface;
    const SurfacePart& part = surface.parts[animation.part];
    for (int vertex = part.first_vertex; vertex < part.end_vertex; ++vertex) {
        const double weight = weight_[vertex];
        if (surface.held[vertex] != 0 && part.kind == PartKind::kFlesh) {
            springs_.push_back(
                {vertex, kStiffPin * surface.resistance(vertex, step.effective()), surface.move[vertex]});
        } else if (surface.held[vertex] == 0 && weight > 0) {
            // Critically damped against the animation's own motion, so that a steady speed leaves no lag.
            const double omega = 2 * std::numbers::pi * animation.pin_frequency * sqrt(weight / (1 - weight));
            const double elastic = omega * omega, viscous = 2 * omega / step.seconds;
            if (omega == 0) continue;
            const Point kept = viscous / (elastic + viscous) * (surface.start[vertex] - last_goal_[vertex]);
            springs_.push_back({vertex, static_cast<float>(model.pinned_mass[vertex] * (elastic + viscous)),
                                narrow(goal_[vertex] + kept - surface.start[vertex])});
        }
    }
}

void Drives::release_pinched(Contacts& contacts, const Surface& surface, const Step& step, bool stuck) {
    for (const auto [vertex, stiffness] : find_pinches(contacts, surface, pinch_stiffness_, step.effective(), stuck)) {
        if (released_index_[vertex] >= 0) continue;
        released_index_[vertex] = count_of(released_);
        released_.push_back(vertex);
        // A stiffness that followed every contact's coming and going would keep the pinch from settling.
        const float last = pinch_stiffness_[vertex],
                    steady = last > 0 ? std::clamp(last, stiffness / 4, 4 * stiffness) : stiffness;
        springs_.push_back({vertex, steady, wanted_move(vertex, surface, step.seconds)});
    }
}

void Drives::end_step(const Surface& surface) {
    parallel_each(0, surface.size(), [&](int vertex) {
        lag_[vertex] = surface.held[vertex] != 0 ? narrow(surface.start[vertex] - goal_[vertex]) : Float4{};
        last_goal_[vertex] = goal_[vertex];
        pinch_stiffness_[vertex] = 0;
    });
    for (const Spring& spring : springs_) {
        if (released_index_[spring.vertex] >= 0) pinch_stiffness_[spring.vertex] = spring.stiffness;
    }
    was_pinned_ = pinned_;
}

double Drives::largest_lag(const SurfacePart& part) const {
    float square = 0;
    for (int vertex = part.first_vertex; vertex < part.end_vertex; ++vertex)
        square = std::max(square, dot(lag_[vertex], lag_[vertex]));
    return std::sqrt(square);
}

}  // namespace supple
