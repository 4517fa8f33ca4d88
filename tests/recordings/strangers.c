// Recordings from strangers: whatever their chunks hold under good checksums, reading one does no harm.
#include "formats/recording/summary.h"
#include "proto/codec.h"
#include "server/record/restore.h"
#include "server/replay/marks.h"
#include "server/replay/playback.h"
#include "tests/recordings/support.h"

#include <stdlib.h>
#include <unistd.h>

PROGRAM_SUITE(strangers);

// One chunk is changed in a few bytes or in its tick, or is dropped or doubled.
static const char *tampered(const char *path, uint64_t victim, uint64_t *seed) {
    const char *copy = scratch_path("tampered.orr");
    unlink(copy);
    orr_chunk_reader reader;
    orr_chunk_writer writer;
    cr_assert(orr_chunks_open(&reader, path, NULL) && orr_chunks_create(&writer, copy, NULL));
    for (orr_chunk chunk; orr_chunks_next(&reader, &chunk, NULL) == ORR_CHUNK_READ; victim--) {
        uint64_t way = victim == 0 ? seeded_bits(seed) % 8 : UINT64_MAX;
        uint8_t *bytes = orr_arena_copy(test_arena(), chunk.records.data, chunk.records.size);
        for (uint64_t i = 0; way < 5 && i <= way / 2; i++)
            bytes[seeded_bits(seed) % chunk.records.size] = (uint8_t)seeded_bits(seed);
        chunk.records.data = bytes;
        if (way == 5) chunk.tick = seeded_bits(seed) >> seeded_bits(seed) % 64;
        for (int copies = way == 6 ? 0 : 1 + (way == 7); copies > 0; copies--)
            orr_chunks_add(&writer, &chunk, NULL);
    }
    cr_assert(orr_chunks_flush(&writer, NULL));
    orr_chunks_finish(&writer);
    orr_chunks_close(&reader);
    return copy;
}

// False if anything was refused.
static bool play_through(const char *path, bool exact) {
    playback source = {.wants_exact = exact};
    orr_error error;
    orr_buffer out = {0};
    orr_writer writer = {.encoding = &orr_msgpack, .out = &out};
    bool opened = orr_outline_open(&source.outline, path, &error);
    bool good = opened && marks_write(&source.outline, 0, ORR_MAX_ID, 2, &writer, &error);
    for (uint64_t wanted = 0, after = 0; opened && wanted < 120; wanted += 23) {
        uint64_t tick = orr_nearest_tick(&source.outline, 90 + wanted);
        frame *shown = playback_frame(&source, tick, after, &error);
        good = good && shown;
        after = tick;
        if (!shown) continue;
        orr_open_map(&writer);
        frame_write_entries(shown, &writer);
        orr_close(&writer);
        frame_release(shown);
    }
    playback_close(&source);
    orr_buffer_free(&out);
    return good;
}

Test(strangers, a_tampered_recording_is_refused_or_restores_the_true_match) {
    enum { ROUNDS = 400, CHUNKS = 9 };
    const char *whole = record_quick_yard("yard.orr"), *path = scratch_path("part.orr");
    program_result(ARGUMENTS("cut", whole, path, "--from", "90", "--to", "200", "--json"));
    const char *truth = value_at(trace_of(whole)[160], "hash")->text;
    unsigned refused = 0, restored = 0;
    for (uint64_t round = 0, seed = 11; round < ROUNDS; round++) {
        const char *copy = tampered(path, round % CHUNKS, &seed);
        orr_error error;
        orr_summary summary = {0};
        restored_match match;
        refused +=
            !orr_summarise(&summary, copy, &error) + !play_through(copy, false) + !play_through(copy, true);
        if (restore_branch(&match, copy, 160, &(restore_options){0}, &error) && match.exact) {
            cr_assert_eq(orr_world_hash(match.simulation.world), strtoull(truth, NULL, 16));
            restored++;
        }
        restored_match_free(&match);
        orr_summary_free(&summary);
    }
    cr_expect(refused > ROUNDS / 4 && restored > ROUNDS / 8, "%u refused, %u restored", refused, restored);
}
