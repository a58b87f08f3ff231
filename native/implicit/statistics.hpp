/// What a solve cost.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <string_view>

namespace supple {

enum class Stage : std::uint8_t { kAssembly, kPreconditioner, kLinearSolve, kLineSearch, kDetection, kRepair, kOther };

inline constexpr std::array<std::string_view, 7> kStageNames{
    "assembly", "preconditioner", "linear_solve", "line_search", "detection", "repair", "other"};

class Statistics {
public:
    int steps = 0, incomplete_steps = 0, newton_iterations = 0, linear_iterations = 0;
    int contacts = 0;  // The most at one time
    std::array<double, kStageNames.size()> stage_seconds{};

    /// Charges the time since the last call to a stage.
    void charge(Stage stage) {
        const auto now = std::chrono::steady_clock::now();
        stage_seconds[static_cast<std::size_t>(stage)] += std::chrono::duration<double>(now - last_).count();
        last_ = now;
    }

private:
    std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

}  // namespace supple
