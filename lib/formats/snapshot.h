// What a trace line and a plain snapshot say of a world, in whatever encoding the writer has.
#pragma once

#include "orrery/poses.h"
#include "schema/writer.h"

// Writes all but the events into a map that is open.
void orr_write_snapshot_entries(const orr_world *world, orr_writer *writer);
// Of those, only "ended" and "result", which a match has once it is over.
void orr_write_ending_entries(const orr_world *world, orr_writer *writer);
// Writes each event of the last tick as a map, and returns how many there were.
size_t orr_write_events(const orr_world *world, orr_writer *writer);
// Writes "a" and "b", and the parts that have names, into a map that is open. An id of 0 is left out.
void orr_write_pair_entries(orr_id a, orr_id b, const char *part_a, const char *part_b, orr_writer *writer);

// One body or one event, as a map.
void orr_write_body(const orr_world *world, const orr_body_state *body, orr_writer *writer);
void orr_write_event(const orr_event *event, orr_writer *writer);
// Of a body, all but its bones, into a map that is open.
void orr_write_body_entries(const orr_body_state *body, orr_writer *writer);
// An item of a rig's "bones".
void orr_write_bone(const orr_part_pose *bone, orr_writer *writer);
