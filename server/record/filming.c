// Turning frames into the records of a track.
#include "server/record/filming.h"

#include "formats/recording/events.h"
#include "formats/recording/summary.h"

// A seek decodes from the last whole frame. Where little moves, those are dear and the others cheap.
static const double MIN_KEY_SECONDS = 5, MAX_KEY_SECONDS = 30;
enum { DELTA_BYTES_FOR_EACH_OF_A_KEY = 4 };

static const double MERGE_SECONDS = 0.5;
enum { MAX_OPEN_MARKS = 64 };

void filming_start(filming *self, double tick_rate) {
    track_writer_destroy(self->writer);
    self->writer = track_writer_create();
    self->tick_rate = tick_rate;
    self->key_bytes = 0;
    self->marks.count = 0;
}

void filming_write_marks(filming *self, orr_scribe *scribe) {
    for (uint32_t i = 0; i < self->marks.count; i++)
        orr_scribe_add(scribe, ORR_MARK_CHUNK, &self->marks.items[i]);
    self->marks.count = 0;
    orr_arena_reset(&self->mark_names);
}

static bool same_text(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static void add_mark(filming *self, uint64_t tick, const char *event, const char *name, orr_scribe *scribe) {
    for (uint32_t i = self->marks.count; i-- > 0;) {
        orr_record *near = &self->marks.items[i];
        if ((double)tick - (double)near->tick >= MERGE_SECONDS * self->tick_rate) break;
        if (!same_text(near->event, event) || !same_text(near->name, name)) continue;
        near->count++;
        return;
    }
    if (self->marks.count == MAX_OPEN_MARKS) filming_write_marks(self, scribe);
    orr_record *mark = ORR_APPEND(&self->marks);
    *mark = (orr_record){tick, .event = event, .name = orr_arena_string(&self->mark_names, name), .count = 1};
    orr_note_player(&self->players, mark);
}

bool filming_add_seats(filming *self, uint32_t chunk_type, const orr_record *record, orr_scribe *scribe) {
    bool marked = false;
    for (uint32_t i = 0; i < record->seats.count; i++) {
        const orr_seat *seat = &record->seats.items[i];
        bool is_news = chunk_type == ORR_TICK_CHUNK ? !seat->freed
                                                    : self->players.list.count < ORR_MAX_LISTED_PLAYERS &&
                                                          !orr_seats_find(&self->players, seat->player);
        if (!is_news) continue;
        add_mark(self, record->tick, chunk_type == ORR_TICK_CHUNK && seat->left ? "left" : "joined",
                 seat->player, scribe);
        marked = true;
    }
    return marked;
}

// Every viewer is sent the marks, so what is hidden from any gets none.
static bool deserves_mark(const frame_event *happened) {
    orr_event_type type = happened->event.type;
    return (type == ORR_EMIT || type == ORR_SPAWNED || type == ORR_REMOVED) && !happened->secret &&
           happened->audiences[0].count == 0 && happened->event.to.count == 0;
}

static bool key_is_due(const filming *self, uint64_t tick) {
    double seconds = (double)(tick - self->key_tick) / self->tick_rate;
    return self->key_bytes == 0 || seconds >= MAX_KEY_SECONDS ||
           (seconds >= MIN_KEY_SECONDS &&
            self->delta_bytes >= DELTA_BYTES_FOR_EACH_OF_A_KEY * self->key_bytes);
}

void filming_add_frame(filming *self, const frame *next, orr_scribe *scribe) {
    bool whole = key_is_due(self, next->tick);
    self->entry.size = self->events.size = 0;
    track_write(self->writer, next, whole, &self->entry);
    self->delta_bytes = whole ? 0 : self->delta_bytes + self->entry.size;
    if (whole) {
        self->key_tick = next->tick;
        self->key_bytes = self->entry.size;
    }
    for (uint32_t i = 0; i < next->events.list.count; i++) {
        const orr_event *event = &next->events.list.items[i].event;
        orr_write_tracked_event(event, &self->events);
        if (!self->has_marks && deserves_mark(&next->events.list.items[i]))
            add_mark(self, event->tick, orr_event_name(event->type), event->name, scribe);
    }
    orr_scribe_add(scribe, whole ? ORR_KEY_CHUNK : ORR_TRACK_CHUNK,
                   &(orr_record){next->tick, .data = orr_buffer_bytes(&self->entry),
                                 .events = orr_buffer_bytes(&self->events)});
}

void filming_end(filming *self, orr_record end, orr_scribe *scribe) {
    filming_write_marks(self, scribe);
    end.players = orr_player_names(&self->players, &self->mark_names);
    orr_scribe_add(scribe, ORR_END_CHUNK, &end);
}

void filming_free(filming *self) {
    orr_seats_free(&self->players);
    track_writer_destroy(self->writer);
    orr_buffer_free(&self->entry);
    orr_buffer_free(&self->events);
    ORR_RELEASE_ARRAY(&self->marks);
    orr_arena_free(&self->mark_names);
}
