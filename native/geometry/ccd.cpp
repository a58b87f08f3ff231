#include "geometry/ccd.hpp"

namespace supple {
namespace {

/// How long every corner of the first primitive stays `stop` ahead of every corner of the second, along `normal`.
double time_to_plane(PairKind kind, const Corners<double>& now, const Corners<double>& travel, const Point& normal,
                     double stop) {
    double time = 2;
    for (int a = 0; a < first_count(kind); ++a) {
        for (int b = first_count(kind); b < 4; ++b) {
            const double room = dot(normal, now[a] - now[b]) - stop, closing = dot(normal, travel[b] - travel[a]);
            if (!(room > 0) || std::isnan(closing)) return 0;
            if (closing * time > room) time = room / closing;
        }
    }
    return time;
}

}  // namespace

Impact first_impact(PairKind kind, const Corners<double>& from, const Corners<double>& to, const Clearance& clearance) {
    constexpr int kRounds = 40;
    Corners<double> now = from, travel;
    for (int i = 0; i < 4; ++i) travel[i] = to[i] - from[i];

    Impact impact{0, closest(kind, now)};
    const double start = impact.closest.distance;
    if (!(start > 0)) return impact;
    const double stop = start > clearance.floor ? min(clearance.comfort, (clearance.floor + start) / 2) : 0.9 * start;
    for (int round = 0; round < kRounds; ++round) {
        const double advance = time_to_plane(kind, now, travel, impact.closest.normal, stop);
        if (advance == 0) break;
        impact.time = min(1.0, impact.time + advance);
        for (int i = 0; i < 4; ++i) now[i] = from[i] + impact.time * travel[i];
        impact.closest = closest(kind, now);
        if (impact.time == 1 || impact.closest.distance - stop < min(start - stop, stop) / 4) break;
    }
    return impact;
}

}  // namespace supple
