// Writing who sent what and when: commands, inputs and seats, with what was refused.
//
// Commands are copied without being understood, so that those of any release can be exported.
#include "proto/codec.h"
#include "schema/packed.h"
#include "server/replay/exporter.h"

static const export_column columns[] = {EXPORT_KEY("tick"), EXPORT_KEY("seconds"), EXPORT_KEY("author"),
                                        EXPORT_KEY("seq"),  EXPORT_KEY("type"),    EXPORT_KEY("command"),
                                        EXPORT_KEY("data"), EXPORT_KEY("seen"),    EXPORT_KEY("team"),
                                        EXPORT_KEY("code"), EXPORT_KEY("message"), {0}};

static orr_writer *open_row(exporter *self, const orr_cursor *cursor, orr_origin origin, const char *type) {
    double tick = (double)cursor->record.tick;
    orr_writer *writer = export_open_row(self);
    orr_open_map(writer);
    orr_write_number(orr_key(writer, "tick"), tick);
    orr_write_number(orr_key(writer, "seconds"),
                     tick / cursor->outline->segments.items[cursor->segment].about.tick_rate);
    orr_write_entries(&orr_origin_table, &origin, writer);
    orr_write_string(orr_key(writer, "type"), type);
    return writer;
}

static void close_row(exporter *self, const orr_record *record) {
    orr_writer *writer = &self->writer;
    if (record->code) orr_write_string(orr_key(writer, "code"), record->code);
    if (record->message) orr_write_value(orr_key(writer, "message"), record->message);
    orr_close(writer);
    export_close_row(self, columns);
}

static void write_commands(exporter *self, orr_cursor *cursor) {
    orr_arena arena = {0};
    orr_reading reading = {.arena = &arena, .error = &cursor->error};
    for (orr_bytes rest = cursor->record.commands; rest.size > 0; orr_arena_reset(&arena)) {
        orr_origin origin;
        const orr_value *command =
            orr_read_origin(&rest, &origin, &reading) ? orr_msgpack_read(&rest, &reading) : NULL;
        if (!command) {
            orr_cursor_blame(cursor);
            break;
        }
        orr_write_value(orr_key(open_row(self, cursor, origin, "command"), "command"), command);
        close_row(self, &cursor->record);
    }
    orr_arena_free(&arena);
}

static void write_seats(exporter *self, const orr_cursor *cursor) {
    for (uint32_t i = 0; i < cursor->record.seats.count; i++) {
        const orr_seat *seat = &cursor->record.seats.items[i];
        orr_writer *writer = open_row(self, cursor, (orr_origin){seat->player},
                                      seat->freed  ? "freed"
                                      : seat->left ? "left"
                                                   : "joined");
        if (seat->team) orr_write_string(orr_key(writer, "team"), seat->team);
        close_row(self, &cursor->record);
    }
}

static void write_audit(exporter *self, orr_cursor *cursor) {
    const orr_record *entry = &cursor->record;
    write_commands(self, cursor);
    if (entry->commands.size > 0) return;
    orr_writer *writer = open_row(self, cursor, (orr_origin){entry->author, entry->seq},
                                  entry->input.size ? "input" : "request");
    if (entry->input.size) orr_write_packed(orr_key(writer, "data"), entry->input);
    if (entry->seen > 0) orr_write_number(orr_key(writer, "seen"), entry->seen);
    close_row(self, entry);
}

// Those of the ticks from after one and up to another.
static bool export_segment(exporter *self, uint32_t segment, uint64_t after, uint64_t up_to,
                           orr_error *error) {
    orr_outline *outline = &self->source->outline;
    orr_cursor ticks = {0}, audit = {0};
    orr_cursor_start_after(&ticks, outline, segment, after);
    orr_cursor_start(&audit, outline, segment, ORR_AUDIT_CHUNK,
                     orr_outline_find(outline, segment, ORR_STATE_CHUNK, after));
    while (orr_cursor_next_up_to(&audit, after)) continue;
    bool good = true;
    for (uint64_t tick = after + 1; good && tick <= up_to && orr_cursor_take_tick(&ticks, tick); tick++) {
        write_seats(self, &ticks);
        while (orr_cursor_next_up_to(&audit, tick)) write_audit(self, &audit);
        write_commands(self, &ticks);
        good = orr_cursor_is_sound(&audit, NULL) && export_pass_tick(self, tick, error);
    }
    good = orr_cursor_finish(&ticks, error) && good;
    return orr_cursor_finish(&audit, error) && good;
}

bool export_commands(exporter *self, orr_error *error) {
    export_titles(self, columns);
    const orr_outline *outline = &self->source->outline;
    for (uint32_t i = 0; i < outline->segments.count; i++) {
        const orr_segment *segment = &outline->segments.items[i];
        uint64_t from = 0, to = 0;
        if (range_in_segment(&self->range, segment, &from, &to) &&
            !export_segment(self, i, from > segment->about.tick ? from - 1 : from, to, error))
            return false;
    }
    return export_pass_tick(self, self->range.to, error);
}
