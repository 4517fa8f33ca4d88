// What a crowd driver includes: reading a scene of walkers, timing it, and judging it from positions alone.
#pragma once

#include "driver.hpp"

#include <complex>
#include <optional>

namespace peer {

constexpr double arrived_within_m = 0.5;

using Place = std::complex<double>; // x and z

struct Walker {
    float position[3], target[3]; // at height 0
    float radius, max_speed;
};

struct Crowd {
    Job job;
    float tick_rate = 60;
    std::vector<Walker> walkers;
};

inline void parse_crowd(json_t *root, float &tick_rate, std::vector<Walker> &walkers) {
    read_floats(root, "tick_rate", &tick_rate, 1);
    json_t *bodies = json_object_get(root, "bodies");
    for (size_t i = 0; json_t *body = json_array_get(bodies, i); i++) {
        double radius, x, y, z, speed, to_x, to_z;
        if (json_unpack(body, "{s:F, s:[FFF], s:{s:F, s:[{s:[FFF]}]}}", "sphere", &radius, "position", &x, &y,
                        &z, "agent", "max_speed", &speed, "steer", "target", &to_x, &y, &to_z))
            fail("every body must be a sphere that walks to a point", does_not_apply);
        walkers.push_back(
            {{float(x), 0, float(z)}, {float(to_x), 0, float(to_z)}, float(radius), float(speed)});
    }
    if (walkers.empty()) fail("the scene has no walkers");
}

inline Crowd load_crowd(int argc, char **argv) {
    Crowd crowd;
    crowd.job = read_job(argc, argv);
    parse_apart(crowd.job.scene, crowd.tick_rate, crowd.walkers, parse_crowd);
    return crowd;
}

// Follows the walkers from tick to tick.
class Judge {
  public:
    explicit Judge(const Crowd &scene) : crowd(scene) {
        for (const Walker &walker : crowd.walkers) {
            tracks.push_back({&walker, {walker.position[0], walker.position[2]}, {}});
            widest = std::max(widest, double(walker.radius));
        }
    }

    template <class PlaceOf> void observe(PlaceOf place_of) {
        double change = 0;
        arrived = 0;
        for (Track &track : tracks) {
            Place place = place_of(track.walker - crowd.walkers.data()), stride = place - track.place;
            change += distance(stride, track.stride);
            arrived +=
                distance(place, {track.walker->target[0], track.walker->target[2]}) <= arrived_within_m;
            track.place = place, track.stride = stride;
        }
        accelerations.push_back(change / tracks.size() * crowd.tick_rate * crowd.tick_rate);
        sweep_for_overlaps();
    }

    bool done() const {
        return arrived >= crowd.job.until * tracks.size();
    }

    void print() const {
        if (done()) print_figure("arrival_ticks", accelerations.size());
        print_figure("arrived_share", double(arrived) / tracks.size());
        print_figure("penetration_max_m", deepest);
        print_figure("acceleration_mean", mean(accelerations));
    }

  private:
    struct Track {
        const Walker *walker;
        Place place, stride;
    };

    static double distance(Place a, Place b) {
        return std::sqrt(std::norm(a - b));
    }

    void sweep_for_overlaps() {
        std::sort(tracks.begin(), tracks.end(),
                  [](const Track &a, const Track &b) { return a.place.real() < b.place.real(); });
        for (auto a = tracks.begin(); a != tracks.end(); ++a)
            for (auto b = a + 1; b != tracks.end() && (b->place - a->place).real() < 2 * widest; ++b)
                deepest =
                    std::max(deepest, a->walker->radius + b->walker->radius - distance(a->place, b->place));
    }

    const Crowd &crowd;
    std::vector<Track> tracks;
    std::vector<double> accelerations; // the mean of each tick
    double widest = 0, deepest = 0;
    size_t arrived = 0;
};

// Times `step()`, then prints the result and exits. `place_of(index)` says where a walker is. Judging
// between ticks spoils the caches, so it is done only for --until, whose times are not compared.
template <class Step, class PlaceOf>
[[noreturn]] void run_crowd(const std::string &about, const Crowd &crowd, Step step, PlaceOf place_of) {
    double loaded_mib = memory_mib("VmRSS");
    std::vector<double> tick_ms;
    std::optional<Judge> judge;
    if (crowd.job.until > 0) judge.emplace(crowd);
    for (int tick = 0; tick < crowd.job.ticks && !(judge && judge->done()); tick++) {
        tick_ms.push_back(time_ms(step));
        if (judge) judge->observe(place_of);
    }
    open_result(about, loaded_mib, tick_ms);
    if (judge) judge->print();
    close_result();
}

} // namespace peer
