/// Takes implicit steps that never let surfaces cross.
///
/// Newton moves a candidate, which may cross things. The safe state follows it only as far as collision detection
/// certifies, and only the safe state is kept. So the guarantee does not depend on convergence.
#pragma once

#include <functional>

#include "contact/tangles.hpp"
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

    /// Works free what touches or crosses at the start, as far as that is possible, in steps of `seconds`.
    void settle(double seconds);
    /// Advances from `start` by `count` steps, each of `seconds`.
    Statistics advance(double start, double seconds, int count, const std::function<bool()>& should_stop);

    [[nodiscard]] const Model& model() const { return model_; }
    [[nodiscard]] const Drives& drives() const { return drives_; }

private:
    enum class Outcome : std::uint8_t { kDone, kTooHard, kBlownUp };

    void renew_exemptions();
    /// Splits a step that fails in two, up to `splits` times.
    void take(Step step, int splits);
    void predict(const Step& step);
    /// A step that may still be split gives up early, rather than let a limit or a held vertex give way.
    Outcome solve(const Step& step, bool may_split);
    void advance_safe_state(float share);
    void commit(const Step& step);
    Contacts::Hits detect();

    Model model_;
    Drives drives_;
    Contacts contacts_;
    Tangles tangles_;
    Newton newton_;
    Repair repair_;
    Environment environment_;
    std::vector<Float4> safe_nodes_;
    double last_seconds_ = 0;
    bool history_is_smooth_ = false;
    Statistics statistics_;
    std::function<bool()> should_stop_;
};

}  // namespace supple
