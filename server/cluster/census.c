// `list` for a whole cluster. Every node is asked for its matches, once for all the requests that came while
// the last census was out. A row is three msgpack values: a match's name, and what a client is told of it
// without the full view and with it.
#include "server/cluster/state.h"

#include "proto/codec.h"

static const uint64_t REPORT_WITHIN_NS = 1000000000;

typedef struct row {
    const char *match;
    orr_bytes views[2];
} row;

typedef ORR_ARRAY(row) row_list;

static void write_row(const room *listed, orr_buffer *out) {
    orr_writer writer = {.encoding = &orr_msgpack, .out = out};
    orr_write_string(&writer, listed->name);
    room_write(listed, false, &writer);
    room_write(listed, true, &writer);
}

// A page ends before the row that would overfill it.
static void report(cluster *self, const note *asked) {
    const room_list *rooms = &self->hub->directory;
    note page = {NOTE_ROWS, .number = asked->number};
    orr_buffer rows = {0};
    size_t start = 0;
    for (uint32_t i = 0; i < rooms->count; i++) {
        size_t end = rows.size;
        if (!rooms->items[i]->loading) write_row(rooms->items[i], &rows);
        if (rows.size - start <= self->post.most_data_bytes || end == start) continue;
        page.data = (orr_bytes){rows.data + start, end - start};
        post_note(&self->post, asked->from, page);
        start = end;
    }
    page.data = (orr_bytes){rows.size ? rows.data + start : NULL, rows.size - start};
    page.last = true;
    post_note(&self->post, asked->from, page);
    orr_buffer_free(&rows);
}

static void begin(cluster *self) {
    census *count = &self->census;
    queue_splice(&count->asking, &count->next);
    count->number++;
    count->began_ns = uv_hrtime();
    count->rows.size = count->awaited.count = 0;
    for (const peer *node = self->directory.peers.items;
         node < self->directory.peers.items + self->directory.peers.count; node++)
        if (node->alive && node->id != self->id) *ORR_APPEND(&count->awaited) = node->id;
    post_note(&self->post, EVERY_NODE, (note){NOTE_CENSUS, .number = count->number});
}

void census_ask(cluster *self, parcel *request) {
    queue_push(&self->census.next, request);
    census_sweep(self);
}

void census_hear(cluster *self, const note *heard) {
    census *count = &self->census;
    if (heard->type == NOTE_CENSUS) report(self, heard);
    if (heard->type != NOTE_ROWS || heard->number != count->number || !count->asking.first) return;
    orr_buffer_append(&count->rows, heard->data.data, heard->data.size);
    for (uint32_t i = 0; heard->last && i < count->awaited.count; i++)
        if (count->awaited.items[i] == heard->from)
            count->awaited.items[i] = count->awaited.items[--count->awaited.count];
    census_sweep(self);
}

static int compare_rows(const void *a, const void *b) {
    return strcmp(((const row *)a)->match, ((const row *)b)->match);
}

static void read_rows(orr_bytes in, row_list *rows, orr_arena *arena) {
    orr_reading reading = {arena};
    for (const orr_value *name;
         in.size > 0 && (name = orr_msgpack_read(&in, &reading)) && name->type == ORR_STRING;) {
        row read = {name->text};
        for (size_t i = 0; i < ORR_COUNT_OF(read.views); i++) {
            read.views[i].data = in.data;
            if (!orr_msgpack_read(&in, &reading)) return;
            read.views[i].size = (size_t)(in.data - read.views[i].data);
        }
        *ORR_APPEND(rows) = read;
    }
}

// Those that the directory has and no node reported are between nodes. They get a row with no views.
static void gather(cluster *self, row_list *rows, orr_arena *arena) {
    for (uint32_t i = 0; i < self->hub->directory.count; i++)
        if (!self->hub->directory.items[i]->loading)
            write_row(self->hub->directory.items[i], &self->census.rows);
    read_rows(orr_buffer_bytes(&self->census.rows), rows, arena);
    for (uint32_t i = 0; i < self->directory.listings.count; i++)
        if (self->directory.listings.items[i]->key.present)
            *ORR_APPEND(rows) = (row){self->directory.listings.items[i]->name};
    ORR_SORT(rows, compare_rows);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < rows->count; i++) {
        bool repeats = kept > 0 && compare_rows(&rows->items[kept - 1], &rows->items[i]) == 0;
        if (!repeats || rows->items[i].views[0].size)
            rows->items[repeats ? kept - 1 : kept++] = rows->items[i];
    }
    rows->count = kept;
}

static void answer(const cluster *self, const row_list *rows, const parcel *request) {
    client *asker = request->client;
    reply ack;
    orr_writer *writer = reply_open_ack(&ack, request->verdict.seq);
    orr_open_list(orr_key(writer, "matches"));
    for (const row *each = rows->items; each && each < rows->items + rows->count; each++) {
        if (!grant_covers(request->grant, each->match)) continue;
        if (each->views[0].size)
            orr_write_encoded(writer, each->views[request->grant->full_view], 1);
        else
            room_write_absent(each->match, directory_find(&self->directory, each->match)->place.scene,
                              writer);
    }
    orr_close(writer);
    request_finish_list(asker, &ack, rows->count);
}

static void finish(cluster *self) {
    row_list rows = {0};
    orr_arena arena = {0};
    gather(self, &rows, &arena);
    for (parcel *request; (request = queue_pop(&self->census.asking)); client_release_parcel(request))
        if (!request->client->closed) answer(self, &rows, request);
    ORR_RELEASE_ARRAY(&rows);
    orr_arena_free(&arena);
}

void census_sweep(cluster *self) {
    census *count = &self->census;
    while (count->asking.first || count->next.first) {
        if (!count->asking.first) begin(self);
        if (count->awaited.count > 0 && uv_hrtime() - count->began_ns < REPORT_WITHIN_NS && !self->stopping)
            return;
        finish(self);
    }
}
