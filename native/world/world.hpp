/// One shot, as its caller sees it: parts with the artist's vertex order, poses, and whole frames.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "geometry/cleaning.hpp"
#include "implicit/cloth.hpp"
#include "implicit/flesh.hpp"
#include "implicit/statistics.hpp"
#include "math/parallel.hpp"
#include "world/pose_track.hpp"

namespace supple {

class Stepper;

struct WorldSettings {
    Environment environment{};
    double frame_seconds = 1.0 / 24;
    double steps_per_second = 120;  // At least; a frame has a whole number of steps
    int threads = 0;
};

/// Something that the artist should hear of.
struct Event {
    enum class Kind : std::uint8_t {
        kStartsTangled,
        kStrainLimitYielded,
        kColliderYielded,
        kPinsYielded,
        kStepIncomplete
    };

    int part;  // -1 for the whole shot
    Kind kind;
    double amount;
};

struct FrameReport {
    Statistics statistics;
    std::vector<Event> events;
};

/// Add every part, call `start`, then `step_frame` for each later frame. Lengths are metres in world space.
class World {
public:
    explicit World(const WorldSettings& settings);
    ~World();
    World(const World&) = delete;
    World& operator=(const World&) = delete;

    /// These return the part's index. For a mesh that cannot be simulated they throw std::invalid_argument, with a
    /// message that follows the object's name. The columns of `axes` orient the weave or the tetrahedra.
    int add_cloth(const Mesh& mesh, const Mat3<double>& axes, const ClothSettings& cloth,
                  const ContactSettings& contact, double pin_frequency);
    int add_flesh(const Mesh& mesh, const Mat3<double>& axes, const FleshSettings& flesh,
                  const ContactSettings& contact, double pin_frequency);
    int add_collider(const Mesh& mesh, const ContactSettings& contact);

    /// A part holds its last pose. Give frame k + 1, if there is one, before stepping to frame k.
    void add_pose(int index, PoseTrack::Pose pose);

    std::vector<Event> start();
    /// Returns nothing, and leaves the world unusable, once `should_stop` says so.
    std::optional<FrameReport> step_frame(const std::function<bool()>& should_stop);

    [[nodiscard]] std::vector<Point> positions(int index) const;
    [[nodiscard]] int element_count(int part) const { return parts_.at(part).element_count; }

private:
    struct Part {
        CleanMesh mesh;
        PoseTrack track;
        double pin_frequency = 0;
        int element_count = 0;
        std::function<void(Model&)> install;  // Waits for `start`, when the first pins are known
    };

    Part& add_part(CleanMesh mesh, const Mesh& given);
    [[nodiscard]] int steps_per_frame() const;
    [[nodiscard]] const Stepper& stepper() const;
    [[nodiscard]] std::vector<Event> find_events() const;

    WorldSettings settings_;
    Threads threads_;
    std::deque<Part> parts_;
    std::unique_ptr<Stepper> stepper_;
    int frame_ = 0;
};

}  // namespace supple
