// A --trace file: a line of JSON for each traced tick, with the events since the line before.
#pragma once

#include "orrery/world.h"
#include "schema/writer.h"

#include <stdio.h>

typedef struct trace {
    const char *path;
    FILE *file;
    orr_buffer line, events;
    orr_writer event_writer; // of a packed list, which stays open between lines
} trace;

// Keeps `path`, where "-" is standard output.
bool trace_open(trace *self, const char *path, orr_error *error);
// Call it after every tick.
void trace_gather_events(trace *self, const orr_world *world);
bool trace_write_line(trace *self, const orr_world *world, orr_error *error);
bool trace_close(trace *self, orr_error *error);
