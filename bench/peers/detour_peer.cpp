// Steps a walker scene in DetourCrowd, on one flat polygon. The walkers avoid each other with the sampling
// pattern that dtCrowd::init sets; they do no path optimisation, which one polygon never needs.
#include "crowd_peer.hpp"

#include <DetourCrowd.h>
#include <DetourNavMeshBuilder.h>

namespace {

// The proximity grid links up to four entries a walker with 16-bit indices. Past this they can wrap, and
// update() then never returns.
constexpr size_t max_walkers = 0xffff / 4;
constexpr float neighbour_range_m = 5, floor_margin_m = 50;

void lay_floor(dtNavMesh &mesh, const peer::Crowd &scene) {
    float half = 0;
    for (const peer::Walker &w : scene.walkers)
        for (int axis : {0, 2}) half = std::max({half, fabsf(w.position[axis]), fabsf(w.target[axis])});
    half += floor_margin_m;

    // One quad, one cell wide, whose four edges are walls.
    const unsigned short wall = 0x800f, walkable = 1;
    const unsigned short corners[] = {0, 0, 0, 0, 0, 1, 1, 0, 1, 1, 0, 0};
    const unsigned short quad[] = {0, 1, 2, 3, wall, wall, wall, wall};
    const unsigned char area = 0;
    dtNavMeshCreateParams params{};
    params.verts = corners, params.vertCount = 4;
    params.polys = quad, params.polyCount = 1, params.nvp = 4;
    params.polyFlags = &walkable, params.polyAreas = &area;
    params.bmin[0] = params.bmin[2] = -half;
    params.bmax[0] = params.bmax[2] = half, params.bmax[1] = 1;
    params.cs = 2 * half, params.ch = 1;
    params.walkableHeight = 2, params.walkableRadius = 0.5f, params.walkableClimb = 1;
    unsigned char *data;
    int size;
    if (!dtCreateNavMeshData(&params, &data, &size) ||
        dtStatusFailed(mesh.init(data, size, DT_TILE_FREE_DATA)))
        peer::fail("cannot build the floor");
}

void add_walkers(dtCrowd &crowd, dtNavMesh &mesh, const peer::Crowd &scene) {
    float max_radius = 0;
    for (const peer::Walker &w : scene.walkers) max_radius = std::max(max_radius, w.radius);
    if (!crowd.init(int(scene.walkers.size()), max_radius, &mesh)) peer::fail("cannot make the crowd");
    for (const peer::Walker &w : scene.walkers) {
        dtCrowdAgentParams params{};
        params.radius = w.radius, params.height = 2;
        params.maxSpeed = w.max_speed;
        params.maxAcceleration = 2 * w.max_speed * scene.tick_rate; // No limit, as in the scene.
        params.collisionQueryRange = neighbour_range_m;
        params.updateFlags = DT_CROWD_OBSTACLE_AVOIDANCE;
        int id = crowd.addAgent(w.position, &params);
        if (id < 0 || !crowd.requestMoveTarget(id, crowd.getAgent(id)->corridor.getFirstPoly(), w.target))
            peer::fail("cannot place a walker");
    }
}

} // namespace

int main(int argc, char **argv) {
    peer::Crowd scene = peer::load_crowd(argc, argv);
    if (scene.job.threads != 1) peer::fail("DetourCrowd has no threads", peer::does_not_apply);
    if (scene.walkers.size() > max_walkers) peer::fail("DetourCrowd holds at most 16,383 walkers");
    dtNavMesh mesh;
    lay_floor(mesh, scene);
    dtCrowd crowd;
    add_walkers(crowd, mesh, scene);

    auto step = [&] { crowd.update(1 / scene.tick_rate, nullptr); };
    auto place_of = [&](size_t index) {
        const float *at = crowd.getAgent(int(index))->npos;
        return peer::Place{at[0], at[2]};
    };
    peer::run_crowd("DetourCrowd: range 5 m, default obstacle avoidance", scene, step, place_of);
}
