/// Index structures.
#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

namespace supple {

template <class Container>
int count_of(const Container& container) {
    return static_cast<int>(container.size());
}

/// 0, 1, ..., count - 1.
inline std::vector<int> sequence(int count) {
    std::vector<int> result(count);
    std::iota(result.begin(), result.end(), 0);
    return result;
}

template <class T>
void sort_unique(std::vector<T>& values) {
    std::sort(values.begin(), values.end());
    values.erase(std::unique(values.begin(), values.end()), values.end());
}

/// Many lists in one array.
template <class T>
class Lists {
public:
    /// `emit(add)` runs twice, and calls `add(list, item)` for the same items each time.
    void fill(int list_count, auto emit) {
        first_.assign(list_count + 2, 0);
        emit([&](int list, const T&) { ++first_[list + 2]; });
        std::partial_sum(first_.begin(), first_.end(), first_.begin());
        items_.resize(first_.back());
        emit([&](int list, const T& item) { items_[first_[list + 1]++] = item; });
        first_.pop_back();
    }

    /// Adds or drops empty lists at the end.
    void resize(int list_count) { first_.resize(list_count + 1, first_.back()); }

    [[nodiscard]] int size() const { return count_of(first_) - 1; }
    [[nodiscard]] int item_count() const { return count_of(items_); }
    /// Where a list begins among all the items.
    [[nodiscard]] int offset(int list) const { return first_[list]; }
    std::span<T> operator[](int list) { return {items_.data() + first_[list], items_.data() + first_[list + 1]}; }
    std::span<const T> operator[](int list) const {
        return {items_.data() + first_[list], items_.data() + first_[list + 1]};
    }

private:
    std::vector<int> first_{0};
    std::vector<T> items_;
};

/// Sets that can be joined. Each is known by its lowest member.
class DisjointSets {
public:
    explicit DisjointSets(int count) : parent_(sequence(count)) {}

    int find(int i) {
        while (parent_[i] != i) i = parent_[i] = parent_[parent_[i]];
        return i;
    }

    void join(int i, int j) {
        const int a = find(i), b = find(j);
        parent_[std::max(a, b)] = std::min(a, b);
    }

private:
    std::vector<int> parent_;
};

}  // namespace supple
