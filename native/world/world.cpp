#include "world/world.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "implicit/stepper.hpp"

namespace supple {
namespace {

void check_finite(const std::vector<Point>& points) {
    if (!std::ranges::all_of(points, [](const Point& point) { return std::isfinite(dot(point, point)); })) {
        throw std::invalid_argument("has a coordinate that is not a number. Repair or delete that vertex.");
    }
}

CleanMesh checked_and_clean(const Mesh& mesh, Welding welding) {
    check_finite(mesh.points);
    for (const Triangle& triangle : mesh.triangles) {
        if (std::ranges::min(triangle) < 0 || std::ranges::max(triangle) >= count_of(mesh.points)) {
            throw std::invalid_argument("has a face with a vertex that does not exist. Export the shot again.");
        }
    }
    CleanMesh result = clean(mesh, welding, kPatchSize);
    // A collider may start shrunk to a point and grow.
    if (result.triangles.empty() || (welding == Welding::kCoincident && without_slivers(result).empty())) {
        throw std::invalid_argument("has no face with any area. Give it faces, or switch it off.");
    }
    return result;
}

/// The nearest rotation in the sense of Gram and Schmidt. A parent's uneven scale shears an object's axes.
Mat3<double> orthonormal(const Mat3<double>& axes) {
    const Point x = unit(axes[0]), z = unit(cross(x, axes[1]));
    return norm(z) > 0.5 ? Mat3<double>{x, cross(z, x), z} : Mat3<double>::diagonal(1);
}

}  // namespace

World::World(const WorldSettings& settings) : settings_(settings), threads_(settings.threads) {}

World::~World() = default;

World::Part& World::add_part(CleanMesh mesh, const Mesh& given) {
    if (stepper_) throw std::logic_error("Parts must be added before the start");
    Part& part = parts_.emplace_back();
    part.mesh = std::move(mesh);
    part.track.add({0, given.points, {}});
    return part;
}

int World::add_cloth(const Mesh& mesh, const Mat3<double>& axes, const ClothSettings& cloth,
                     const ContactSettings& contact, double pin_frequency) {
    Part& part = add_part(checked_and_clean(mesh, Welding::kCoincident), mesh);
    part.pin_frequency = pin_frequency;
    part.element_count = count_of(part.mesh.triangles);
    part.install = [this, &part, axes, cloth, contact](Model& model) {
        std::vector<float> weights(part.mesh.source.size());
        part.track.weights_at(0, part.mesh.source, weights);
        std::vector<bool> clamped(weights.size());
        std::transform(weights.begin(), weights.end(), clamped.begin(),
                       [](float weight) { return weight >= kFullPin; });
        supple::add_cloth(model, part.mesh, orthonormal(axes), clamped, cloth, contact, settings_.environment);
    };
    return count_of(parts_) - 1;
}

int World::add_flesh(const Mesh& mesh, const Mat3<double>& axes, const FleshSettings& flesh,
                     const ContactSettings& contact, double pin_frequency) {
    CleanMesh cleaned = checked_and_clean(mesh, Welding::kCoincident);
    Lattice lattice = build_lattice(cleaned, orthonormal(axes), flesh.element_size, kPatchSize);
    Part& part = add_part(std::move(cleaned), mesh);
    part.pin_frequency = pin_frequency;
    part.element_count = count_of(lattice.tetrahedra);
    part.install = [this, &part, lattice = std::move(lattice), flesh, contact](Model& model) {
        supple::add_flesh(model, part.mesh, lattice, flesh, contact, settings_.environment);
    };
    return count_of(parts_) - 1;
}

int World::add_collider(const Mesh& mesh, const ContactSettings& contact) {
    Part& part = add_part(checked_and_clean(mesh, Welding::kNone), mesh);
    part.install = [&part, contact](Model& model) {
        const SurfacePart& added = model.surface.append(part.mesh, PartKind::kCollider, contact, 1);
        model.embedding.resize(added.end_vertex);
        model.pinned_mass.resize(added.end_vertex);
    };
    return count_of(parts_) - 1;
}

void World::add_pose(int index, PoseTrack::Pose pose) {
    Part& part = parts_.at(index);
    const std::size_t count = part.mesh.vertex_of.size();
    if (pose.points.size() != count || (!pose.weights.empty() && pose.weights.size() != count)) {
        throw std::invalid_argument("changes its vertex count. Move the modifier that does this below the simulation.");
    }
    check_finite(pose.points);
    // Welded vertices share the strongest of their pins.
    for (int i = 0; i < count_of(pose.weights); ++i) {
        if (part.mesh.vertex_of[i] < 0) continue;
        const int kept = part.mesh.source[part.mesh.vertex_of[i]];
        if (pose.weights[i] <= pose.weights[kept]) continue;
        pose.weights[kept] = pose.weights[i];
        pose.points[kept] = pose.points[i];
    }
    if (std::ranges::none_of(pose.weights, [](float weight) { return weight > 0; })) pose.weights.clear();
    part.track.add(std::move(pose));
}

std::vector<Event> World::start() {
    if (stepper_) throw std::logic_error("The world has started already");
    threads_.run([&] {
        Model model;
        std::vector<Animation> animations;
        for (Part& part : parts_) {
            std::exchange(part.install, nullptr)(model);
            const bool collider = model.surface.parts.back().kind == PartKind::kCollider;
            const auto sample = [this, &part, collider](double seconds, std::span<Point> points,
                                                        std::span<float> weights) {
                const double frame = seconds / settings_.frame_seconds;
                part.track.points_at(frame, part.mesh.source, points);
                collider   ? std::ranges::fill(weights, 1.F),
                    void() : part.track.weights_at(frame, part.mesh.source, weights);
                return collider || part.track.has_pins(frame);
            };
            animations.push_back({count_of(animations), part.pin_frequency, sample});
        }
        if (model.bodies.empty()) throw std::invalid_argument("There is nothing to simulate");
        stepper_ = std::make_unique<Stepper>(std::move(model), std::move(animations), settings_.environment);
        stepper_->settle(settings_.frame_seconds / steps_per_frame());
    });
    std::vector<Event> events = find_events();
    const Surface& surface = stepper_->model().surface;
    for (int i = 0; i < count_of(parts_); ++i) {
        const SurfacePart& part = surface.parts[i];
        const auto count =
            std::count_if(surface.tangled.begin() + part.first_vertex, surface.tangled.begin() + part.end_vertex,
                          [](auto flags) { return flags != 0; });
        if (count > 0 && part.kind != PartKind::kCollider)
            events.push_back({i, Event::Kind::kStartsTangled, static_cast<double>(count)});
    }
    return events;
}

const Stepper& World::stepper() const {
    if (!stepper_) throw std::logic_error("The world has not started, or was stopped");
    return *stepper_;
}

int World::steps_per_frame() const {
    // The allowance keeps 23.976 frames a second at the step count of 24.
    return std::max(1, static_cast<int>(std::ceil(0.99 * settings_.frame_seconds * settings_.steps_per_second)));
}

std::optional<FrameReport> World::step_frame(const std::function<bool()>& should_stop) {
    const int steps = steps_per_frame();
    FrameReport report;
    static_cast<void>(stepper());
    try {
        threads_.run([&] {
            report.statistics = stepper_->advance(frame_ * settings_.frame_seconds, settings_.frame_seconds / steps,
                                                  steps, should_stop);
        });
    } catch (const Stopped&) {
        stepper_.reset();
        return std::nullopt;
    }
    ++frame_;
    for (Part& part : parts_) part.track.forget_before(frame_);
    report.events = find_events();
    if (const int count = report.statistics.incomplete_steps; count > 0) {
        report.events.push_back({-1, Event::Kind::kStepIncomplete, static_cast<double>(count)});
    }
    return report;
}

std::vector<Event> World::find_events() const {
    constexpr double kPinTolerance = 1e-4;  // m
    const Model& model = stepper().model();
    std::vector<Event> events;
    for (const Model::LimitedSheet& sheet : model.limited_sheets) {
        if (const double stretch = sheet.limit->breach(); stretch > 0)
            events.push_back({sheet.part, Event::Kind::kStrainLimitYielded, stretch});
    }
    for (int i = 0; i < count_of(parts_); ++i) {
        const SurfacePart& part = model.surface.parts[i];
        const double lag = stepper().drives().largest_lag(part);
        if (part.kind == PartKind::kCollider && lag > part.contact.radius()) {
            events.push_back({i, Event::Kind::kColliderYielded, lag - part.contact.radius()});
        } else if (part.kind != PartKind::kCollider && lag > kPinTolerance) {
            events.push_back({i, Event::Kind::kPinsYielded, lag});
        }
    }
    return events;
}

std::vector<Point> World::positions(int index) const {
    const Part& part = parts_.at(index);
    const Surface& surface = stepper().model().surface;
    const std::vector<int>& vertex_of = part.mesh.vertex_of;
    std::vector<Point> points(vertex_of.size());
    if (std::ranges::min(vertex_of) < 0) part.track.points_at(frame_, sequence(count_of(points)), points);
    for (int i = 0; i < count_of(points); ++i) {
        if (vertex_of[i] >= 0) points[i] = surface.start[surface.parts[index].first_vertex + vertex_of[i]];
    }
    return points;
}

}  // namespace supple
