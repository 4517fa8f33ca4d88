// What agents have beyond their definitions, and the planner's notes, as records of a saved state.
#include "base/error.h"
#include "match/world.h"
#include "schema/fields.h"

#define MEMBER(owner, member, type) ORR_FIELD(#member, type, owner, member)
#define COUNT(owner, member, most) MEMBER(owner, member, orr_whole), ORR_RANGE(0, most)
#define RECORD(noun, owner, rows) (noun), ORR_ROWS(owner, rows), .skips_unknown_keys = true
#define LIST(type)                                                                                           \
    struct {                                                                                                 \
        const type *items;                                                                                   \
        uint32_t count;                                                                                      \
    }

#define FARTHEST (10 * ORR_MAX_DISTANCE)
#define FASTEST 1e9

// Agents

typedef struct held_record {
    uint32_t ticks;
} held_record;

typedef struct agent_record {
    orr_gait gait;
    orr_car car;
    orr_glance glance;
    bool grounded, driven;
    uint32_t arrived, unreachable;
    LIST(orr_goal_progress) goals; // of those that have a detail
    orr_bytes route;
    orr_id noticed;
    LIST(held_record) held;
} agent_record;

static const orr_field progress_fields[] = {
    {MEMBER(orr_goal_progress, place, orr_doubles), ORR_WITHIN(FARTHEST)},
    {MEMBER(orr_goal_progress, facing, orr_floats), ORR_WITHIN(2)},
    {MEMBER(orr_goal_progress, corner, orr_floats), ORR_WITHIN(FARTHEST)},
    {MEMBER(orr_goal_progress, nearest, orr_floats), ORR_RANGE(0, 1e12)},
    {MEMBER(orr_goal_progress, side, orr_floats), ORR_WITHIN(1)},
    {MEMBER(orr_goal_progress, turned, orr_floats), ORR_WITHIN(100)},
    {COUNT(orr_goal_progress, step, UINT32_MAX)},
    {COUNT(orr_goal_progress, ticks, UINT32_MAX)},
    {COUNT(orr_goal_progress, leg, ORR_LAST_LEG)},
    {COUNT(orr_goal_progress, field, UINT32_MAX)},
    {COUNT(orr_goal_progress, waits, 1)},
};
static const orr_field held_fields[] = {{COUNT(held_record, ticks, UINT32_MAX)}};

static const orr_table progress_table = {RECORD("a saved goal", orr_goal_progress, progress_fields)};
static const orr_table held_table = {RECORD("a saved transition", held_record, held_fields)};

#define GAIT(member) ORR_FIELD(#member, orr_floats, agent_record, gait.member), ORR_WITHIN(FASTEST)
#define GLANCE(member, most) ORR_FIELD(#member, orr_floats, agent_record, glance.member), ORR_RANGE(0, most)
#define CAR(member, most) ORR_FIELD(#member, orr_floats, agent_record, car.member), ORR_WITHIN(most)

static const orr_field agent_fields[] = {
    {GAIT(walk)},
    {GAIT(push)},
    {GAIT(given)},
    {GAIT(carry_x)},
    {GAIT(carry_z)},
    {CAR(controls, 1)},
    {CAR(stuck_seconds, 100)},
    {CAR(freeing_seconds, 100)},
    {GLANCE(impatience, 2)},
    {GLANCE(ease, 0.75)},
    {GLANCE(age, 1000)},
    {GLANCE(finding, ORR_COASTING)},
    {MEMBER(agent_record, grounded, orr_bools)},
    {MEMBER(agent_record, driven, orr_bools)},
    {COUNT(agent_record, arrived, UINT16_MAX)},
    {COUNT(agent_record, unreachable, UINT16_MAX)},
    {MEMBER(agent_record, goals, orr_list), ORR_RANGE(0, ORR_MAX_BEHAVIOURS), .table = &progress_table},
    {MEMBER(agent_record, route, orr_blob)},
    {COUNT(agent_record, noticed, ORR_MAX_ID)},
    {MEMBER(agent_record, held, orr_list), ORR_RANGE(0, ORR_MAX_TRANSITIONS), .table = &held_table},
};

static const orr_table agent_table = {RECORD("a saved agent", agent_record, agent_fields)};

void orr_save_agent(const orr_ai *ai, uint32_t agent, orr_buffer *out) {
    const orr_agent_info *info = &ai->agents.info[agent];
    orr_goal_progress progress[ORR_MAX_BEHAVIOURS];
    held_record held[ORR_MAX_TRANSITIONS];
    agent_record record = {.glance = ai->agents.glance[agent],
                           .grounded = info->grounded,
                           .driven = info->driven,
                           .arrived = info->arrived,
                           .unreachable = info->unreachable,
                           .goals.items = progress,
                           .held.items = held};
    if (info->move == ORR_CAR)
        record.car = ai->agents.movement[agent].car;
    else
        record.gait = ai->agents.movement[agent].gait;
    uint32_t count;
    const orr_goal *goals = orr_goals_of(ai, agent, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (!goals[i].detail) continue;
        const orr_detail *detail = orr_detail_of(ai, &goals[i]);
        progress[record.goals.count++] = detail->progress;
        if (goals[i].type == ORR_GO_TO) record.route = orr_heap_bytes(&ai->heap, detail->list);
    }
    const orr_machine *machine = orr_machine_of(ai, agent);
    if (machine) record.noticed = machine->progress.noticed;
    for (uint32_t i = 0; machine && i < ORR_MAX_TRANSITIONS; i++)
        if ((held[i].ticks = machine->progress.held_ticks[i])) record.held.count = i + 1;
    orr_pack_struct(&agent_table, &record, out);
}

static bool is_route(orr_bytes route) {
    float number;
    for (size_t at = 0; at + sizeof number <= route.size; at += sizeof number) {
        memcpy(&number, route.data + at, sizeof number);
        if (!(w_abs(number) <= FARTHEST)) return false;
    }
    return route.size % (2 * sizeof number) == 0;
}

static void restore_goals(orr_ai *ai, uint32_t agent, const agent_record *record) {
    uint32_t count, taken = 0;
    orr_goals_of(ai, agent, &count);
    for (uint32_t i = 0; i < count && taken < record->goals.count; i++) {
        orr_goal goal = orr_goals_of(ai, agent, &count)[i];
        if (!goal.detail) continue;
        orr_detail_of(ai, &goal)->progress = record->goals.items[taken++];
        if (goal.type != ORR_GO_TO) continue;
        orr_heap_ref route = 0;
        orr_heap_set(&ai->heap, &route, record->route.data, record->route.size);
        orr_detail_of(ai, &goal)->list = route;
    }
}

bool orr_restore_agent(orr_ai *ai, uint32_t agent, orr_bytes *in, orr_arena *arena, orr_error *error) {
    agent_record record;
    orr_agent_info *info = &ai->agents.info[agent];
    if (!orr_unpack_struct(&agent_table, in, arena, &record, error)) return false;
    if (!is_route(record.route))
        return orr_fail(error, ORR_INVALID, "an agent's route is not a list of places");
    if (record.driven && info->move != ORR_CAR)
        return orr_fail(error, ORR_INVALID, "an agent is driven, and is no car");
    if (record.driven) orr_drive(ai, agent, record.car.controls);
    if (info->move == ORR_CAR)
        ai->agents.movement[agent].car = record.car;
    else
        ai->agents.movement[agent].gait = record.gait;
    // A state from elsewhere may say anything, and only an agent that glances can be other than wary.
    bool glances = orr_limits_of(ai, agent)->horizon > 0 && info->move != ORR_CAR;
    record.glance.finding = glances ? w_round(record.glance.finding) : ORR_WARY;
    ai->agents.glance[agent] = record.glance;
    info->grounded = record.grounded;
    info->arrived = (uint16_t)record.arrived;
    info->unreachable = (uint16_t)record.unreachable;
    restore_goals(ai, agent, &record);
    orr_machine *machine = orr_machine_of(ai, agent);
    if (!machine) return true;
    machine->progress.noticed = record.noticed;
    for (uint32_t i = 0; i < record.held.count; i++)
        machine->progress.held_ticks[i] = record.held.items[i].ticks;
    return true;
}

// The planner

typedef struct planner_record {
    orr_planner_status status; // but for the two lists
    LIST(orr_chart_note) charts;
    LIST(orr_field_note) fields;
} planner_record;

#define CHART_KEY(member, type) ORR_FIELD(#member, type, orr_chart_note, key.member)
#define STATUS(key, member, type) ORR_FIELD(key, type, planner_record, status.member)

static const orr_field chart_fields[] = {
    {CHART_KEY(radius, orr_floats), ORR_RANGE(0, FARTHEST)},
    {CHART_KEY(low, orr_floats), ORR_WITHIN(FARTHEST)},
    {CHART_KEY(high, orr_floats), ORR_WITHIN(FARTHEST)},
    {CHART_KEY(ground_cosine, orr_floats), ORR_RANGE(0, 2)},
    {CHART_KEY(layer, orr_whole), ORR_RANGE(0, UINT32_MAX)},
    {CHART_KEY(mask, orr_whole), ORR_RANGE(0, UINT32_MAX)},
    {COUNT(orr_chart_note, used_at, ORR_MAX_ID)},
    {COUNT(orr_chart_note, work, ORR_MAX_ID)},
};
static const orr_field field_fields[] = {
    {COUNT(orr_field_note, serial, INT32_MAX)},    {COUNT(orr_field_note, chart, ORR_CHARTS - 1)},
    {COUNT(orr_field_note, work, ORR_MAX_ID)},     {COUNT(orr_field_note, source.x, UINT16_MAX)},
    {COUNT(orr_field_note, source.z, UINT16_MAX)},
};
static const orr_field job_fields[] = {
    {COUNT(orr_job_note, agent, ORR_MAX_ID)},
    {MEMBER(orr_job_note, place, orr_doubles), ORR_WITHIN(FARTHEST)},
    {COUNT(orr_job_note, chart, ORR_CHARTS - 1)},
    {MEMBER(orr_job_note, placed, orr_bools)},
    {COUNT(orr_job_note, field, ORR_FIELDS)},
    {COUNT(orr_job_note, work, ORR_MAX_ID)},
    {COUNT(orr_job_note, start.x, UINT16_MAX)},
    {COUNT(orr_job_note, start.z, UINT16_MAX)},
    {COUNT(orr_job_note, end.x, UINT16_MAX)},
    {COUNT(orr_job_note, end.z, UINT16_MAX)},
};

static const orr_table chart_table = {RECORD("a saved chart", orr_chart_note, chart_fields)};
static const orr_table field_table = {RECORD("a saved flow field", orr_field_note, field_fields)};
static const orr_table job_table = {RECORD("a saved plan", orr_job_note, job_fields)};

static const orr_field planner_fields[] = {
    {STATUS("map_width", map_size[0], orr_whole), ORR_RANGE(0, ORR_MAX_MAP_CELLS)},
    {STATUS("map_height", map_size[1], orr_whole), ORR_RANGE(0, ORR_MAX_MAP_CELLS)},
    {STATUS("changed", changed, orr_bools)},
    {STATUS("last_served", last_served, orr_whole), ORR_RANGE(0, ORR_MAX_ID)},
    {STATUS("last_serial", last_serial, orr_whole), ORR_RANGE(0, INT32_MAX)},
    {STATUS("overspent", overspent, orr_whole), ORR_RANGE(0, UINT32_MAX)},
    {STATUS("job", job, orr_nested), .table = &job_table},
    {MEMBER(planner_record, charts, orr_list), ORR_RANGE(0, ORR_CHARTS), .table = &chart_table},
    {MEMBER(planner_record, fields, orr_list), ORR_RANGE(0, ORR_FIELDS), .table = &field_table},
};

static const orr_table planner_table = {RECORD("a saved planner", planner_record, planner_fields)};

void orr_save_planner(const orr_ai *ai, orr_buffer *out) {
    const orr_planner_status *status = &ai->planner.status;
    planner_record record = {*status, {status->charts, 0}, {status->fields, 0}};
    for (uint32_t i = 0; i < ORR_CHARTS; i++)
        if (status->charts[i].used_at) record.charts.count = i + 1;
    for (uint32_t i = 0; i < ORR_FIELDS; i++)
        if (status->fields[i].serial) record.fields.count = i + 1;
    if (!status->job.agent) memset(&record.status.job, 0, sizeof record.status.job);
    orr_pack_struct(&planner_table, &record, out);
}

bool orr_restore_planner(orr_ai *ai, orr_bytes *in, orr_arena *arena, bool same_version, orr_error *error) {
    planner_record record;
    if (!orr_unpack_struct(&planner_table, in, arena, &record, error)) return false;
    // Another version counts its work differently. Every agent then asks for a new plan.
    if (same_version) {
        orr_copy(record.status.charts, record.charts.items,
                 record.charts.count * sizeof *record.charts.items);
        orr_copy(record.status.fields, record.fields.items,
                 record.fields.count * sizeof *record.fields.items);
    } else {
        record.status.job = (orr_job_note){0};
        record.status.changed = true;
    }
    if (record.charts.count) orr_refresh_trees(ai->physics);
    return orr_resume_planner(&ai->planner, ai->physics, &record.status) ||
           orr_fail(error, ORR_INVALID, "its plans do not fit its bodies");
}
