// Settings, bodies and commands as data: their checks, their packed records and their tables.
//
// A check looks at form alone, and trusts nothing in the struct. Whether a body exists is for the world to
// say. Nothing here normalises a rotation or a plane.
#pragma once

#include "orrery/world.h"
#include "schema/table.h"

// With these, no product of a force, a lever and an inverse inertia overflows a float.
#define ORR_MAX_FORCE 1e9 // each component of a force, a torque or an impulse
#define ORR_MIN_DENSITY 0.01
#define ORR_MAX_DENSITY 1e6
#define ORR_MIN_MASS 1e-6
#define ORR_MAX_MASS 1e12

// In a commands file or a recording. It bounds the memory that they take once they are decoded.
enum { ORR_MAX_TICK_COMMANDS = 1000000 };

bool orr_check_settings(const orr_settings *settings, orr_error *error);
bool orr_check_body(const orr_body_def *def, orr_error *error);
bool orr_check_steering(orr_steering steering, orr_error *error);
// Of a `set`, only the fields in `keys`: check the whole body again once they are laid over it.
bool orr_check_command(const orr_command *command, orr_error *error);

// Copies the fields whose ORR_SET_ bits are in `keys`. A new density with no new mass zeroes the mass.
void orr_overlay_body(orr_body_def *into, const orr_body_def *changes, uint64_t keys);

// Appends `base` with the top-level keys of `patch` laid over it, where null deletes a key. An empty map
// appends nothing. Neither input may lie in `out`.
bool orr_merge_props(orr_bytes base, orr_bytes patch, orr_buffer *out, orr_error *error);

// One packed record each, of named fields without the defaults. Unpacking checks it and advances `in`.
void orr_pack_body(const orr_body_def *def, orr_buffer *out);
bool orr_unpack_body(orr_bytes *in, orr_arena *arena, orr_body_def *def, orr_error *error);
void orr_pack_settings(const orr_settings *settings, orr_buffer *out);
bool orr_unpack_settings(orr_bytes *in, orr_arena *arena, orr_settings *settings, orr_error *error);

// Reads a command from a map whose other keys, such as a tick, fill `envelope`, unless that is NULL.
bool orr_read_command(const orr_value *map, orr_command *command, const orr_binding *envelope,
                      orr_reading *reading);
// Writes into a map that is open.
void orr_write_command_entries(const orr_command *command, orr_writer *writer);

// The target that stands for the body that an agent's states last noticed.
#define ORR_NOTICED "@noticed"

// The row of a struct's `steer`.
#define ORR_STEERING(owner)                                                                                  \
    ORR_FIELD("steer", orr_steering_list, owner, steer), ORR_RANGE(0, ORR_MAX_BEHAVIOURS),                   \
        .table = &orr_behaviour_table

extern const orr_table orr_settings_table, orr_body_table, orr_agent_table, orr_behaviour_table,
    orr_transition_table;
extern const orr_field_type orr_steering_list;
// An orr_agent_def, which null or ORR_NO_AGENT leaves out.
extern const orr_field_type orr_agent;
