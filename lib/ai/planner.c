// Serving the agents that wait for a plan: one at a time, in turns by id, until the tick's budget is spent.
#include "ai/aims.h"

// A unit of work is about the cost of scanning one word of a grid. A larger crowd has a longer tick anyway.
enum { BUDGET = 24000, BUDGET_FOR_EACH_AGENT = 8 };
enum { REQUEST_WORK = 100, CAST_WORK = 200, NODES_CLEARED_IN_A_UNIT = 512 };
// So many waiting for one place get a flow field. They are looked for among the next few in the queue.
enum { SHARERS = 16, QUEUE_SEARCHED = 256 };
enum { MOST_CASTS_TO_FIND_A_NODE = 8, WIDEST_NODE_SEARCH = 64 };

typedef struct request {
    orr_ai *ai;
    uint32_t agent, queued_at;
    const orr_goal *goal;
    orr_detail *detail;
    orr_mark target;
} request;

static const orr_goal *go_to_of(const orr_ai *ai, uint32_t agent) {
    uint32_t count;
    const orr_goal *goal = orr_goals_of(ai, agent, &count);
    while (goal->type != ORR_GO_TO) goal++;
    return goal;
}

static orr_goal_progress *progress_of(const orr_ai *ai, uint32_t agent) {
    return &orr_detail_of(ai, go_to_of(ai, agent))->progress;
}

uint32_t orr_find_field(const orr_planner *planner, uint32_t serial) {
    for (uint32_t i = 0; serial && i < ORR_FIELDS; i++)
        if (planner->status.fields[i].serial == serial) return i;
    return ORR_NONE;
}

static bool is_same_place(const double a[3], const double b[3]) {
    return a[0] == b[0] && a[2] == b[2];
}

// Charts

static float round_to(double value, double parts) {
    return (float)((double)(int64_t)(value * parts + (value < 0 ? -0.5 : 0.5)) / parts);
}

static orr_chart_key key_of(const orr_ai *ai, uint32_t agent) {
    const orr_limits *limits = orr_limits_of(ai, agent);
    const orr_traits *traits = orr_traits_of(ai->physics, ai->agents.info[agent].body);
    double y = orr_position_of(ai, agent)->y, knees = y - limits->half_height + orr_step_height(ai, agent);
    float low = round_to(knees, 20) + 0.01F;
    return (orr_chart_key){.radius = w_max(round_to(limits->radius + 0.024, 20), 0.05F),
                           .low = low,
                           .high = w_max(round_to(y + limits->half_height + 0.02, 20), low + 0.01F),
                           .ground_cosine = orr_ground_cosine(ai, agent),
                           .layer = traits->layer,
                           .mask = traits->mask};
}

// A new chart takes the place of the one that has gone unused longest.
static uint32_t chart_for(orr_ai *ai, uint32_t agent) {
    orr_planner *planner = &ai->planner;
    orr_planner_status *status = &planner->status;
    orr_chart_key key = key_of(ai, agent);
    uint32_t oldest = 0;
    for (uint32_t i = 0; i < ORR_CHARTS; i++) {
        if (status->charts[i].used_at && memcmp(&status->charts[i].key, &key, sizeof key) == 0) return i;
        if (status->charts[i].used_at < status->charts[oldest].used_at) oldest = i;
    }
    for (uint32_t i = 0; i < ORR_FIELDS; i++)
        if (status->fields[i].chart == oldest) status->fields[i] = (orr_field_note){0};
    status->charts[oldest] = (orr_chart_note){.key = key};
    orr_chart *chart = &planner->charts[oldest];
    orr_begin_chart(chart, ai->physics, key, status->map_size);
    planner->budget -= orr_slots_used(&ai->physics->bodies.slots) +
                       chart->grid.width * chart->grid.height / NODES_CLEARED_IN_A_UNIT;
    return oldest;
}

// Each of the three kinds of work counts for itself. These two turn the budget into that count, and back.
static uint64_t allowance(const orr_planner *planner, uint64_t noted) {
    return noted + (uint64_t)ORR_MAX(planner->budget, 0);
}

static void pay(orr_planner *planner, uint64_t *noted, uint64_t done) {
    planner->budget -= (int64_t)(done - *noted);
    *noted = done;
}

// The two ends

// The open node that is nearest a point and farther than `passed`, as a squared distance plus a tie-breaker.
static double next_nearest(const orr_chart *chart, const orr_point *point, int32_t each_way, double passed,
                           orr_spot *found) {
    orr_spot middle = orr_spot_near(chart, point->x, point->z);
    double least = DBL_MAX, order = 0;
    for (orr_spot spot = {.z = middle.z - each_way}; spot.z <= middle.z + each_way; spot.z++) {
        for (spot.x = middle.x - each_way; spot.x <= middle.x + each_way; spot.x++) {
            if (!orr_grid_holds(&chart->grid, spot) || !orr_is_open(&chart->grid, spot)) continue;
            float xz[2];
            orr_put_spot(xz, chart, spot);
            double square = (xz[0] - point->x) * (xz[0] - point->x) + (xz[1] - point->z) * (xz[1] - point->z);
            square += 1e-9 * ++order;
            if (square > passed && square < least) least = square, *found = spot;
        }
    }
    return least;
}

// The nearest open node that is at least `berth` from the point, with no wall between them.
static bool find_node(const request *self, orr_point point, float berth, orr_spot *found) {
    orr_planner *planner = &self->ai->planner;
    const orr_chart *chart = &planner->charts[planner->status.job.chart];
    int32_t each_way =
        (int32_t)w_min((berth + 1.5F * chart->key.radius) / chart->spacing + 2, WIDEST_NODE_SEARCH);
    orr_gaze gaze = {self->ai, self->agent, ORR_WALLS, self->target.body};
    point.y = orr_position_of(self->ai, self->agent)->y;
    double square = berth > 0 ? (double)berth * berth : -1;
    for (int casts = 0; casts < MOST_CASTS_TO_FIND_A_NODE; casts++) {
        planner->budget -= CAST_WORK + 2 * each_way * each_way;
        square = next_nearest(chart, &point, each_way, square, found);
        if (square == DBL_MAX) return false;
        float xz[2];
        orr_put_spot(xz, chart, *found);
        vec3s line = orr_between(&point, &(orr_point){xz[0], point.y, xz[1], 0});
        orr_first_hit hit = orr_sweep_from(&gaze, orr_point_probe(point), line);
        if (!hit.shape || (hit.when > 0 && hit.normal.y >= chart->key.ground_cosine)) return true;
    }
    return false;
}

// Fields

static bool is_popular(const request *self) {
    const orr_indices *waiting = &self->ai->planner.waiting;
    uint32_t sharers = 0, searched = ORR_MIN(waiting->count, (uint32_t)QUEUE_SEARCHED);
    for (uint32_t i = 0; i < searched; i++) {
        const orr_goal_progress *other =
            progress_of(self->ai, waiting->items[(self->queued_at + i) % waiting->count]);
        sharers += other->waits && is_same_place(other->place, self->detail->progress.place);
    }
    self->ai->planner.budget -= searched;
    return sharers >= SHARERS;
}

// The index plus one of a field that leads to the job's end, or 0 if it should have a search of its own.
static uint32_t field_for(const request *self) {
    orr_planner *planner = &self->ai->planner;
    orr_planner_status *status = &planner->status;
    uint32_t spare = ORR_NONE;
    for (uint32_t i = 0; i < ORR_FIELDS; i++) {
        const orr_field_note *field = &status->fields[i];
        if (field->serial && field->chart == status->job.chart &&
            orr_is_same_spot(field->source, status->job.end))
            return i + 1;
        bool unused = !field->serial || !(planner->fields_followed & ORR_BIT(i));
        if (unused && (spare == ORR_NONE || field->serial < status->fields[spare].serial)) spare = i;
    }
    if (spare == ORR_NONE || !is_popular(self)) return 0;
    status->last_serial = status->last_serial % INT32_MAX + 1;
    status->fields[spare] = (orr_field_note){status->last_serial, status->job.chart, status->job.end, 0};
    orr_begin_flood(&planner->floods[spare], &planner->charts[status->job.chart].grid, status->job.end);
    planner->budget -= planner->floods[spare].arrivals.count / NODES_CLEARED_IN_A_UNIT;
    return spare + 1;
}

// Answers

static void answer(const request *self, orr_leg leg) {
    orr_planner *planner = &self->ai->planner;
    const orr_job_note *job = &planner->status.job;
    orr_heap_ref route = self->detail->list;
    orr_heap_set(&self->ai->heap, &route, planner->corners.items, planner->corners.count * sizeof(float));
    const orr_goal *goal = go_to_of(self->ai, self->agent);
    orr_detail *detail = orr_detail_of(self->ai, goal);
    detail->list = route;
    detail->progress = (orr_goal_progress){.leg = leg};
    memcpy(detail->progress.place, job->place, sizeof job->place);
    if (leg == ORR_STANDING) {
        orr_report_goal(self->ai, self->agent, goal, ORR_UNREACHABLE);
        return;
    }
    if (leg == ORR_BY_FIELD) {
        detail->progress.field = planner->status.fields[job->field - 1].serial;
        planner->fields_followed |= ORR_BIT(job->field - 1);
    }
    orr_put_spot(detail->progress.corner, &planner->charts[job->chart], job->start);
    orr_cut_corners(self->ai, self->agent, detail, &self->target);
    planner->budget -= 3 * CAST_WORK + planner->corners.count;
}

// These are true once the request is answered.
static bool flood_to_start(const request *self) {
    enum { STRIDE = 512 };
    orr_planner *planner = &self->ai->planner;
    const orr_job_note *job = &planner->status.job;
    const orr_grid *grid = &planner->charts[job->chart].grid;
    orr_flood *flood = &planner->floods[job->field - 1];
    for (bool dry = false; !orr_has_flooded(flood, grid, job->start);) {
        if (dry) answer(self, ORR_STANDING);
        if (dry || planner->budget <= 0) return dry;
        dry = orr_advance_flood(flood, grid, flood->work + STRIDE);
        pay(planner, &planner->status.fields[job->field - 1].work, flood->work);
    }
    answer(self, ORR_BY_FIELD);
    return true;
}

// It searches from the end, so that parents lead the agent's way, and a walled-in target is soon given up.
static bool search_to_start(const request *self) {
    orr_planner *planner = &self->ai->planner;
    orr_job_note *job = &planner->status.job;
    const orr_chart *chart = &planner->charts[job->chart];
    bool finished = orr_advance_search(&planner->search, &chart->grid, allowance(planner, job->work));
    pay(planner, &job->work, planner->search.work);
    if (!finished) return false;
    const orr_jump_point *points = planner->search.points.items;
    for (uint32_t at = points[planner->search.found].parent; at; at = points[at].parent) {
        float xz[2];
        orr_put_spot(xz, chart, points[at].spot);
        for (int axis = 0; axis < 2; axis++) *ORR_APPEND(&planner->corners) = xz[axis];
    }
    answer(self, planner->search.found ? ORR_BY_ROUTE : ORR_STANDING);
    return true;
}

static bool place_job(const request *self) {
    orr_planner *planner = &self->ai->planner;
    orr_job_note *job = &planner->status.job;
    bool is_static = self->ai->physics->bodies.body[self->target.body].motion == ORR_STATIC;
    if (!find_node(self, *orr_position_of(self->ai, self->agent), 0, &job->start) ||
        !find_node(self, orr_point_at(job->place), is_static ? self->target.stand_off : 0, &job->end))
        return false;
    job->placed = true;
    job->field = field_for(self);
    if (!job->field) orr_begin_search(&planner->search, job->end, job->start);
    return true;
}

static bool serve(request *self) {
    orr_planner *planner = &self->ai->planner;
    orr_job_note *job = &planner->status.job;
    const double *place = self->detail->progress.place;
    orr_id id = orr_id_of_agent(self->ai, self->agent);
    if (job->agent != id || !is_same_place(job->place, place)) {
        *job = (orr_job_note){id, {place[0], place[1], place[2]}, .chart = chart_for(self->ai, self->agent)};
        planner->budget -= REQUEST_WORK;
    }
    orr_chart_note *note = &planner->status.charts[job->chart];
    note->used_at = self->ai->tick + 1;
    bool drawn =
        orr_advance_chart(&planner->charts[job->chart], self->ai->physics, allowance(planner, note->work));
    pay(planner, &note->work, planner->charts[job->chart].work);
    if (!drawn) return false;
    planner->corners.count = 0;
    if (job->placed || place_job(self)) return job->field ? flood_to_start(self) : search_to_start(self);
    answer(self, ORR_STANDING);
    return true;
}

// Gives where in the queue the turn is.
static uint32_t form_queue(orr_ai *ai) {
    orr_planner *planner = &ai->planner;
    orr_id turn = planner->status.job.agent ? planner->status.job.agent : planner->status.last_served + 1;
    uint32_t passed = 0;
    ai->ranking.count = planner->fields_followed = 0;
    for (uint32_t agent = 1; agent <= orr_agent_count(ai); agent++) {
        if (!(ai->agents.info[agent].uses & ORR_BIT(ORR_GO_TO))) continue;
        const orr_goal_progress *progress = progress_of(ai, agent);
        uint32_t field = orr_find_field(planner, progress->field);
        if (field != ORR_NONE) planner->fields_followed |= ORR_BIT(field);
        if (!progress->waits) continue;
        *ORR_APPEND(&ai->ranking) = (orr_ranked_agent){orr_id_of_agent(ai, agent), agent};
        passed += orr_id_of_agent(ai, agent) < turn;
    }
    orr_sort_ranking_by_id(ai);
    planner->waiting.count = 0;
    for (uint32_t i = 0; i < ai->ranking.count; i++)
        *ORR_APPEND(&planner->waiting) = ai->ranking.items[i].agent;
    return passed;
}

void orr_renumber_charts(const orr_planner *planner, const orr_arrangement *shapes) {
    for (int at = 0; at < ORR_CHARTS; at++)
        for (uint32_t i = 0; planner->status.charts[at].used_at && i < planner->charts[at].shapes.count; i++)
            orr_renumber(shapes, &planner->charts[at].shapes.items[i].shape);
}

void orr_plan(orr_ai *ai) {
    orr_planner *planner = &ai->planner;
    orr_planner_status *status = &planner->status;
    if (!ai->census.goals[ORR_GO_TO]) return;
    planner->budget =
        BUDGET + BUDGET_FOR_EACH_AGENT * (int64_t)orr_agent_count(ai) - (int64_t)status->overspent;
    uint32_t turn = form_queue(ai);
    for (uint32_t i = 0; i < planner->waiting.count && planner->budget > 0; i++) {
        request self = {.ai = ai, .queued_at = (turn + i) % planner->waiting.count};
        self.agent = planner->waiting.items[self.queued_at];
        self.goal = go_to_of(ai, self.agent);
        self.detail = orr_detail_of(ai, self.goal);
        if (!orr_mark_target(ai, self.agent, orr_point_of(self.goal), orr_link_of(self.goal), &self.target))
            self.detail->progress.waits = 0;
        else if (!serve(&self))
            break;
        status->last_served = orr_id_of_agent(ai, self.agent);
        status->job = (orr_job_note){0};
    }
    status->overspent = (uint64_t)ORR_MAX(-planner->budget, 0);
}
