#include "math/parallel.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <exception>
#include <mutex>
#include <numeric>
#include <thread>
#include <utility>
#include <vector>

#if defined(__SSE2__)
#include <immintrin.h>
#endif

namespace supple {
namespace {

/// Decaying multipliers pass through the denormal range, where arithmetic is many times slower.
class FlushDenormals {
#if defined(__SSE2__)
public:
    FlushDenormals() { _mm_setcsr(saved_ | 0x8040U); }
    ~FlushDenormals() { _mm_setcsr(saved_); }
    FlushDenormals(const FlushDenormals&) = delete;
    FlushDenormals& operator=(const FlushDenormals&) = delete;

private:
    unsigned saved_ = _mm_getcsr();
#endif
};

/// Spins at first, then gives the core away, so that an oversubscribed machine still makes progress.
void wait_until(auto ready) {
    constexpr int kSpins = 2000, kYields = 4000;
    for (int round = 0; !ready(); round += static_cast<int>(round < kYields)) {
        if (round >= kYields) {
            std::this_thread::sleep_for(std::chrono::microseconds(50));
        } else if (round >= kSpins) {
            std::this_thread::yield();
        } else {
#if defined(__SSE2__)
            _mm_pause();
#endif
        }
    }
}

/// A step has hundreds of loops of some tens of microseconds each, too short to spawn tasks for. So oneTBB's workers
/// join a team once and wait for its loops. Each member starts on its own share of a loop, which keeps its data in
/// its own cache, and then takes from the others' shares. No member is needed for a loop to finish.
class Team {
public:
    explicit Team(int size) : shares_(size) {}

    void serve(int member) {
        [[maybe_unused]] const FlushDenormals flush;
        for (std::uint64_t seen = 0; !dismissed_.load();) {
            wait_until([&] { return loop_.load() != seen || dismissed_.load(); });
            seen = loop_.load();
            work(member);
        }
    }

    void lead(int count, Callback<void(int)> body) {
        if (shares_.size() == 1) {
            for (int i = 0; i < count; ++i) body(i);
            return;
        }
        body_ = &body;
        unfinished_.store(count);
        const auto size = static_cast<std::int64_t>(shares_.size());
        for (std::int64_t i = 0; i < size; ++i)
            shares_[i].range.store((count * i / size) << 32 | (count * (i + 1) / size));
        loop_.fetch_add(1);
        work(0);
        wait_until([&] { return unfinished_.load() == 0; });
        if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
    }

    void dismiss() { dismissed_.store(true); }

private:
    struct alignas(64) Share {
        std::atomic<std::int64_t> range{0};  // begin << 32 | end

        /// The owner takes from the front and the others from the back. Returns -1 when nothing is left.
        int take(bool owner) {
            for (std::int64_t old = range.load();;) {
                const auto begin = static_cast<int>(old >> 32), end = static_cast<int>(old & 0x7fffffff);
                if (begin >= end) return -1;
                const std::int64_t rest = owner ? old + (std::int64_t{1} << 32) : old - 1;
                if (range.compare_exchange_weak(old, rest)) return owner ? begin : end - 1;
            }
        }
    };

    void work(int member) {
        int finished = 0;
        for (std::size_t k = 0; k < shares_.size(); ++k) {
            Share& share = shares_[(member + k) % shares_.size()];
            for (int index = share.take(k == 0); index >= 0; index = share.take(k == 0), ++finished) {
                try {
                    (*body_)(index);
                } catch (...) {
                    const std::scoped_lock lock(error_mutex_);
                    error_ = std::current_exception();
                }
            }
        }
        if (finished > 0) unfinished_.fetch_sub(finished);
    }

    std::vector<Share> shares_;
    const Callback<void(int)>* body_ = nullptr;
    alignas(64) std::atomic<std::uint64_t> loop_{0};
    std::atomic<bool> dismissed_{false};
    alignas(64) std::atomic<int> unfinished_{0};
    std::mutex error_mutex_;
    std::exception_ptr error_;
};

thread_local Team* idle_team = nullptr;  // Set on the leading thread, between its loops.
thread_local double looped_seconds = 0;

double seconds_of(auto job) {
    const auto start = std::chrono::steady_clock::now();
    job();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Sets `idle_team` for a scope.
class Leading {
public:
    explicit Leading(Team* team) : saved_(std::exchange(idle_team, team)) {}
    ~Leading() { idle_team = saved_; }
    Leading(const Leading&) = delete;
    Leading& operator=(const Leading&) = delete;

private:
    Team* saved_;
};

std::vector<double> parallel_values(int count, Callback<double(int)> body) {
    std::vector<double> values(count);
    parallel_for(count, [&](int i) { values[i] = body(i); });
    return values;
}

}  // namespace

struct Threads::Pool {
    explicit Pool(int count) : limit(tbb::global_control::max_allowed_parallelism, count), arena(count) {}

    tbb::global_control limit;
    tbb::task_arena arena;
};

Threads::Threads(int count) : pool_(std::make_unique<Pool>(count > 0 ? count : tbb::info::default_concurrency())) {}

Threads::~Threads() = default;

void Threads::run(Callback<void()> job) {
    pool_->arena.execute([&] {
        [[maybe_unused]] const FlushDenormals flush;
        const int size = pool_->arena.max_concurrency();
        Team team(size);
        tbb::task_group members;
        for (int member = 1; member < size; ++member) members.run([&team, member] { team.serve(member); });
        std::exception_ptr error;
        try {
            const Leading leading(&team);
            job();
        } catch (...) {
            error = std::current_exception();
        }
        team.dismiss();
        members.wait();
        if (error) std::rethrow_exception(error);
    });
}

void parallel_for(int count, Callback<void(int)> body) {
    if (Team* team = idle_team; team != nullptr && count > 1) {
        const Leading nested_loops_are_serial(nullptr);
        looped_seconds += seconds_of([&] { team->lead(count, body); });
    } else {
        for (int i = 0; i < count; ++i) body(i);
    }
}

void parallel_beside(Callback<void()> job, int count, Callback<void(int)> body) {
    double alone = 0;
    parallel_for(count + 1, [&](int task) { task == 0 ? void(alone = seconds_of(job)) : body(task - 1); });
    if (idle_team != nullptr && count > 0) looped_seconds -= alone;
}

double parallel_seconds() { return looped_seconds; }

double parallel_sum(int count, Callback<double(int)> body) {
    const std::vector<double> values = parallel_values(count, body);
    return std::accumulate(values.begin(), values.end(), 0.0);
}

double parallel_max(int count, Callback<double(int)> body) {
    double result = 0;
    for (const double value : parallel_values(count, body)) {
        if (value > result || std::isnan(value)) result = value;
    }
    return result;
}

}  // namespace supple
