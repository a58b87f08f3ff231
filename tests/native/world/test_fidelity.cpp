/// The usual steps and tolerances, against eight times as many steps that are solved tightly.
#include <numbers>

#include "support/catch.hpp"
#include "support/scene.hpp"

namespace supple::testing {
namespace {

constexpr double kSample = 1.0 / 120;  // s

/// A quantity that swings about a level.
struct Swing {
    double period, amplitude;  // s, and its first peak after one second

    Swing(const WorldSettings& settings, const std::function<void(Scene&)>& build, int axis, double level) {
        Scene scene(settings);
        build(scene);
        scene.run(0);
        std::vector<double> values, crossings;
        for (int i = 0; i < static_cast<int>(2.6 / kSample); ++i) {
            values.push_back(centre(scene.points(0))[axis] - level);
            if (i > 0 && values[i - 1] > 0 && values[i] <= 0)
                crossings.push_back((i + values[i] / (values[i - 1] - values[i])) * kSample);
            scene.run(1);
        }
        REQUIRE(crossings.size() >= 2);
        const int count = std::min(count_of(crossings) - 1, 3);
        period = (crossings[count] - crossings[0]) / count;
        const auto cycle = std::span(values).subspan(static_cast<int>(1 / kSample), static_cast<int>(period / kSample));
        amplitude = (std::ranges::max(cycle) - std::ranges::min(cycle)) / 2;
    }
};

void check_swing(const std::function<void(Scene&)>& build, int axis, double level) {
    const Swing usual({.frame_seconds = kSample}, build, axis, level);
    const Swing exact({.frame_seconds = kSample, .steps_per_second = 960, .tolerance = 0.1}, build, axis, level);
    CHECK(exact.amplitude > 0.005);
    CHECK(usual.period == Approx(exact.period).epsilon(0.03));
    CHECK(usual.amplitude == Approx(exact.amplitude).epsilon(0.15));
}

}  // namespace

TEST_CASE("A sheet swings as it does with far finer steps") {
    const Mesh raised = mapped(sheet(0.4, 0.4, 16, 16), [](const Point& p) { return turned(p, {1, 0, 0}, -0.7); });
    check_swing([&](Scene& scene) { scene.cloth(raised, {.density = 0.6}, {.pins = top_row}); }, 1, 0);
}

TEST_CASE("A skirt waves as it does with far finer steps") {
    const Mesh skirt = mapped(sheet(1, 0.45, 40, 14), [](const Point& p) {
        return turned({0.14 + 0.4 * p.y, 0, -p.y}, {0, 0, 1}, 2 * std::numbers::pi * p.x);
    });
    const auto sway = [](const Point& p, double t) {
        return p + Point{0.1 * std::sin(7 * t) * smooth_step(4 * t), 0, 0};
    };
    check_swing([&](Scene& scene) { scene.cloth(skirt, {}, {.pins = top_row, .motion = sway}); }, 0, 0);
}

TEST_CASE("A block bounces as it does with far finer steps") {
    const auto drop = [](Scene& scene) {
        scene.flesh(moved(box({0.5, 0.5, 0.4}, {6, 6, 5}), {0, 0, 0.25}),
                    {.youngs_modulus = 2e4, .element_size = 0.08});
        scene.floor();
    };
    check_swing(drop, 2, 0.18);
}

}  // namespace supple::testing
