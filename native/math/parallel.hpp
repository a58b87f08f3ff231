/// Parallel loops whose results do not depend on the number of threads.
///
/// Work is cut into pieces by the data, never by the thread count, and sums add the pieces in index order.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

namespace supple {

/// A borrowed callable. Loop bodies go through it so that each is compiled once, and so rounds in one way only.
template <class Signature>
class Callback;

template <class Result, class... Arguments>
class Callback<Result(Arguments...)> {
public:
    template <class Function>
    Callback(const Function& function)
        : function_(&function), call_([](const void* target, Arguments... arguments) -> Result {
              return (*static_cast<const Function*>(target))(arguments...);
          }) {}

    Result operator()(Arguments... arguments) const { return call_(function_, arguments...); }

private:
    const void* function_;
    Result (*call_)(const void*, Arguments...);
};

/// The threads of one simulation.
class Threads {
public:
    /// A count of 0 takes every core that the process may use.
    explicit Threads(int count);
    ~Threads();
    Threads(const Threads&) = delete;
    Threads& operator=(const Threads&) = delete;

    /// The loops inside `job` use these threads, with denormal numbers flushed. Elsewhere loops are serial.
    void run(Callback<void()> job);

private:
    struct Pool;
    std::unique_ptr<Pool> pool_;
};

void parallel_for(int count, Callback<void(int)> body);
/// The same, with one longer job that only one thread can do.
void parallel_beside(Callback<void()> job, int count, Callback<void(int)> body);
/// The seconds that this thread has spent in loops so far, less those of the jobs beside them.
double parallel_seconds();
double parallel_sum(int count, Callback<double(int)> body);
/// At least 0. A NaN wins.
double parallel_max(int count, Callback<double(int)> body);

/// Joins, in index order, what `body(index, items)` appends.
template <class T>
std::vector<T> parallel_collect(int count, auto body) {
    std::vector<std::vector<T>> pieces(count);
    parallel_for(count, [&](int i) { body(i, pieces[i]); });
    std::vector<T> all;
    for (const std::vector<T>& piece : pieces) all.insert(all.end(), piece.begin(), piece.end());
    return all;
}

inline int divide_up(int count, int size) { return (count + size - 1) / size; }

/// The same as `parallel_collect`, for many indices that each take about a search of a tree.
template <class T, int kPiece = 64>
std::vector<T> parallel_collect_each(int count, auto body) {
    return parallel_collect<T>(divide_up(count, kPiece), [&](int piece, std::vector<T>& found) {
        for (int i = piece * kPiece; i < std::min(count, (piece + 1) * kPiece); ++i) body(i, found);
    });
}

/// Runs a light body for each index of [begin, end).
inline void parallel_each(int begin, int end, auto body) {
    constexpr int kPiece = 512;
    parallel_for(divide_up(end - begin, kPiece), [&](int piece) {
        const int first = begin + piece * kPiece, last = std::min(end, first + kPiece);
        for (int i = first; i < last; ++i) body(i);
    });
}

}  // namespace supple
