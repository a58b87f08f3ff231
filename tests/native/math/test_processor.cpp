#include "math/processor.hpp"
#include "support/catch.hpp"

TEST_CASE("The test for AVX2 agrees with the compiler's own") {
#if defined(__x86_64__)
    CHECK(supple::runs_avx2() == (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                                  __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2")));
#else
    CHECK_FALSE(supple::runs_avx2());
#endif
}
