// Recordings, and `orrery verify`.
#include "base/hash.h"
#include "formats/recording/verify.h"
#include "proto/codec.h"
#include "tests/recordings/support.h"

#include <unistd.h>
#include <zstd.h>

PROGRAM_SUITE(recording);

static const char *recorded_hash;

// 70 ticks at one a second, so that it has two saved states. Its inputs are deleted.
static const char *record_match(void) {
    const char *const inputs[] = {
        scratch_file(
            "scene.json",
            "{'tick_rate': 1, 'gravity': [0, -0.01, 0], 'bodies': [{'mesh': 'floor.obj', 'scale': 90},"
            "{'name': 'ball', 'sphere': 1, 'position': [0, 2, 0], 'model': 'look.obj'}]}"),
        scratch_file("commands.jsonl",
                     "{'tick': 5, 'do': 'impulse', 'body': 'ball', 'impulse': [900, 0, 0]}\n"
                     "{'tick': 40, 'do': 'spawn', 'def': {'mesh': 'floor.obj', 'props': {'a': [1]}}}"),
        scratch_file("floor.obj", "v -1 0 -1\nv -1 0 1\nv 1 0 1\nv 1 0 -1\nf 1 2 3 4\n"),
        scratch_file("look.obj", "v 0 0 0\nv 0 0 1\nv 1 0 0\nf 1 2 3\n"),
    };
    const char *path = scratch_path("match.orr");
    recorded_hash = json_at(program_result(ARGUMENTS("run", inputs[0], "--ticks", "70", "--commands",
                                                     inputs[1], "--record", path, "--json")),
                            "hash");
    for (size_t i = 0; i < ORR_COUNT_OF(inputs); i++) unlink(inputs[i]);
    return path;
}

Test(recording, it_verifies_without_its_inputs) {
    const orr_value *verdict =
        program_result(ARGUMENTS("verify", record_match(), "--simd", "scalar", "--json"));
    expect_json(verdict, "ticks", "70");
    expect_json(verdict, "hash", recorded_hash);
    expect_json(verdict, "diverged_at", "null");
    expect_json(verdict, "truncated", "false");
}

static uint64_t little_endian(const uint8_t *bytes, int size) {
    uint64_t value = 0;
    while (size-- > 0) value = value << 8U | bytes[size];
    return value;
}

static orr_bytes primer_in_the_manual(void) {
    const char *hex = strstr((const char *)file_bytes("docs/recordings.md").data, "```primer\n");
    cr_assert(hex);
    orr_buffer primer = {0};
    for (hex = strchr(hex, '\n'); *(hex += *hex == '\n') != '`'; hex += 2)
        *orr_buffer_extend(&primer, 1) = (uint8_t)strtol(text_of("%.2s", hex), NULL, 16);
    return keep_bytes(&primer);
}

// Files in this format exist for ever, so this reads one by the manual alone.
Test(recording, its_bytes_are_as_the_manual_specifies) {
    orr_bytes file = file_bytes(record_match());
    cr_assert_arr_eq(file.data, "\x89ORR\r\n\x1a\n", 8);
    const char *outline = "";
    orr_bytes primer = primer_in_the_manual();
    ZSTD_DCtx *zstd = ZSTD_createDCtx();
    for (size_t at = 8, stored = 0; at < file.size; at += 36 + stored) {
        const uint8_t *header = file.data + at;
        stored = little_endian(header + 8, 4);
        cr_assert_eq(little_endian(header + 24, 8), XXH3_64bits(header + 36, stored));
        cr_assert_eq(little_endian(header + 32, 4), (uint32_t)XXH3_64bits_withSeed(header, 32, at));
        orr_bytes plain = {header + 36, little_endian(header + 12, 4)};
        uint64_t coding = little_endian(header + 4, 4);
        if (coding > 0) {
            uint8_t *room = orr_arena_alloc(test_arena(), plain.size);
            cr_assert_eq(ZSTD_decompress_usingDict(zstd, room, plain.size, plain.data, stored, primer.data,
                                                   coding == 2 ? primer.size : 0),
                         plain.size);
            plain.data = room;
        }
        const orr_value *record = orr_msgpack_read(&plain, &(orr_reading){.arena = test_arena()});
        if (value_at(record, "tick")) cr_assert_eq(number_at(record, "tick"), little_endian(header + 16, 8));
        const char *type = text_of("\n%.4s", header);
        if (strstr(outline, type)) continue;
        outline = text_of("%s%s", outline, type);
        for (const orr_value *field = record->first; field; field = field->next)
            outline = text_of("%s %s", outline, field->key);
    }
    ZSTD_freeDCtx(zstd);
    cr_expect_str_eq(outline,
                     "\nSEGM format release simulation_version started match epoch tick_rate tick hash"
                     " scene saved offline\nFILE name data\nSTAT tick hash data\nTICK tick hash"
                     "\nTKEY tick data\nTRAK tick data\nMARK tick event count\nENDM tick hash finished");
}

Test(recording, unknown_chunks_and_fields_are_skipped) {
    const char *path = edited(record_match(), (edit){ORR_TICK_CHUNK, -1, "{'weather': [{'rain': 1}]}"});
    expect_json(program_result(ARGUMENTS("verify", path, "--json")), "hash", recorded_hash);
}

Test(recording, the_first_tick_that_differs_is_named) {
    const char *path = record_match();
    const edit edits[] = {{ORR_TICK_CHUNK, 33, "{'hash': '0123456789abcdef'}"},
                          {ORR_TICK_CHUNK, 5, "{'commands': ''}"}};
    for (size_t i = 0; i < ORR_COUNT_OF(edits); i++) {
        program_run run = run_program(ARGUMENTS("verify", edited(path, edits[i]), "--json"));
        cr_assert_eq(run.status, 1, "%s", run.err);
        cr_expect_eq(number_at(from_json(run.out), "diverged_at"), edits[i].tick);
    }
}

Test(recording, another_simulation_version_is_left_to_its_release) {
    const char *path = record_match();
    const char *const patches[] = {"{'simulation_version': 999, 'release': '7.7.7'}",
                                   "{'format': 2, 'release': '7.7.7'}"};
    for (size_t i = 0; i < ORR_COUNT_OF(patches); i++) {
        program_run run = run_program(
            ARGUMENTS("verify", edited(path, (edit){ORR_SEGMENT_CHUNK, -1, patches[i]}), "--json"));
        cr_assert_eq(run.status, 3, "%s", run.err);
        expect_text(run.err, "release 7.7.7 can");
        expect_json(from_json(run.out), "truncated", "false");
    }
}

Test(recording, good_checksums_do_not_make_its_contents_trusted) {
    const char *path = record_match();
    const edit edits[] = {
        {ORR_STATE_CHUNK, 30, "{'data': 'not a saved world'}"},
        {ORR_TICK_CHUNK, 5, "{'commands': 'x'}"},
        {ORR_TICK_CHUNK, 12, NULL},
        {ORR_TICK_CHUNK, 70, NULL},
        {ORR_FILE_CHUNK, -1, NULL},
        {ORR_SEGMENT_CHUNK, -1, NULL},
        {ORR_FILE_CHUNK, -1, "{'data': '{'}"},
        {ORR_END_CHUNK, -1, "{'hash': 7}"},
        {ORR_SEGMENT_CHUNK, 0, "{'hash': '0123456789abcdef'}"},
        {ORR_TICK_CHUNK, 5, "{'script': 'not a patch'}"},
        {ORR_KEY_CHUNK, 0, "{'data': 'not a frame'}"},
        {ORR_KEY_CHUNK, 3, "{'events': 'not events'}"},
        {ORR_KEY_CHUNK, 5, NULL},
    };
    for (size_t i = 0; i < ORR_COUNT_OF(edits); i++) {
        program_run run = run_program(ARGUMENTS("verify", edited(path, edits[i])));
        cr_expect(run.status == 2 && strstr(run.err, "is damaged"), "edit %zu: %s%s", i, run.out, run.err);
    }
}

Test(recording, its_scene_cannot_read_the_files_of_whoever_verifies_it) {
    const char *mesh = scratch_file("private.obj", "v 0 0 0\nv 0 0 1\nv 1 0 0\nf 1 2 3\n"),
               *path = scratch_path("demo.orr");
    program_result(ARGUMENTS("run", "demo", "--ticks", "1", "--record", path, "--json"));
    const char *patch = text_of("{'data': '{\\'bodies\\': [{\\'mesh\\': \\'%s\\'}]}'}", mesh);
    expect_refusal(ARGUMENTS("verify", edited(path, (edit){ORR_FILE_CHUNK, -1, patch})), "is missing");
}

Test(recording, no_changed_byte_and_no_cut_goes_unnoticed) {
    orr_bytes whole = file_bytes(record_match());
    uint8_t *bytes = orr_arena_copy(test_arena(), whole.data, whole.size);
    uint64_t ticks_before = 0;
    for (size_t at = 0; at < whole.size; at += at < 50 || whole.size - at < 20 ? 1 : 83) {
        orr_verdict verdict;
        orr_error error;
        bytes[at] ^= 1U << at % 8;
        cr_assert_not(orr_verify(scratch_bytes("changed.orr", (orr_bytes){bytes, whole.size}),
                                 &(orr_verify_options){0}, &verdict, &error),
                      "byte %zu", at);
        bytes[at] = whole.data[at];
        if (at < 8) continue; // too short to be told from any other file
        cr_assert(orr_verify(scratch_bytes("cut.orr", (orr_bytes){bytes, at}), &(orr_verify_options){0},
                             &verdict, &error),
                  "%s", error.message);
        cr_assert(verdict.truncated && !verdict.diverged && verdict.tick >= ticks_before, "byte %zu", at);
        ticks_before = verdict.tick;
    }
    cr_expect_eq(ticks_before, 70);
}

Test(recording, zeros_left_by_a_power_cut_are_a_truncation) {
    const char *path = edited(record_match(), (edit){ORR_END_CHUNK, -1, NULL});
    cr_assert_eq(truncate(path, (off_t)file_bytes(path).size + 5000), 0);
    expect_json(program_result(ARGUMENTS("verify", path, "--json")), "truncated", "true");
}

Test(recording, a_scene_and_a_recording_are_told_apart) {
    expect_refusal(ARGUMENTS("verify", "examples/scenes/demo.json"), "not a recording");
    expect_refusal(ARGUMENTS("check", record_match()), "this is a recording");
}

Test(recording, zeros_from_a_sector_inside_a_chunk_are_a_truncation_too) {
    const char *path = record_quick_yard("yard.orr");
    orr_bytes whole = file_bytes(path);
    size_t torn = offset_of_chunk(path, ORR_TICK_CHUNK, 2);
    cr_assert_gt(little_endian(whole.data + torn + 8, 4), 600);
    cr_assert(truncate(path, (off_t)(torn + 600) / 512 * 512) == 0 && truncate(path, (off_t)whole.size) == 0);
    const char *ticks = text_of("%d", (int)little_endian(whole.data + torn + 16, 8) - 1);
    const orr_value *verdict = program_result(ARGUMENTS("verify", path, "--json"));
    expect_json(verdict, "truncated", "true");
    expect_json(verdict, "ticks", ticks);
    expect_json(program_result(ARGUMENTS("info", path, "--json")), "ticks", ticks);
}
