// The container of a recording: a signature, and then checksummed chunks.
#include "formats/recording/chunks.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/memory.h"
#include "formats/source.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

// As in PNG, these bytes show up a transfer that changed line endings or dropped the eighth bit.
static const uint8_t SIGNATURE[8] = {0x89, 'O', 'R', 'R', '\r', '\n', 0x1a, '\n'};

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
enum { RAW, ZSTD };
// The ratio bounds the memory that a small file can make its reader allocate.
enum { MAX_PLAIN_BYTES = INT32_MAX, MAX_RATIO = 256 };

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

static bool refuse_write(const orr_chunk_writer *writer, orr_error *error) {
    if (errno == EEXIST)
        orr_fail(error, ORR_CONFLICT,
                 "this file exists, and a recording never replaces one; expected a new name");
    else
        orr_fail(error, ORR_SYSTEM_ERROR, "cannot write it: %s", strerror(errno));
    return orr_blame_file(writer->path, error);
}

bool orr_chunks_create(orr_chunk_writer *writer, const char *path, orr_error *error) {
    *writer =
        (orr_chunk_writer){.path = path, .file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)};
    if (writer->file < 0) return refuse_write(writer, error);
    writer->zstd = ZSTD_createCCtx();
    orr_buffer_append(&writer->sealed, SIGNATURE, sizeof SIGNATURE);
    return true;
}

bool orr_chunks_add(orr_chunk_writer *writer, const orr_chunk *chunk, orr_error *error) {
    orr_bytes plain = chunk->records;
    if (plain.size > MAX_PLAIN_BYTES) {
        writer->sealed.size = 0;
        orr_fail(error, ORR_LIMIT, "a chunk of %zu bytes is over the limit of 2 GiB", plain.size);
        return orr_blame_file(writer->path, error);
    }
    uint64_t offset = writer->size + writer->sealed.size;
    uint8_t *header = orr_buffer_extend(&writer->sealed, HEADER_BYTES + plain.size),
            *payload = header + HEADER_BYTES;
    size_t size = ZSTD_compressCCtx(writer->zstd, payload, plain.size, plain.data, plain.size, 1);
    bool compressed = !ZSTD_isError(size) && size < plain.size && plain.size <= size * MAX_RATIO;
    if (!compressed) orr_copy(payload, plain.data, size = plain.size);
    writer->sealed.size -= plain.size - size;
    put(header + TYPE, chunk->type, 4);
    put(header + CODING, compressed ? ZSTD : RAW, 4);
    put(header + STORED_SIZE, size, 4);
    put(header + PLAIN_SIZE, plain.size, 4);
    put(header + TICK, chunk->tick, 8);
    put(header + CHECKSUM, orr_hash_bytes(payload, size, 0), 8);
    put(header + HEADER_CHECKSUM, header_checksum(header, offset), 4);
    return true;
}

bool orr_chunks_flush(orr_chunk_writer *writer, orr_error *error) {
    size_t size = writer->sealed.size;
    writer->sealed.size = 0;
    for (size_t done = 0; done < size;) {
        ssize_t count =
            pwrite(writer->file, writer->sealed.data + done, size - done, (off_t)(writer->size + done));
        if (count >= 0) done += (size_t)count;
        if (count >= 0 || errno == EINTR) continue;
        refuse_write(writer, error);
        return ftruncate(writer->file, (off_t)writer->size) == 0 ? false : refuse_write(writer, error);
    }
    writer->size += size;
    return true;
}

bool orr_chunks_sync(const orr_chunk_writer *writer, orr_error *error) {
    return fdatasync(writer->file) == 0 || refuse_write(writer, error);
}

void orr_chunks_finish(orr_chunk_writer *writer) {
    close(writer->file);
    ZSTD_freeCCtx(writer->zstd);
    orr_buffer_free(&writer->sealed);
}

static bool refuse_read(const orr_chunk_reader *reader, orr_error *error) {
    bool shrank = reader->file && feof(reader->file);
    return orr_fail(error, ORR_SYSTEM_ERROR, "cannot read it: %s",
                    shrank ? "it has shrunk" : strerror(errno));
}

static bool read_exactly(const orr_chunk_reader *reader, void *to, size_t size, orr_error *error) {
    return fread(to, 1, size, reader->file) == size || refuse_read(reader, error);
}

bool orr_chunks_open(orr_chunk_reader *reader, const char *path, orr_error *error) {
    *reader = (orr_chunk_reader){.next_offset = sizeof SIGNATURE};
    struct stat status;
    if (stat(path, &status) != 0) return refuse_read(reader, error);
    if (!S_ISREG(status.st_mode))
        return orr_fail(error, ORR_INVALID, "this is not a plain file; expected a recording, .orr");
    reader->size = (uint64_t)status.st_size;
    reader->file = fopen(path, "rbe");
    if (!reader->file) return refuse_read(reader, error);
    uint8_t signature[sizeof SIGNATURE] = {0};
    if (reader->size >= sizeof signature && !read_exactly(reader, signature, sizeof signature, error))
        return false;
    return memcmp(signature, SIGNATURE, sizeof signature) == 0 ||
           orr_fail(error, ORR_INVALID, "this is not a recording; expected a file that --record wrote");
}

bool orr_is_recording(const char *path) {
    orr_chunk_reader reader;
    bool found = orr_chunks_open(&reader, path, NULL);
    orr_chunks_close(&reader);
    return found;
}

// After a power cut, some file systems leave zeros where the last writes were to go.
static bool only_zeros_follow(const orr_chunk_reader *reader) {
    int byte = fseeko(reader->file, (off_t)reader->offset, SEEK_SET);
    while (byte == 0) byte = getc(reader->file);
    return feof(reader->file);
}

static orr_chunk_result damaged(orr_error *error, const char *how) {
    orr_fail(error, ORR_INVALID, "%s", how);
    return ORR_CHUNK_DAMAGED;
}

static orr_chunk_result decode(orr_chunk_reader *reader, const uint8_t *header, orr_chunk *chunk,
                               orr_error *error) {
    uint64_t coding = get(header + CODING, 4), size = get(header + PLAIN_SIZE, 4);
    orr_bytes stored = orr_buffer_bytes(&reader->stored);
    *chunk = (orr_chunk){.type = (uint32_t)get(header + TYPE, 4), .tick = get(header + TICK, 8)};
    if (coding != RAW && coding != ZSTD) return ORR_CHUNK_OPAQUE;
    if (coding == RAW ? size != stored.size : size > MAX_PLAIN_BYTES || size > stored.size * MAX_RATIO)
        return damaged(error, "its sizes are out of bounds");
    chunk->records = stored;
    if (coding == RAW) return ORR_CHUNK_READ;
    reader->plain.size = 0;
    if (ZSTD_decompress(orr_buffer_extend(&reader->plain, size), size, stored.data, stored.size) != size)
        return damaged(error, "it does not decompress to its stated size");
    chunk->records = orr_buffer_bytes(&reader->plain);
    return ORR_CHUNK_READ;
}

orr_chunk_result orr_chunks_next(orr_chunk_reader *reader, orr_chunk *chunk, orr_error *error) {
    reader->offset = reader->next_offset;
    uint64_t left = reader->size - reader->offset;
    if (left < HEADER_BYTES) return left ? ORR_CHUNK_CUT : ORR_CHUNK_END;
    uint8_t header[HEADER_BYTES];
    if (!read_exactly(reader, header, sizeof header, error)) return ORR_CHUNK_DAMAGED;
    if (get(header + HEADER_CHECKSUM, 4) != header_checksum(header, reader->offset))
        return only_zeros_follow(reader) ? ORR_CHUNK_CUT
                                         : damaged(error, "its header does not match its checksum");
    size_t size = get(header + STORED_SIZE, 4);
    if (size > MAX_PLAIN_BYTES) return damaged(error, "its sizes are out of bounds");
    if (size > left - HEADER_BYTES) return ORR_CHUNK_CUT;
    reader->next_offset += HEADER_BYTES + size;
    reader->stored.size = 0;
    if (!read_exactly(reader, orr_buffer_extend(&reader->stored, size), size, error))
        return ORR_CHUNK_DAMAGED;
    if (get(header + CHECKSUM, 8) != orr_hash_bytes(reader->stored.data, size, 0))
        return damaged(error, "its contents do not match their checksum");
    return decode(reader, header, chunk, error);
}

void orr_chunks_close(orr_chunk_reader *reader) {
    if (reader->file) fclose(reader->file);
    orr_buffer_free(&reader->stored);
    orr_buffer_free(&reader->plain);
}
