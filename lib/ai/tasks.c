// The top layer: testing each state's conditions, and taking the first way out whose condition has held.
#include "ai/senses.h"

enum { TASK_GRAIN = 32 };

typedef struct watch {
    const orr_ai *ai;
    uint32_t agent;
    const orr_transition *def;
    const char *kind; // or NULL for any body
} watch;

static bool is_watched(const watch *self, uint32_t body) {
    const orr_directory *directory = &self->ai->directory;
    if (body == self->ai->agents.info[self->agent].body) return false;
    if (!self->kind) return true;
    const char *kind = directory->kind_of(directory->user, body);
    return kind && strcmp(kind, self->kind) == 0;
}

static bool is_watched_shape(const void *user, uint32_t shape) {
    const watch *self = user;
    return is_watched(self, self->ai->physics->shapes.tag[shape].body);
}

// The cone lies about the way that the agent faces. Other agents do not block its view.
static bool can_see(const watch *self, uint32_t body) {
    const orr_ai *ai = self->ai;
    const orr_point *eye = orr_position_of(ai, self->agent);
    vec3s line = orr_between(eye, &ai->physics->bodies.position[body]);
    float sine, cosine;
    w_sincos(self->def->cone / 2, &sine, &cosine);
    vec3s forward = orr_forward_of(ai->physics, ai->agents.info[self->agent].body);
    bool narrow = self->def->cone > 0 && self->def->cone < 2 * ORR_PI;
    if (narrow && glms_vec3_dot(line, forward) < cosine * glms_vec3_norm(line)) return false;
    orr_gaze gaze = {ai, self->agent, ORR_NO_AGENTS, body};
    return !orr_sweep_from(&gaze, orr_point_probe(*eye), line).shape;
}

// Of equals, the lowest id.
static uint32_t find_nearest(const watch *self, bool must_see, orr_surroundings *around) {
    const orr_physics *physics = self->ai->physics;
    orr_query query = {
        .probe = orr_outline(self->ai, self->agent), .accepts = is_watched_shape, .user = self};
    orr_look_around(physics, &query, self->def->range, around);
    uint32_t nearest = 0;
    float least = FLT_MAX;
    for (uint32_t i = 0; i < around->near.count; i++) {
        const orr_nearness *near = &around->near.items[i];
        uint32_t body = orr_body_of_nearness(physics, near);
        if (near->gap < least && (!must_see || can_see(self, body))) nearest = body, least = near->gap;
    }
    return nearest;
}

// With no kind to look for, the ground underfoot does not count. Of several, the lowest id.
static uint32_t find_touching(const watch *self) {
    const orr_physics *physics = self->ai->physics;
    uint32_t first = 0;
    ORR_EACH_CONTACT(edge, physics, self->ai->agents.info[self->agent].body) {
        const orr_contact *contact = &physics->contacts.contact[edge / 2];
        uint32_t body = contact->body[1 - edge % 2];
        if (!(contact->flags & ORR_CONTACT_TOUCHING) || !is_watched(self, body)) continue;
        if (!self->kind && !(contact->flags & ORR_CONTACT_SENSOR) &&
            orr_normal_at(physics, edge).y >= orr_ground_cosine(self->ai, self->agent))
            continue;
        if (!first || physics->bodies.body[body].id < physics->bodies.body[first].id) first = body;
    }
    return first;
}

static bool has_arrived(const orr_ai *ai, uint32_t agent) {
    uint32_t count;
    const orr_goal *goals = orr_goals_of(ai, agent, &count);
    ORR_EACH_BIT(i, ai->agents.info[agent].arrived)
        if (i < count && goals[i].type != ORR_JUMP) return true;
    return false;
}

// Stores the body that makes it hold, if one does.
static bool holds(const watch *self, orr_surroundings *around, uint32_t *cause) {
    switch (self->def->on) {
    case ORR_ON_NEAR: return (*cause = find_nearest(self, false, around));
    case ORR_ON_FAR: return !find_nearest(self, false, around);
    case ORR_ON_SIGHT: return (*cause = find_nearest(self, true, around));
    case ORR_ON_NO_SIGHT: return !find_nearest(self, true, around);
    case ORR_ON_CONTACT: return (*cause = find_touching(self));
    case ORR_ON_ARRIVED: return has_arrived(self->ai, self->agent);
    case ORR_ON_UNREACHABLE: return self->ai->agents.info[self->agent].unreachable;
    default: return true;
    }
}

// Entering a state uses the heap, so it is only noted here.
static void run_machine(orr_ai *ai, uint32_t agent, orr_machine *machine, orr_surroundings *around) {
    uint32_t count;
    const orr_exit *exits = orr_exits_of(ai, &machine->states[machine->current], &count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *held = &machine->progress.held_ticks[i], cause = 0;
        watch self = {ai, agent, &exits[i].def, orr_heap_data(&ai->heap, exits[i].kind)};
        *held = holds(&self, around, &cause) ? *held + (*held < UINT32_MAX) : 0;
        if (!*held || !orr_has_lasted(ai, *held, exits[i].def.seconds)) continue;
        if (cause) machine->progress.noticed = ai->physics->bodies.body[cause].id;
        ai->ranking.items[orr_claim(&ai->ranking.count, 1)] =
            (orr_ranked_agent){orr_id_of_agent(ai, agent), agent, exits[i].to};
        return;
    }
}

static void run_machines(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    orr_ai *ai = context;
    for (uint32_t agent = begin + 1; agent <= end; agent++) {
        orr_machine *machine = orr_machine_of(ai, agent);
        if (machine && !orr_is_overridden(&ai->agents.info[agent]))
            run_machine(ai, agent, machine, &ai->surroundings.items[worker]);
    }
}

void orr_run_tasks(orr_ai *ai, uint64_t tick, uint64_t seed) {
    const orr_host *host = ai->physics->host;
    ai->tick = tick;
    ai->seed = seed;
    while (ai->surroundings.count < host->workers) *ORR_APPEND(&ai->surroundings) = (orr_surroundings){0};
    if (!ai->census.machines) return;
    orr_refresh_trees(ai->physics);
    ai->ranking.count = 0;
    ORR_RESERVE(&ai->ranking, ai->census.machines);
    orr_run(host, run_machines, ai, orr_agent_count(ai), TASK_GRAIN);
    orr_sort_ranking_by_id(ai);
    for (uint32_t i = 0; i < ai->ranking.count; i++)
        orr_enter_state(ai, ai->ranking.items[i].agent, ai->ranking.items[i].note);
}
