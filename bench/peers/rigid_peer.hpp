// What a rigid-body driver includes. It calls load(), builds its engine's world, and hands it to run().
#pragma once

#include "rigid_quality.hpp"

namespace peer {

// Times the ticks, each with its impulses, then prints the result and exits.
//   push(index, impulse)  applies an impulse at a body's centre of mass, and wakes it
//   step()                simulates one tick
//   read(index, body)     stores a moving body's pose, its velocities and whether it sleeps
template <class Push, class Step, class Read>
[[noreturn]] void run(const std::string &about, const Scene &scene, Push push, Step step, Read read) {
    double loaded_mib = memory_mib("VmRSS");
    std::vector<double> tick_ms;
    auto due = scene.impulses.begin();
    for (int tick = 1; tick <= scene.job.ticks; tick++)
        tick_ms.push_back(time_ms([&] {
            for (; due != scene.impulses.end() && due->tick == tick; ++due) push(due->body, due->impulse);
            step();
        }));
    open_result(about, loaded_mib, tick_ms);
    std::vector<Body> end = scene.bodies;
    for (size_t i = 0; i < end.size(); i++)
        if (!end[i].is_static) read(i, end[i]);
    print_quality(scene, end);
    close_result();
}

} // namespace peer
