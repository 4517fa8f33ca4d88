// Agents, in three layers. Tasks choose what each agent wants, steering turns that into a wished-for
// velocity, and locomotion moves the body within its limits. Each layer reads only what the one above wrote.
//
// This is what the match may call. Definitions come checked and plain: their targets are ids, never names,
// and a field that its type does not read has its default.
#pragma once

#include "ai/layout.h"

// `ai` starts zeroed.
void orr_ai_init(orr_ai *ai, orr_physics *physics, orr_directory directory);
void orr_ai_copy(orr_ai *to, const orr_ai *from);
void orr_ai_free(orr_ai *ai);

// The phases of a tick, in order.
void orr_run_tasks(orr_ai *ai, uint64_t tick, uint64_t seed);
void orr_steer(orr_ai *ai);
void orr_locomote(orr_ai *ai);

// Makes a body an agent, changes it or, for ORR_NO_AGENT, makes it a plain body. What is the same as before
// keeps its progress, here and in orr_set_steering.
void orr_set_agent(orr_ai *ai, uint32_t body, const orr_agent_def *def);
void orr_set_steering(orr_ai *ai, uint32_t agent, orr_steering steering);
void orr_drive(orr_ai *ai, uint32_t agent, const float controls[3]);
// Works out an agent's limits again from its body.
void orr_refit_agent(orr_ai *ai, uint32_t body);
// For a body whose velocity or pose was changed from outside: a walker lets go of the ground.
void orr_jolt(orr_ai *ai, uint32_t body);
// For a body that has come or is about to go, so that plans that it bears on are made again. One that is
// moved or changed goes and comes.
void orr_note_coming(orr_ai *ai, uint32_t body);
void orr_note_going(orr_ai *ai, uint32_t body);
// Plans keep within a map's edges.
void orr_note_map(orr_ai *ai, uint32_t width, uint32_t height);
// For when the bodies have changed slots; and then, to put the agents in their bodies' order.
void orr_renumber_agents(orr_ai *ai, const orr_arrangement *bodies);
void orr_tidy_agents(orr_ai *ai);

// The lists and names go in the arena.
orr_agent_def orr_describe_agent(const orr_ai *ai, uint32_t agent, orr_arena *arena);
orr_agent_state orr_read_agent(const orr_ai *ai, uint32_t agent);
// Of what its goals and states have done so far. Only those in ORR_DETAILED, and machines, have any.
uint64_t orr_hash_progress(const orr_ai *ai, uint32_t agent);
