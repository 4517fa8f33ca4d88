// The container of a recording: a signature, and then checksummed chunks.
#include "formats/recording/chunks.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/memory.h"
#include "formats/recording/compression.h"
#include "formats/source.h"

// As in PNG, these bytes show up a transfer that changed line endings or dropped the eighth bit.
static const uint8_t SIGNATURE[ORR_FIRST_CHUNK_OFFSET] = {0x89, 'O', 'R', 'R', '\r', '\n', 0x1a, '\n'};

// Where each little-endian field of a chunk's header starts.
enum {
    TYPE = 0,
    CODING = 4,
    STORED_SIZE = 8,
    PLAIN_SIZE = 12,
    TICK = 16,
    CHECKSUM = 24,
    HEADER_CHECKSUM = 32,
    HEADER_BYTES = 36
};
enum { RAW, ZSTD, PRIMED_ZSTD };
// A live match writes many small chunks, and each would have to spell out these keys. Files depend on every
// byte.
static const char PRIMER[] =
    "\204\244tick\246author\243seq\244seen\245input\246script\203\244tick\244data\304\202\244tick\246"
    "blocks\221\304\246events\304\203\242do\245drive\244body\250controls\223\312\244seek\246target"
    "\223\313\202\244tick\244hash\260\203\244tick\315\244hash\260\250commands\304\202\246author\243"
    "seq\315\203\242do\245steer\244body\245steer\221\202\242do\250velocity\250velocity\223\312";
enum { MAX_PRIMED_BYTES = 4096 };
// The ratio bounds the memory that a small file can make its reader allocate.
enum { MAX_PLAIN_BYTES = INT32_MAX, MAX_RATIO = 256 };
enum { WINDOW_BYTES = 4096, KEPT_BYTES = 256 << 10, SECTOR_BYTES = 512 };

static void put(uint8_t *at, uint64_t value, size_t size) {
    memcpy(at, &value, size);
}

static uint64_t get(const uint8_t *at, size_t size) {
    uint64_t value = 0;
    memcpy(&value, at, size);
    return value;
}

// Seeded with the chunk's place, so that one that was moved, or follows one that was dropped, fails too.
static uint32_t header_checksum(const uint8_t *header, uint64_t offset) {
    return (uint32_t)orr_hash_bytes(header, HEADER_CHECKSUM, offset);
}

bool orr_chunks_create(orr_chunk_writer *writer, const char *path, orr_error *error) {
    *writer = (orr_chunk_writer){.tape = orr_tape_open_file(path, ORR_TAPE_CREATE, error)};
    return writer->tape || orr_blame_file(path, error);
}

static orr_bytes primer_for(uint64_t coding) {
    return (orr_bytes){(const uint8_t *)PRIMER, coding == PRIMED_ZSTD ? sizeof PRIMER - 1 : 0};
}

// Gives the coding.
static uint32_t store(orr_bytes plain, orr_buffer *out) {
    size_t start = out->size;
    uint32_t coding = plain.size <= MAX_PRIMED_BYTES ? PRIMED_ZSTD : ZSTD;
    orr_compress(plain, primer_for(coding), out);
    size_t size = out->size - start;
    if (size < plain.size && plain.size <= size * MAX_RATIO) return coding;
    out->size = start;
    orr_buffer_append(out, plain.data, plain.size);
    return RAW;
}

bool orr_chunks_add(orr_chunk_writer *writer, const orr_chunk *chunk, orr_error *error) {
    orr_buffer *out = &writer->sealed;
    if (chunk->records.size > MAX_PLAIN_BYTES) {
        out->size = 0;
        orr_fail(error, ORR_LIMIT, "a chunk of %zu bytes is over the limit of 2 GiB", chunk->records.size);
        return orr_blame_file(writer->tape->name, error);
    }
    if (writer->size + out->size == 0) orr_buffer_append(out, SIGNATURE, sizeof SIGNATURE);
    size_t start = out->size;
    orr_buffer_extend(out, HEADER_BYTES);
    uint32_t coding = store(chunk->records, out);
    uint8_t *header = out->data + start;
    size_t size = out->size - start - HEADER_BYTES;
    put(header + TYPE, chunk->type, 4);
    put(header + CODING, coding, 4);
    put(header + STORED_SIZE, size, 4);
    put(header + PLAIN_SIZE, chunk->records.size, 4);
    put(header + TICK, chunk->tick, 8);
    put(header + CHECKSUM, orr_hash_bytes(header + HEADER_BYTES, size, 0), 8);
    put(header + HEADER_CHECKSUM, header_checksum(header, writer->size + start), 4);
    return true;
}

bool orr_chunks_flush(orr_chunk_writer *writer, orr_error *error) {
    orr_tape *tape = writer->tape;
    bool good = tape->type->append(tape, writer->size, orr_buffer_bytes(&writer->sealed), error);
    if (good) writer->size += writer->sealed.size;
    writer->sealed.size = 0;
    if (writer->sealed.capacity > KEPT_BYTES) orr_buffer_free(&writer->sealed);
    return good || orr_blame_file(tape->name, error);
}

bool orr_chunks_sync(const orr_chunk_writer *writer, orr_error *error) {
    return writer->tape->type->sync(writer->tape, error) || orr_blame_file(writer->tape->name, error);
}

void orr_chunks_finish(orr_chunk_writer *writer) {
    orr_tape_close(writer->tape);
    orr_buffer_free(&writer->sealed);
    writer->tape = NULL;
}

// Bytes that the tape is known to have, or NULL. Reading a little ahead makes small chunks share a read.
static const uint8_t *look_at(orr_chunk_reader *reader, uint64_t offset, size_t size, orr_error *error) {
    orr_buffer *window = &reader->window;
    if (offset < reader->window_offset || offset + size > reader->window_offset + window->size) {
        size_t wanted = ORR_MAX(size, ORR_MIN(WINDOW_BYTES, reader->size - offset));
        window->size = 0;
        reader->window_offset = offset;
        if (!reader->tape->type->read(reader->tape, offset, orr_buffer_extend(window, wanted), wanted,
                                      error)) {
            window->size = 0;
            return NULL;
        }
    }
    return window->data + (offset - reader->window_offset);
}

bool orr_chunks_open_tape(orr_chunk_reader *reader, orr_tape *tape, orr_error *error) {
    *reader = (orr_chunk_reader){.tape = tape, .next_offset = sizeof SIGNATURE};
    if (!tape || !tape->type->measure(tape, &reader->size, error)) return false;
    if (reader->size >= sizeof SIGNATURE) {
        const uint8_t *signature = look_at(reader, 0, sizeof SIGNATURE, error);
        if (!signature) return false;
        if (memcmp(signature, SIGNATURE, sizeof SIGNATURE) == 0) return true;
    }
    return orr_fail(error, ORR_INVALID, "this is not a recording; expected a file that --record wrote");
}

bool orr_chunks_open(orr_chunk_reader *reader, const char *path, orr_error *error) {
    bool good = orr_chunks_open_tape(reader, orr_tape_open_file(path, ORR_TAPE_READ, error), error);
    reader->owns_tape = true;
    return good;
}

void orr_chunks_close(orr_chunk_reader *reader) {
    if (reader->owns_tape) orr_tape_close(reader->tape);
    orr_buffer_free(&reader->window);
    orr_buffer_free(&reader->plain);
    *reader = (orr_chunk_reader){0};
}

bool orr_is_recording(const char *path) {
    orr_chunk_reader reader;
    bool found = orr_chunks_open(&reader, path, NULL);
    orr_chunks_close(&reader);
    return found;
}

static bool only_zeros_follow(orr_chunk_reader *reader, uint64_t offset) {
    static const uint8_t zeros[WINDOW_BYTES];
    for (; offset < reader->size; offset += WINDOW_BYTES) {
        size_t size = ORR_MIN(WINDOW_BYTES, reader->size - offset);
        const uint8_t *bytes = look_at(reader, offset, size, NULL);
        if (!bytes || memcmp(bytes, zeros, size) != 0) return false;
    }
    return true;
}

static orr_chunk_result damaged(orr_error *error, const char *how) {
    orr_fail(error, ORR_INVALID, "%s", how);
    return ORR_CHUNK_DAMAGED;
}

// After a power cut, some file systems leave zeros where the last writes were to go: from where the file
// ended before, or from the edge of a sector. `end` is that of the bytes which failed their checksum.
static orr_chunk_result mismatch(orr_chunk_reader *reader, uint64_t end, orr_error *error, const char *how) {
    uint64_t last_sector = (end - 1) / SECTOR_BYTES * SECTOR_BYTES;
    return only_zeros_follow(reader, ORR_MAX(reader->offset, last_sector)) ? ORR_CHUNK_CUT
                                                                           : damaged(error, how);
}

orr_chunk_result orr_chunks_next_header(orr_chunk_reader *reader, orr_chunk *chunk, orr_error *error) {
    reader->offset = reader->next_offset;
    uint64_t left = reader->size > reader->offset ? reader->size - reader->offset : 0;
    if (left < HEADER_BYTES) return left ? ORR_CHUNK_CUT : ORR_CHUNK_END;
    const uint8_t *header = look_at(reader, reader->offset, HEADER_BYTES, error);
    if (!header) return ORR_CHUNK_DAMAGED;
    if (get(header + HEADER_CHECKSUM, 4) != header_checksum(header, reader->offset))
        return mismatch(reader, reader->offset + HEADER_BYTES, error,
                        "its header does not match its checksum");
    size_t size = get(header + STORED_SIZE, 4);
    if (size > MAX_PLAIN_BYTES) return damaged(error, "its sizes are out of bounds");
    if (size > left - HEADER_BYTES) return ORR_CHUNK_CUT;
    reader->next_offset += HEADER_BYTES + size;
    memcpy(reader->header, header, sizeof reader->header);
    *chunk = (orr_chunk){.type = (uint32_t)get(header + TYPE, 4), .tick = get(header + TICK, 8)};
    return ORR_CHUNK_READ;
}

orr_chunk_result orr_chunks_load(orr_chunk_reader *reader, orr_chunk *chunk, orr_error *error) {
    const uint8_t *header = reader->header;
    uint64_t coding = get(header + CODING, 4), size = get(header + PLAIN_SIZE, 4);
    orr_bytes stored = {.size = get(header + STORED_SIZE, 4)};
    stored.data = look_at(reader, reader->offset + HEADER_BYTES, stored.size, error);
    if (!stored.data) return ORR_CHUNK_DAMAGED;
    if (get(header + CHECKSUM, 8) != orr_hash_bytes(stored.data, stored.size, 0))
        return mismatch(reader, reader->next_offset, error, "its contents do not match their checksum");
    if (coding > PRIMED_ZSTD) return ORR_CHUNK_OPAQUE;
    if (coding == RAW ? size != stored.size : size > MAX_PLAIN_BYTES || size > stored.size * MAX_RATIO)
        return damaged(error, "its sizes are out of bounds");
    if (coding != RAW && !orr_decompress(stored, primer_for(coding), size, &reader->plain))
        return damaged(error, "it does not decompress to its stated size");
    chunk->records = coding == RAW ? stored : orr_buffer_bytes(&reader->plain);
    return ORR_CHUNK_READ;
}

orr_chunk_result orr_chunks_next(orr_chunk_reader *reader, orr_chunk *chunk, orr_error *error) {
    orr_chunk_result result = orr_chunks_next_header(reader, chunk, error);
    return result == ORR_CHUNK_READ ? orr_chunks_load(reader, chunk, error) : result;
}

static bool is_last_header(const orr_chunk_reader *reader, const uint8_t *header, uint64_t offset) {
    return offset + HEADER_BYTES + get(header + STORED_SIZE, 4) == reader->size &&
           get(header + HEADER_CHECKSUM, 4) == header_checksum(header, offset);
}

bool orr_chunks_go_to_last(orr_chunk_reader *reader, uint32_t type) {
    for (size_t reach = WINDOW_BYTES; reach <= KEPT_BYTES; reach *= 64) {
        size_t size = ORR_MIN(reach, reader->size);
        uint64_t start = reader->size - size;
        const uint8_t *tail = look_at(reader, start, size, NULL);
        for (size_t end = size; tail && end >= HEADER_BYTES; end--) {
            size_t at = end - HEADER_BYTES;
            if (get(tail + at + TYPE, 4) != type || !is_last_header(reader, tail + at, start + at)) continue;
            reader->next_offset = start + at;
            return true;
        }
    }
    return false;
}
