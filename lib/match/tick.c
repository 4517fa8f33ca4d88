// The tick. Live play, offline runs, benchmarks and replays all come through here.
#include "match/world.h"

static void done(const orr_world *world, orr_phase phase) {
    if (world->host.phase_done) world->host.phase_done(world->host.phase_user, phase);
}

void orr_world_step(orr_world *world, const orr_command *commands, size_t count, orr_outcome *outcomes) {
    ORR_EXACT_FLOATS;
    orr_physics *physics = &world->physics;
    orr_ai *ai = &world->ai;
    bool over = world->now.ended;
    orr_id next_id = world->now.next_id;

    orr_sweep_heaps(world);
    orr_keep_tidy(world);
    orr_begin_events(world);
    orr_apply_commands(world, commands, count, outcomes);
    if (over) return;
    done(world, ORR_PHASE_COMMANDS);

    orr_run_tasks(ai, world->now.tick, world->now.settings.seed);
    done(world, ORR_PHASE_TASKS);
    orr_steer(ai);
    done(world, ORR_PHASE_STEERING);
    orr_locomote(ai);
    orr_apply_torques(physics);
    done(world, ORR_PHASE_LOCOMOTION);

    orr_find_pairs(physics);
    done(world, ORR_PHASE_BROAD);
    orr_update_contacts(physics);
    done(world, ORR_PHASE_CONTACTS);
    orr_solve(physics);
    orr_stop_tunnelling(physics);
    done(world, ORR_PHASE_SOLVER);

    orr_sense(physics);
    orr_report_touches(physics);
    orr_find_hits(world);
    orr_add_reports(world);
    orr_remember(world, next_id);
    done(world, ORR_PHASE_EVENTS);

    orr_reap(world, orr_integrate(physics));
    done(world, ORR_PHASE_INTEGRATION);
    const orr_indices *rested = orr_settle(physics, world->now.tick + 1);
    orr_animate(world);
    world->now.tick++;
    done(world, ORR_PHASE_SLEEP);
    orr_rehash(world, rested);
    orr_rehash(world, &physics->awake_bodies);
    done(world, ORR_PHASE_HASH);
}

const char *orr_phase_name(orr_phase phase) {
    static const char *const names[ORR_PHASE_COUNT] = {
        [ORR_PHASE_COMMANDS] = "commands",
        [ORR_PHASE_TASKS] = "tasks",
        [ORR_PHASE_STEERING] = "steering",
        [ORR_PHASE_LOCOMOTION] = "locomotion",
        [ORR_PHASE_BROAD] = "broad_phase",
        [ORR_PHASE_CONTACTS] = "contacts",
        [ORR_PHASE_SOLVER] = "solver",
        [ORR_PHASE_EVENTS] = "events",
        [ORR_PHASE_INTEGRATION] = "integration",
        [ORR_PHASE_SLEEP] = "sleep",
        [ORR_PHASE_HASH] = "hash",
    };
    return (unsigned)phase < ORR_PHASE_COUNT ? names[phase] : "unknown";
}
