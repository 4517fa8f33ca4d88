// The planner's state: forgetting it when the world changes, copying it, and making it again from its notes.
#include "ai/layers.h"
#include "physics/shapes.h"

static void forget_plans(orr_planner_status *status) {
    memset(status->charts, 0, sizeof status->charts);
    memset(status->fields, 0, sizeof status->fields);
    status->job = (orr_job_note){0};
    status->changed = true;
}

void orr_note_map(orr_ai *ai, uint32_t width, uint32_t height) {
    ai->planner.status.map_size[0] = width;
    ai->planner.status.map_size[1] = height;
    forget_plans(&ai->planner.status);
}

static double top_of(const orr_physics *physics, uint32_t body) {
    uint32_t shape = physics->bodies.first_shape[body];
    const orr_solid *solid = &physics->shapes.solid[shape];
    versors rotation = physics->bodies.rotation[body].quaternion;
    orr_shape_type type = physics->shapes.tag[shape].type;
    if (type == ORR_PLANE && orr_rotate(rotation, solid->half).y > 0.99999F) return -ORR_FAR;
    if (type >= ORR_PLANE) return ORR_FAR;
    double y = physics->bodies.position[body].y;
    if (orr_traits_of(physics, body)->compound) return y + physics->bodies.extent[body].reach;
    return y + orr_turned_half(rotation, solid->half).y + solid->radius;
}

static void note_change(orr_ai *ai, uint32_t body, int count) {
    if (ai->physics->bodies.body[body].motion != ORR_STATIC) return;
    ai->census.static_bodies += (uint32_t)count;
    if (orr_traits_of(ai->physics, body)->trigger) return;
    ai->census.highest_static = ORR_MAX(ai->census.highest_static, top_of(ai->physics, body));
    forget_plans(&ai->planner.status);
}

void orr_note_coming(orr_ai *ai, uint32_t body) {
    note_change(ai, body, 1);
}

void orr_note_going(orr_ai *ai, uint32_t body) {
    note_change(ai, body, -1);
}

static bool is_searching(const orr_job_note *job) {
    return job->agent && job->placed && !job->field;
}

void orr_planner_copy(orr_planner *to, const orr_planner *from) {
    to->status = from->status;
    for (int i = 0; i < ORR_CHARTS; i++)
        if (from->status.charts[i].used_at) orr_chart_copy(&to->charts[i], &from->charts[i]);
    for (int i = 0; i < ORR_FIELDS; i++)
        if (from->status.fields[i].serial) orr_flood_copy(&to->floods[i], &from->floods[i]);
    if (is_searching(&from->status.job)) orr_search_copy(&to->search, &from->search);
}

void orr_planner_free(orr_planner *planner) {
    for (int i = 0; i < ORR_CHARTS; i++) orr_chart_free(&planner->charts[i]);
    for (int i = 0; i < ORR_FIELDS; i++) orr_flood_free(&planner->floods[i]);
    orr_search_free(&planner->search);
    ORR_RELEASE_ARRAY(&planner->waiting);
    ORR_RELEASE_ARRAY(&planner->corners);
}

// Whether a search may start or end there.
static bool is_place(orr_planner *planner, const orr_physics *physics, uint32_t index, orr_spot spot) {
    if (index >= ORR_CHARTS || !planner->status.charts[index].used_at) return false;
    orr_chart *chart = &planner->charts[index];
    return orr_advance_chart(chart, physics, 0) && orr_grid_holds(&chart->grid, spot) &&
           orr_is_open(&chart->grid, spot);
}

static bool resume_job(orr_planner *planner, const orr_physics *physics) {
    const orr_planner_status *status = &planner->status;
    const orr_job_note *job = &status->job;
    if (!job->agent) return true;
    if (!job->placed) return job->chart < ORR_CHARTS && status->charts[job->chart].used_at;
    if (!is_place(planner, physics, job->chart, job->start) ||
        !is_place(planner, physics, job->chart, job->end))
        return false;
    if (job->field)
        return job->field <= ORR_FIELDS && status->fields[job->field - 1].serial &&
               status->fields[job->field - 1].chart == job->chart;
    orr_begin_search(&planner->search, job->end, job->start);
    orr_advance_search(&planner->search, &planner->charts[job->chart].grid, job->work);
    return true;
}

bool orr_resume_planner(orr_planner *planner, const orr_physics *physics, const orr_planner_status *status) {
    planner->status = *status;
    if (!status->map_size[0] != !status->map_size[1]) return false;
    for (int i = 0; i < ORR_CHARTS; i++) {
        if (!status->charts[i].used_at) continue;
        orr_begin_chart(&planner->charts[i], physics, status->charts[i].key, status->map_size);
        orr_advance_chart(&planner->charts[i], physics, status->charts[i].work);
    }
    for (int i = 0; i < ORR_FIELDS; i++) {
        const orr_field_note *field = &status->fields[i];
        if (!field->serial) continue;
        if (!is_place(planner, physics, field->chart, field->source)) return false;
        orr_begin_flood(&planner->floods[i], &planner->charts[field->chart].grid, field->source);
        orr_advance_flood(&planner->floods[i], &planner->charts[field->chart].grid, field->work);
    }
    return resume_job(planner, physics);
}
