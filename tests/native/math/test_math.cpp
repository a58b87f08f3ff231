#include <atomic>
#include <stdexcept>

#include <numbers>
#include "math/decompositions.hpp"
#include "math/parallel.hpp"
#include "math/quaternion.hpp"
#include "support/catch.hpp"
#include "support/shapes.hpp"

namespace supple::testing {

TEST_CASE("Vector atan2 and log agree with the standard library's") {
    Random random(1);
    for (int i = 0; i < 2000; ++i) {
        const auto x = static_cast<float>(random.number(1)),
                   y = static_cast<float>(random.number(i % 2 == 0 ? 1 : 1e-3));
        const auto positive = static_cast<float>(std::exp(random.number(5)));
        REQUIRE(atan2(Pack(y), Pack(x))[i % kLanes] == Approx(std::atan2(y, x)).epsilon(3e-6));
        REQUIRE(log(Pack(positive))[i % kLanes] == Approx(std::log(positive)).margin(1e-6));
    }
}

TEST_CASE("Singular values rebuild any matrix from two rotations, in floats too") {
    Random random(2);
    for (int i = 0; i < 500; ++i) {
        Mat3<double> F{random.point(1), random.point(1), random.point(1)};
        if (i % 5 == 1) F = Mat3<double>::diagonal(1) + 1e-3 * F;
        if (i % 5 == 2) F[2] = F[0];
        if (i % 5 == 3) F = outer(F[0], F[1]);
        if (i == 4) F = {};
        const auto [U, sigma, V] = svd(F);
        const Mat3<double> error = Mat3<double>{sigma.x * U[0], sigma.y * U[1], sigma.z * U[2]} * transposed(V) - F;
        REQUIRE(contract(error, error) < 1e-13);
        REQUIRE(determinant(U) == Approx(1));
        REQUIRE(determinant(V) == Approx(1));
        REQUIRE(sigma.y >= abs(sigma.z) - 1e-7);

        Mat3<Pack> packed{};
        for (int k = 0; k < 3; ++k) set_lane(packed[k], 3, F[k]);
        const Svd<Pack> single = svd(packed);
        for (int k = 0; k < 3; ++k) REQUIRE(single.sigma[k][3] == Approx(sigma[k]).margin(2e-3));
        REQUIRE(determinant(single.U)[3] == Approx(1).margin(1e-2));
    }
}

TEST_CASE("Parallel loops visit each index once, sum in order and pass errors on") {
    Threads threads(GENERATE(1, 2, 7));
    const auto term = [](int i) { return 1.0 / (i + 1); };
    double serial = 0;
    for (int i = 0; i < 1000; ++i) serial += term(i);
    threads.run([&] {
        std::vector<std::atomic<int>> visits(50);
        for (int round = 0; round < 2000; ++round) parallel_for(50, [&](int i) { ++visits[i]; });
        for (const auto& count : visits) REQUIRE(count == 2000);
        CHECK(parallel_sum(1000, term) == serial);
        CHECK(std::isnan(parallel_max(9, [](int i) { return i == 4 ? std::nan("") : i; })));
    });
    const auto fail_once = [](int i) {
        if (i == 60) throw std::range_error("60");
    };
    CHECK_THROWS_AS(threads.run([&] { parallel_for(100, fail_once); }), std::range_error);
}

TEST_CASE("A rotation comes back from its quaternion, also at half a turn") {
    Random random(4);
    for (const double angle : {0.0, 0.4, 2.0, std::numbers::pi, 5.0}) {
        const Point axis = random.point(1), point = random.point(1);
        const Mat3<double> rotation{turned({1, 0, 0}, axis, angle), turned({0, 1, 0}, axis, angle),
                                    turned({0, 0, 1}, axis, angle)};
        const Float4 turn = quaternion_of(rotation);
        CHECK(std::abs(turn[3]) == Approx(abs(std::cos(angle / 2))).margin(1e-6));
        CHECK(norm(rotation_of(turn) * point - turned(point, axis, angle)) < 1e-6);
    }
}

}  // namespace supple::testing
