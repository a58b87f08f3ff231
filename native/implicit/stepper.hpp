/// Takes implicit steps that never let surfaces cross.
///
/// Newton moves a candidate, which may cross things. The safe state follows it only as far as collision detection
/// certifies, and only the safe state is kept. So the guarantee does not depend on convergence.
#pragma once

#include <functional>

#include "implicit/newton.hpp"
#include "implicit/repair.hpp"

namespace supple {

/// Thrown when the caller asks a step to stop. The stepper is then unusable.
struct Stopped : std::exception {};

class Stepper {
public:
    Stepper(Model model, std::vector<Animation> animations, const Environment& environment);
    Stepper(const Stepper&) = delete;
    Stepper& operator=(const Stepper&) = delete;

    /// Advances from `start` by `count` steps, each of `seconds`.
    Statistics advance(double start, double seconds, int count, const std::function<bool()>& should_stop);

    [[nodiscard]] const Model& model() const { return model_; }
    [[nodiscard]] const Drives& drives() const { return drives_; }

private:
    /// Splits a step that fails in two, up to `splits` times.
    void take(double start, double seconds, int splits);
    void predict(const Step& step);
    /// Returns false if the safe state could not reach the candidate.
    bool solve(const Step& step);
    void advance_safe_state(float share);
    void commit(const Step& step);
    Contacts::Hits detect();

    Model model_;
    Drives drives_;
    Contacts contacts_;
    Newton newton_;
    Repair repair_;
    Environment environment_;
    std::vector<Float4> safe_nodes_;
    double last_seconds_ = 0;
    bool history_is_smooth_ = false;
    Statistics statistics_;
    const std::function<bool()>* should_stop_ = nullptr;
};

}  // namespace supple
