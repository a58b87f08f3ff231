/// What this processor can run.
#pragma once

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace supple {

/// AVX2, FMA, BMI1 and BMI2. `__builtin_cpu_supports` needs a runtime library that Clang does not link on Windows.
inline bool runs_avx2() {
#if defined(__x86_64__)
    const auto has = [](unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; };
    unsigned a = 0, b = 0, c = 0, d = 0;
    if (__get_cpuid(1, &a, &b, &c, &d) == 0 || !has(c, bit_FMA | bit_AVX | bit_OSXSAVE)) return false;
    if (__get_cpuid_count(7, 0, &a, &b, &c, &d) == 0 || !has(b, bit_AVX2 | bit_BMI | bit_BMI2)) return false;
    __asm__ volatile("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    return has(a, 0b110);  // The system saves the wide registers.
#else
    return false;
#endif
}

}  // namespace supple
