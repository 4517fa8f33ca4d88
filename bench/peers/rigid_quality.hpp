// Judges a run from its first and last poses and velocities alone, so every engine gets the same ruler.
#pragma once

#include "rigid_overlap.hpp"

namespace peer {

// Of a box or a sphere.
inline double kinetic_energy(const Body &body) {
    Axes axes = axes_of(body);
    Vector half = vector(body.size), velocity = vector(body.velocity);
    double twice = dot(velocity, velocity);
    for (int i = 0; i < 3; i++) {
        double inertia =
            body.shape == Shape::sphere ? 0.4 * half[0] * half[0] : (dot(half, half) - half[i] * half[i]) / 3;
        twice += inertia * std::pow(dot(vector(body.spin), axes[i]), 2);
    }
    return body.mass() * twice / 2;
}

struct Bounds {
    Vector low{INFINITY, INFINITY, INFINITY}, high{-INFINITY, -INFINITY, -INFINITY};

    void cover(const float *centre, Vector half) {
        for (int i = 0; i < 3; i++) {
            low[i] = std::min(low[i], centre[i] - half[i]);
            high[i] = std::max(high[i], centre[i] + half[i]);
        }
    }
};

// The centres that are below or beside the bounds of the static bodies (taken as unrotated), or, without
// gravity to bring them back, above them.
inline int count_escaped(const Scene &scene, const std::vector<Body> &end) {
    Bounds room;
    for (const Body &body : end)
        if (body.is_static) room.cover(body.position, vector(body.size));
    for (const auto &vertex : scene.mesh.vertices) room.cover(vertex.data(), {});
    return int(std::count_if(end.begin(), end.end(), [&](const Body &body) {
        bool inside = true;
        for (int i = 0; i < 3; i++)
            inside &=
                body.position[i] >= room.low[i] && (body.position[i] <= room.high[i] || scene.gravity[i] < 0);
        return !inside;
    }));
}

inline void print_motion(const Scene &scene, const std::vector<Body> &end) {
    double top = -INFINITY, sag = 0, drift = 0;
    std::vector<double> speeds;
    int awake = 0;
    for (size_t i = 0; i < end.size(); i++) {
        const Body &start = scene.bodies[i];
        if (start.is_static) continue;
        Vector moved = minus(vector(end[i].position), vector(start.position));
        if (start.position[1] > top) top = start.position[1], sag = -moved[1];
        drift = std::max(drift, std::hypot(moved[0], moved[2]));
        speeds.push_back(length(vector(end[i].velocity)));
        awake += !end[i].asleep;
    }
    print_figure("awake", awake);
    print_figure("top_sag_m", sag);
    print_figure("drift_max_m", drift);
    print_figure("speed_mean", mean(speeds));
    print_figure("escaped", count_escaped(scene, end));
}

inline double total_energy(const std::vector<Body> &bodies) {
    double energy = 0;
    for (const Body &body : bodies) energy += kinetic_energy(body);
    return energy;
}

// Overlap and energy are left out of a scene that has other shapes than boxes and spheres.
inline void print_quality(const Scene &scene, const std::vector<Body> &end) {
    print_motion(scene, end);
    for (const Body &body : end)
        if (body.shape != Shape::box && body.shape != Shape::sphere) return;
    std::vector<double> depths = penetrations(end);
    print_figure("penetration_mean_m", mean(depths));
    print_figure("penetration_max_m", quantile(depths, 1));
    if (double start = total_energy(scene.bodies); start > 0)
        print_figure("energy_ratio", total_energy(end) / start);
}

} // namespace peer
