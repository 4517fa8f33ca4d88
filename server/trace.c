// A --trace file.
#include "server/trace.h"

#include "base/error.h"
#include "base/memory.h"
#include "formats/json.h"
#include "formats/snapshot.h"
#include "schema/packed.h"

#include <errno.h>

static bool refuse_write(const trace *self, orr_error *error) {
    orr_fail(error, ORR_SYSTEM_ERROR, "cannot write it: %s", strerror(errno));
    return orr_blame_file(self->path, error);
}

bool trace_open(trace *self, const char *path, orr_error *error) {
    *self = (trace){.path = path, .event_writer = {.encoding = &orr_packed, .out = &self->events}};
    self->file = strcmp(path, "-") == 0 ? stdout : fopen(path, "we");
    if (!self->file) return refuse_write(self, error);
    orr_open_list(&self->event_writer);
    return true;
}

void trace_gather_events(trace *self, const orr_world *world) {
    orr_write_events(world, &self->event_writer);
}

bool trace_write_line(trace *self, const orr_world *world, orr_error *error) {
    self->line.size = 0;
    orr_writer writer = {.encoding = &orr_json, .out = &self->line};
    orr_open_map(&writer);
    orr_write_snapshot_entries(world, &writer);
    orr_close(&self->event_writer);
    orr_write_packed(orr_key(&writer, "events"), orr_buffer_bytes(&self->events));
    orr_close(&writer);
    orr_buffer_append(&self->line, "\n", 1);
    self->events.size = 0;
    orr_open_list(&self->event_writer);
    return fwrite(self->line.data, self->line.size, 1, self->file) == 1 || refuse_write(self, error);
}

bool trace_close(trace *self, orr_error *error) {
    orr_buffer_free(&self->line);
    orr_buffer_free(&self->events);
    return (self->file == stdout ? fflush(stdout) : fclose(self->file)) == 0 || refuse_write(self, error);
}
