// The planner: it finds ways for the agents that wait for one, in turn, with a fixed amount of work a tick.
//
// Its state is a few notes that say what each chart, field and search is for and how much work it has had.
// The grids themselves follow from the notes and the static bodies, so only the notes are saved.
#pragma once

#include "ai/chart.h"
#include "base/arrangement.h"

struct orr_ai;

enum { ORR_CHARTS = 8, ORR_FIELDS = 8 };

typedef struct orr_chart_note {
    orr_chart_key key;
    uint64_t used_at; // a tick plus one, or 0 if there is no chart here
    uint64_t work;
} orr_chart_note;

typedef struct orr_field_note {
    uint32_t serial; // 0 if there is no field here
    uint32_t chart;
    orr_spot source;
    uint64_t work;
} orr_field_note;

// The request that is being served.
typedef struct orr_job_note {
    orr_id agent;    // 0 if there is none
    double place[3]; // that it asked for
    uint32_t chart;
    bool placed;    // the rest is filled in once the chart is drawn
    uint32_t field; // its index plus one, or 0 for a search of the agent's own
    orr_spot start, end;
    uint64_t work; // of that search
} orr_job_note;

typedef struct orr_planner_status {
    uint32_t map_size[2];
    bool changed; // the static bodies have, since agents last steered
    orr_id last_served;
    uint32_t last_serial;
    uint64_t overspent; // in earlier ticks, and so to come off the next one's budget
    orr_chart_note charts[ORR_CHARTS];
    orr_field_note fields[ORR_FIELDS];
    orr_job_note job;
} orr_planner_status;

// Starts as {0}.
typedef struct orr_planner {
    orr_planner_status status;
    orr_chart charts[ORR_CHARTS];
    orr_flood floods[ORR_FIELDS];
    orr_jump_search search;

    // Of this tick only
    int64_t budget;
    orr_indices waiting;
    uint32_t fields_followed; // a bit for each
    ORR_ARRAY(float) corners;
} orr_planner;

void orr_plan(struct orr_ai *ai);

// For when shapes have changed slots.
void orr_renumber_charts(const orr_planner *planner, const orr_arrangement *shapes);

// The index of the field with this serial number, or ORR_NONE if it is gone.
uint32_t orr_find_field(const orr_planner *planner, uint32_t serial);

// planner_state.c
void orr_planner_copy(orr_planner *to, const orr_planner *from);
void orr_planner_free(orr_planner *planner);
// Does the noted work again. False if the notes do not fit the world.
bool orr_resume_planner(orr_planner *planner, const orr_physics *physics, const orr_planner_status *status);
