// The bottom layer: giving each body the velocity that its agent wishes for, within its limits.
#include "ai/locomotion.h"

#include "base/filter.h"
#include "physics/mass.h"

typedef struct job {
    orr_ai *ai;
    bool must_look;
} job;

void orr_press_onto(orr_physics *physics, uint32_t body, vec3s normal) {
    vec3s *pull = &physics->bodies.pull[body].acceleration;
    *pull = glms_vec3_scale(normal, glms_vec3_dot(*pull, normal));
}

static bool has_ground_work(void *context, uint32_t agent) {
    const orr_ai *ai = context;
    const orr_agent_info *info = &ai->agents.info[agent];
    bool touches = ai->physics->bodies.first_edge[info->body];
    return (info->move == ORR_CAR) | ((info->move == ORR_WALK) & (info->grounded | touches));
}

ORR_FILTER_TASK(keep_standers, has_ground_work)

// One agent may stand on another, so every ground is read before any velocity is written. In the air, a
// walker keeps the velocity of what it last stood on.
static void feel_ground(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    job *work = context;
    orr_ai *ai = work->ai;
    bool must_look = false;
    for (uint32_t at = begin; at < end; at++) {
        uint32_t agent = ai->standers.items[at];
        const orr_agent_info *info = &ai->agents.info[agent];
        orr_footing footing = orr_body_footing(ai->physics, info->body, orr_ground_cosine(ai, agent));
        ai->footings.items[at] = footing;
        orr_update_pull(ai->physics, info->body);
        if (info->move == ORR_CAR) continue;
        must_look |= orr_may_need_to_look(ai, agent, footing);
        if (!footing.ground || ai->physics->bodies.pull[info->body].acceleration.y >= 0) continue;
        ai->agents.movement[agent].gait.carry_x = footing.velocity.x;
        ai->agents.movement[agent].gait.carry_z = footing.velocity.z;
    }
    if (must_look) __atomic_store_n(&work->must_look, true, __ATOMIC_RELAXED);
}

static void work_the_ground(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    orr_ai *ai = context;
    for (uint32_t at = begin; at < end; at++) {
        uint32_t agent = ai->standers.items[at];
        if (ai->agents.info[agent].move == ORR_CAR)
            orr_move_car(ai, agent, ai->footings.items[at]);
        else
            orr_tread(ai, agent, ai->footings.items[at]);
    }
}

void orr_locomote(orr_ai *ai) {
    const orr_host *host = ai->physics->host;
    job work = {.ai = ai};
    orr_run_filter(host, keep_standers, ai, &(orr_indices){.count = orr_agent_count(ai)}, &ai->standers);
    ORR_RESERVE(&ai->footings, ai->standers.count);
    orr_run(host, feel_ground, &work, ai->standers.count, ORR_AGENT_GRAIN);
    if (work.must_look) orr_refresh_trees(ai->physics);
    ORR_RUN_KERNEL(host, orr_walking_kernel, ai, orr_agent_count(ai), ORR_AGENT_GRAIN);
    orr_run(host, work_the_ground, ai, ai->standers.count, ORR_AGENT_GRAIN);
}
