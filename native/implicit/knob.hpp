#pragma once
#include <cstdio>
#include <cstdlib>
#define KNOB(name, value)                                                                               \
    ([] {                                                                                               \
        static const double v = std::getenv("X_" #name) ? std::atof(std::getenv("X_" #name)) : (value); \
        return v;                                                                                       \
    }())
