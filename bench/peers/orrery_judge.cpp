// Steps a scene in liborrery on one thread, so that its quality is judged by the same rulers as the peers'.
// Its speed and memory come from `orrery bench`.
#include "crowd_peer.hpp"
#include "rigid_peer.hpp"

#include <orrery.h>

namespace {

constexpr char about[] = "Orrery " ORR_RELEASE;

orr_body_state state_of(const orr_world *world, size_t index) {
    orr_body_state state;
    if (!orr_world_body(world, index + 1, &state)) peer::fail("a body left the world");
    return state;
}

void judge_walkers(orr_world *world, const peer::Crowd &crowd) {
    auto step = [&] { orr_world_step(world, nullptr, 0, nullptr); };
    auto place_of = [&](size_t index) {
        orr_body_state state = state_of(world, index);
        return peer::Place{state.position[0], state.position[2]};
    };
    peer::run_crowd(about, crowd, step, place_of);
}

void judge_bodies(orr_world *world, const peer::Scene &scene) {
    std::vector<orr_command> commands;
    auto push = [&](size_t index, const float *impulse) {
        orr_command &command = commands.emplace_back();
        command.type = ORR_DO_IMPULSE;
        command.body.id = index + 1;
        std::copy_n(impulse, 3, command.impulse);
    };
    auto step = [&] {
        orr_world_step(world, commands.data(), commands.size(), nullptr);
        commands.clear();
    };
    auto read = [&](size_t index, peer::Body &body) {
        orr_body_state state = state_of(world, index);
        std::copy_n(state.position, 3, body.position);
        std::copy_n(state.rotation, 4, body.rotation);
        std::copy_n(state.velocity, 3, body.velocity);
        std::copy_n(state.angular_velocity, 3, body.spin);
        body.asleep = state.asleep;
    };
    peer::run(about, scene, push, step, read);
}

} // namespace

int main(int argc, char **argv) {
    orr_error error;
    orr_world *world = orr_scene_open(peer::read_job(argc, argv).scene, &error);
    if (!world) peer::fail(error.message);
    if (orr_world_counts(world).agents)
        judge_walkers(world, peer::load_crowd(argc, argv));
    else
        judge_bodies(world, peer::load(argc, argv));
}
