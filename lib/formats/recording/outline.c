// Finding a recording's segments and landmarks.
#include "formats/recording/outline.h"

#include "base/error.h"
#include "formats/recording/cursor.h"

#include <inttypes.h>

enum { MAX_LANDMARKS = 2048, MAX_SEGMENTS = 100000 };

static orr_landmarks *landmarks_of(orr_outline *outline, uint32_t type) {
    switch (type) {
    case ORR_TICK_CHUNK: return &outline->landmarks[0];
    case ORR_STATE_CHUNK: return &outline->landmarks[1];
    case ORR_KEY_CHUNK: return &outline->landmarks[2];
    default: return NULL;
    }
}

// When the list is full, every other landmark goes.
static void add_landmark(orr_landmarks *marks, orr_landmark landmark) {
    if (marks->stride == 0) marks->stride = 1;
    if (marks->seen++ % marks->stride != 0) return;
    if (marks->list.count == MAX_LANDMARKS) {
        marks->list.count /= 2;
        for (uint32_t i = 0; i < marks->list.count; i++) marks->list.items[i] = marks->list.items[2 * i];
        marks->stride *= 2;
    }
    *ORR_APPEND(&marks->list) = landmark;
}

// Reads the last record of the chunk at an offset.
static bool read_at(orr_outline *outline, uint64_t offset, orr_arena *arena, orr_record *record) {
    orr_chunk_reader *reader = &outline->reader;
    orr_reading reading = {.arena = arena, .error = &outline->damage};
    orr_chunk chunk;
    reader->next_offset = offset;
    orr_fail(reading.error, ORR_INVALID, "it has no record that this release can read");
    bool good = orr_chunks_next(reader, &chunk, reading.error) == ORR_CHUNK_READ && chunk.records.size > 0;
    while (good && chunk.records.size > 0) {
        if (chunk.type != ORR_SEGMENT_CHUNK) orr_arena_reset(arena);
        good = orr_read_record(chunk.type, &chunk.records, record, &reading);
    }
    if (good) outline->damage.status = ORR_OK;
    return good || orr_blame_chunk(offset, outline->header_tick, reading.error);
}

// A header has only its chunk's first tick.
static bool learn_last_tick(orr_outline *outline) {
    if (!outline->last_tick_offset) return true;
    orr_segment *segment = &outline->segments.items[outline->segments.count - 1];
    orr_arena arena = {0};
    orr_record record = {0};
    bool good = read_at(outline, outline->last_tick_offset, &arena, &record);
    if (good) segment->last_tick = ORR_MAX(segment->last_tick, record.tick);
    outline->last_tick_offset = 0;
    orr_arena_free(&arena);
    return good;
}

static bool refuse(orr_outline *outline, uint64_t offset, orr_status status, const char *why) {
    orr_fail(&outline->damage, status, "%s", why);
    return orr_blame_chunk(offset, outline->header_tick, &outline->damage);
}

static bool take_segment(orr_outline *outline, uint64_t offset) {
    orr_record about = {0};
    if (outline->segments.count == MAX_SEGMENTS)
        return refuse(outline, offset, ORR_LIMIT, "it has over 100,000 segments");
    if (!learn_last_tick(outline) || !read_at(outline, offset, &outline->arena, &about)) return false;
    if (about.format > ORR_RECORDING_FORMAT)
        return orr_fail(&outline->damage, ORR_UNSUPPORTED,
                        "this release (%s) cannot read its format %u; release %s can", ORR_RELEASE,
                        about.format, about.release);
    if (about.tick_rate <= 0) return refuse(outline, offset, ORR_INVALID, "its tick rate is 0");
    outline->pending = (orr_segment){about, about.tick, offset};
    outline->has_pending = true;
    outline->last_epoch = ORR_MAX(outline->last_epoch, about.epoch);
    return true;
}

// The segment's start is all there, so it counts. It overrules whatever the earlier ones say after its tick.
static void admit_pending(orr_outline *outline) {
    uint64_t tick = outline->pending.about.tick;
    while (outline->segments.count > 0 && orr_last_segment(outline)->about.tick >= tick)
        outline->segments.count--;
    if (outline->segments.count > 0) {
        orr_segment *before = &outline->segments.items[outline->segments.count - 1];
        before->last_tick = ORR_MIN(before->last_tick, tick);
    }
    *ORR_APPEND(&outline->segments) = outline->pending;
    outline->has_pending = false;
    outline->header_tick = tick;
}

static bool take_opening(orr_outline *outline, const orr_chunk *chunk, uint64_t offset) {
    const orr_record *about = &outline->pending.about;
    bool from_scene = outline->segments.count == 0 && about->tick == 0 && !about->saved;
    bool starts = chunk->type == ORR_STATE_CHUNK ? chunk->tick == about->tick : from_scene;
    if (!starts || !outline->files_offset) return refuse(outline, offset, ORR_INVALID, "it is out of order");
    outline->pending.has_state = chunk->type == ORR_STATE_CHUNK;
    admit_pending(outline);
    return true;
}

static bool take_end(orr_outline *outline, uint64_t offset) {
    orr_arena arena = {0};
    orr_record end = {0};
    outline->closed = read_at(outline, offset, &arena, &end);
    outline->finished = outline->closed && end.finished;
    orr_arena_free(&arena);
    return outline->closed;
}

static bool take_chunk(orr_outline *outline, const orr_chunk *chunk, uint64_t offset) {
    if (!orr_record_table(chunk->type)) return true;
    outline->closed = outline->finished = false;
    if (chunk->type == ORR_SEGMENT_CHUNK) return take_segment(outline, offset);
    if (chunk->type == ORR_FILE_CHUNK) {
        if (!outline->files_offset) outline->files_offset = offset;
        return (outline->has_pending && outline->segments.count == 0) ||
               refuse(outline, offset, ORR_INVALID, "it is out of order");
    }
    if (outline->has_pending && !take_opening(outline, chunk, offset)) return false;
    if (outline->segments.count == 0) return refuse(outline, offset, ORR_INVALID, "it is out of order");
    orr_segment *segment = &outline->segments.items[outline->segments.count - 1];
    if (chunk->type == ORR_TICK_CHUNK) {
        if (chunk->tick <= outline->header_tick || chunk->tick > ORR_MAX_ID)
            return refuse(outline, offset, ORR_INVALID, "it is out of order");
        outline->header_tick = chunk->tick;
        segment->last_tick = chunk->tick - 1;
        outline->last_tick_offset = offset;
    }
    if (chunk->type == ORR_KEY_CHUNK) segment->has_track = true;
    orr_landmarks *marks = landmarks_of(outline, chunk->type);
    if (marks) add_landmark(marks, (orr_landmark){chunk->tick, offset});
    return chunk->type != ORR_END_CHUNK || take_end(outline, offset);
}

// Gives the next chunk's header and its end. Only the last can be torn, so only that is read whole.
static orr_chunk_result peek(orr_outline *outline, orr_chunk *chunk, uint64_t *end) {
    orr_chunk_reader *reader = &outline->reader;
    reader->next_offset = outline->size;
    orr_chunk_result result = orr_chunks_next_header(reader, chunk, &outline->damage);
    *end = reader->next_offset;
    if (result != ORR_CHUNK_READ || orr_chunks_next_header(reader, &(orr_chunk){0}, NULL) == ORR_CHUNK_READ)
        return result;
    reader->next_offset = outline->size;
    result = orr_chunks_next(reader, chunk, &outline->damage);
    return result == ORR_CHUNK_OPAQUE ? ORR_CHUNK_READ : result;
}

static void scan(orr_outline *outline) {
    for (;;) {
        orr_chunk chunk;
        uint64_t end = 0;
        orr_chunk_result result = peek(outline, &chunk, &end);
        if (result == ORR_CHUNK_DAMAGED)
            orr_blame_chunk(outline->size, outline->header_tick, &outline->damage);
        if (result != ORR_CHUNK_READ || !take_chunk(outline, &chunk, outline->size)) break;
        outline->size = end;
        if (outline->segments.count > 0 && !outline->has_pending)
            outline->segments.items[outline->segments.count - 1].end_offset = end;
    }
    orr_error first = outline->damage;
    learn_last_tick(outline);
    if (first.status != ORR_OK) outline->damage = first;
}

static bool open_reader(orr_outline *outline, bool opened, const char *name, orr_error *error) {
    if (!opened) return orr_blame_file(name, error);
    outline->size = ORR_FIRST_CHUNK_OFFSET;
    scan(outline);
    if (outline->segments.count > 0) return true;
    if (!orr_outline_is_sound(outline, error)) return false;
    orr_fail(error, ORR_INVALID, "it is truncated before its match starts");
    return orr_blame_file(name, error);
}

bool orr_outline_open(orr_outline *outline, const char *path, orr_error *error) {
    *outline = (orr_outline){0};
    return open_reader(outline, orr_chunks_open(&outline->reader, path, error), path, error);
}

bool orr_outline_open_tape(orr_outline *outline, orr_tape *tape, orr_error *error) {
    *outline = (orr_outline){0};
    return open_reader(outline, orr_chunks_open_tape(&outline->reader, tape, error), tape->name, error);
}

void orr_outline_close(orr_outline *outline) {
    orr_chunks_close(&outline->reader);
    ORR_RELEASE_ARRAY(&outline->segments);
    for (size_t i = 0; i < ORR_COUNT_OF(outline->landmarks); i++)
        ORR_RELEASE_ARRAY(&outline->landmarks[i].list);
    orr_arena_free(&outline->arena);
}

void orr_outline_refresh(orr_outline *outline) {
    orr_chunk_reader *reader = &outline->reader;
    reader->window.size = 0; // it may hold a torn chunk, which has since been replaced
    if (outline->damage.status == ORR_OK && reader->tape->type->measure(reader->tape, &reader->size, NULL))
        scan(outline);
}

bool orr_outline_is_sound(const orr_outline *outline, orr_error *error) {
    if (outline->damage.status == ORR_OK) return true;
    if (error) *error = outline->damage;
    return orr_blame_file(outline->reader.tape->name, error);
}

bool orr_outline_is_live(const orr_outline *outline) {
    return !outline->closed && outline->reader.tape->type->is_live(outline->reader.tape);
}

bool orr_can_simulate(const orr_segment *segment) {
    return segment->about.simulation_version == ORR_SIMULATION_VERSION;
}

uint32_t orr_segment_of(const orr_outline *outline, uint64_t tick) {
    const orr_segment *segments = outline->segments.items;
    uint32_t low = 0, high = outline->segments.count;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        *(segments[middle].about.tick <= tick ? &low : &high) = middle;
    }
    return low > 0 && segments[low - 1].last_tick == tick ? low - 1 : low;
}

uint64_t orr_nearest_tick(const orr_outline *outline, uint64_t tick) {
    const orr_segment *segment = &outline->segments.items[orr_segment_of(outline, tick)];
    if (tick <= segment->last_tick) return ORR_MAX(tick, segment->about.tick);
    bool next_is_nearer =
        segment != orr_last_segment(outline) && segment[1].about.tick - tick < tick - segment->last_tick;
    return next_is_nearer ? segment[1].about.tick : segment->last_tick;
}

bool orr_check_tick(const orr_outline *outline, uint64_t tick, orr_error *error) {
    uint64_t nearest = orr_nearest_tick(outline, tick);
    if (nearest == tick) return true;
    if (tick > orr_last_tick(outline) && !orr_outline_is_sound(outline, error)) return false;
    if (tick > orr_first_tick(outline) && tick < orr_last_tick(outline))
        orr_fail(error, ORR_NOT_FOUND,
                 "tick %" PRIu64 " lies in a gap; the nearest that was recorded is %" PRIu64, tick, nearest);
    else
        orr_fail(error, ORR_NOT_FOUND,
                 "it has no tick %" PRIu64 "; expected one from %" PRIu64 " to %" PRIu64, tick,
                 orr_first_tick(outline), orr_last_tick(outline));
    return orr_blame_file(outline->reader.tape->name, error);
}

// The offset of the last landmark in the segment that is not after the tick, or 0.
static uint64_t last_landmark(const orr_landmarks *marks, const orr_segment *segment, uint64_t tick) {
    uint32_t low = 0, high = marks->list.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        orr_landmark mark = marks->list.items[middle];
        if (mark.offset < segment->offset || (mark.offset < segment->end_offset && mark.tick <= tick))
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && marks->list.items[low - 1].offset > segment->offset ? marks->list.items[low - 1].offset
                                                                          : 0;
}

uint64_t orr_outline_find(orr_outline *outline, uint32_t segment, uint32_t chunk_type, uint64_t tick) {
    const orr_segment *within = &outline->segments.items[segment];
    const orr_landmarks *marks = landmarks_of(outline, chunk_type);
    uint64_t found = last_landmark(marks, within, tick);
    if (marks->stride <= 1) return found;
    orr_chunk_reader *reader = &outline->reader;
    reader->next_offset = found ? found : within->offset;
    for (orr_chunk chunk; reader->next_offset < within->end_offset &&
                          orr_chunks_next_header(reader, &chunk, NULL) == ORR_CHUNK_READ;) {
        if (chunk.type != chunk_type) continue;
        if (chunk.tick > tick) break;
        found = reader->offset;
    }
    return found;
}

bool orr_take_file(orr_bundle *bundle, const orr_record *record, orr_error *error) {
    if (bundle->files.count > 0 && orr_bundle_find(bundle, record->name))
        return orr_fail(error, ORR_INVALID, "it holds a second file of one name");
    if (record->data.size > ORR_MAX_FILE_BYTES)
        return orr_fail(error, ORR_LIMIT, "it holds a file over the limit of 1 GiB");
    orr_bundle_add(bundle, record->name, record->data);
    return true;
}

bool orr_outline_read_files(const orr_outline *outline, orr_bundle *bundle, orr_error *error) {
    orr_cursor cursor = {0};
    orr_cursor_start(&cursor, outline, 0, ORR_FILE_CHUNK, outline->files_offset);
    for (const orr_record *file; (file = orr_cursor_next(&cursor));)
        if (!orr_take_file(bundle, file, &cursor.error)) orr_cursor_blame(&cursor);
    return orr_cursor_finish(&cursor, error);
}
