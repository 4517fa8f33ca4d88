// Bringing a match back from its stream: a few stretches of it are spliced into a short recording.
#include "server/cluster/salvage.h"

#include "base/error.h"
#include "server/cluster/window.h"
#include "server/record/pace.h"

typedef struct stretch {
    window fetched;
    uint64_t episode;
    bool one_append, begun, broken;
} stretch;

static bool take_slice(void *user, const slice *about, orr_bytes bytes) {
    stretch *self = user;
    if (about->episode != self->episode) return true;
    if (!self->begun) self->fetched.start = about->offset;
    self->begun = true;
    orr_tape *tape = &self->fetched.tape;
    self->broken = !tape->type->append(tape, about->offset, bytes, NULL);
    return !self->broken && !(self->one_append && about->ends_append);
}

static bool fetch(stretch *self, const bus *through, uint64_t from, const slice *claim, orr_error *error) {
    window *fetched = &self->fetched;
    if (!stream_read(through, fetched->tape.name, from, claim->seq, take_slice, self, error)) return false;
    if (self->broken || !self->begun ||
        (!self->one_append && fetched->start + fetched->bytes.size < claim->resume.size))
        return orr_fail(error, ORR_INVALID, "a part of the recording is missing from its stream");
    // Its last writer may have died in the middle of an append.
    fetched->bytes.size = ORR_MIN(fetched->bytes.size, claim->resume.size - fetched->start);
    return true;
}

// The list of types ends with 0.
static bool copy_chunks(window *from, uint64_t offset, const uint32_t *types, orr_chunk_writer *to,
                        orr_error *error) {
    orr_chunk_reader reader = window_read(from);
    if (offset) reader.next_offset = offset;
    orr_chunk_result result = ORR_CHUNK_READ;
    for (orr_chunk chunk; result == ORR_CHUNK_READ &&
                          (result = orr_chunks_next_header(&reader, &chunk, error)) == ORR_CHUNK_READ;) {
        const uint32_t *type = types;
        while (*type && *type != chunk.type) type++;
        if (*type) result = orr_chunks_load(&reader, &chunk, error);
        if (*type && result == ORR_CHUNK_READ && !orr_chunks_add(to, &chunk, error))
            result = ORR_CHUNK_DAMAGED;
    }
    orr_chunks_close(&reader);
    if (result == ORR_CHUNK_END || result == ORR_CHUNK_DAMAGED) return result == ORR_CHUNK_END;
    return orr_fail(error, ORR_INVALID, "its stream has a chunk that this release cannot read");
}

static uint64_t tick_at(window *from, uint64_t offset) {
    orr_chunk_reader reader = window_read(from);
    orr_chunk chunk = {0};
    reader.next_offset = offset;
    orr_chunks_next_header(&reader, &chunk, NULL);
    orr_chunks_close(&reader);
    return chunk.tick;
}

// The last segment's start, as if that had been at this tick.
static bool copy_segment(window *from, uint64_t tick, orr_scribe *to, orr_error *error) {
    orr_chunk_reader reader = window_read(from);
    orr_arena arena = {0};
    orr_chunk chunk;
    orr_record about;
    orr_fail(error, ORR_INVALID, "its stream lacks the start of a segment");
    reader.next_offset = window_find_last(from, ORR_SEGMENT_CHUNK);
    bool good = reader.next_offset && orr_chunks_next(&reader, &chunk, error) == ORR_CHUNK_READ &&
                orr_read_record(ORR_SEGMENT_CHUNK, &chunk.records, &about, &(orr_reading){&arena, error});
    about.tick = tick;
    if (good) orr_scribe_add(to, ORR_SEGMENT_CHUNK, &about);
    orr_arena_free(&arena);
    orr_chunks_close(&reader);
    return good;
}

static bool splice(window *head, window *segment, window *tail, orr_scribe *to, orr_error *error) {
    static const uint32_t files[] = {ORR_FILE_CHUNK, 0};
    static const uint32_t play[] = {ORR_STATE_CHUNK, ORR_AUDIT_CHUNK, ORR_TICK_CHUNK, PACE_CHUNK, 0};
    uint64_t state = window_find_last(tail, ORR_STATE_CHUNK);
    if (!state) return orr_fail(error, ORR_INVALID, "its stream lacks a saved state");
    return copy_segment(segment, tick_at(tail, state), to, error) &&
           copy_chunks(head, 0, files, &to->chunks, error) &&
           copy_chunks(tail, state, play, &to->chunks, error) && orr_scribe_flush(to, error);
}

bool salvage(restored_match *match, const bus *through, const char *stream, const slice *claim,
             const restore_options *options, orr_error *error) {
    const bookmark *resume = &claim->resume;
    stretch head = {window_at(0, stream), resume->episode, .one_append = true}, segment = head, tail = head;
    tail.one_append = false;
    window spliced = window_at(0, stream);
    orr_scribe scribe = {.chunks.tape = &spliced.tape};
    bool has_one_segment = resume->segment == resume->head;
    bool good = fetch(&head, through, resume->head, claim, error) &&
                (has_one_segment || fetch(&segment, through, resume->segment, claim, error)) &&
                fetch(&tail, through, resume->state, claim, error) &&
                splice(&head.fetched, has_one_segment ? &head.fetched : &segment.fetched, &tail.fetched,
                       &scribe, error) &&
                restore_tape(match, &spliced.tape, options, error);
    orr_scribe_free(&scribe);
    orr_tape_close(&head.fetched.tape);
    orr_tape_close(&segment.fetched.tape);
    orr_tape_close(&tail.fetched.tape);
    return good;
}
