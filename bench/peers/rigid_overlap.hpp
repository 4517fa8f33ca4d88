// How deep boxes and spheres overlap, worked out in double precision and without any engine.
#pragma once

#include "rigid_scene.hpp"

#include <map>

namespace peer {

using Vector = std::array<double, 3>;
using Axes = std::array<Vector, 3>;

inline Vector vector(const float *v) {
    return {v[0], v[1], v[2]};
}
inline double dot(Vector a, Vector b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
inline double length(Vector a) {
    return std::sqrt(dot(a, a));
}
inline Vector minus(Vector a, Vector b) {
    return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}
inline Vector cross(Vector a, Vector b) {
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

inline Axes axes_of(const Body &body) {
    double x = body.rotation[0], y = body.rotation[1], z = body.rotation[2], w = body.rotation[3];
    return {{{1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)},
             {2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)},
             {2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)}}};
}

// How deep two bodies overlap, in metres; zero or less when they are apart.
inline double penetration(const Body &a, const Body &b) {
    if (a.shape == Shape::sphere && b.shape == Shape::box) return penetration(b, a);
    Vector offset = minus(vector(b.position), vector(a.position));
    if (a.shape == Shape::sphere) return a.size[0] + b.size[0] - length(offset);
    Axes u = axes_of(a), v = axes_of(b);
    if (b.shape == Shape::sphere) {
        Vector outside;
        double inside = -INFINITY;
        for (int i = 0; i < 3; i++) {
            double gap = std::abs(dot(offset, u[i])) - a.size[i];
            outside[i] = std::max(gap, 0.0);
            inside = std::max(inside, gap);
        }
        return b.size[0] - length(outside) - std::min(inside, 0.0);
    }
    double least = INFINITY;
    auto try_axis = [&](Vector axis) {
        if (length(axis) < 1e-6) return;
        double overlap = -std::abs(dot(offset, axis));
        for (int i = 0; i < 3; i++)
            overlap += a.size[i] * std::abs(dot(u[i], axis)) + b.size[i] * std::abs(dot(v[i], axis));
        least = std::min(least, overlap / length(axis));
    };
    for (int i = 0; i < 3; i++) {
        try_axis(u[i]);
        try_axis(v[i]);
        for (int k = 0; k < 3; k++) try_axis(cross(u[i], v[k]));
    }
    return least;
}

// The depth of every overlapping pair that has a moving body in it.
inline std::vector<double> penetrations(const std::vector<Body> &bodies) {
    std::vector<const Body *> statics;
    double cell = 0;
    for (const Body &body : bodies) {
        if (body.is_static)
            statics.push_back(&body);
        else
            cell = std::max(cell, 2 * length(vector(body.size)));
    }
    std::map<Vector, std::vector<const Body *>> grid;
    std::vector<double> depths;
    for (const Body &body : bodies) {
        if (body.is_static || !std::isfinite(length(vector(body.position)))) continue;
        auto meet = [&](const std::vector<const Body *> &others) {
            for (const Body *other : others)
                if (double depth = penetration(body, *other); depth > 0) depths.push_back(depth);
        };
        meet(statics);
        Vector home;
        for (int i = 0; i < 3; i++) home[i] = std::floor(body.position[i] / cell);
        for (int n = 0; n < 27; n++) {
            auto near = grid.find({home[0] + n % 3 - 1, home[1] + n / 3 % 3 - 1, home[2] + n / 9 - 1});
            if (near != grid.end()) meet(near->second);
        }
        grid[home].push_back(&body);
    }
    return depths;
}

} // namespace peer
