// What the fuzz targets make their inputs from, and how they hand them to the product.
#define _GNU_SOURCE
#include "tests/fuzz/fuzz.h"

#include "base/hash.h"
#include "formats/json.h"
#include "formats/script.h"
#include "orrery/state.h"
#include "proto/codec.h"
#include "schema/packed.h"
#include "server/command_line.h"

#include <sys/mman.h>
#include <unistd.h>

orr_bytes text_bytes(const char *text) {
    return (orr_bytes){(const uint8_t *)text, strlen(text)};
}

orr_bytes project_file(const char *path) {
    static orr_bundle read_so_far;
    if (!read_so_far.files.count) orr_bundle_add(&read_so_far, "", (orr_bytes){0});
    if (!orr_bundle_find(&read_so_far, path)) {
        orr_source file = {.name = path};
        orr_error error;
        REQUIRE_OK(orr_read_file(path, &file.bytes, &error), error);
        *orr_buffer_extend(&file.bytes, 1) = 0;
        orr_bundle_add(&read_so_far, path, orr_buffer_bytes(&file.bytes));
        orr_buffer_free(&file.bytes);
    }
    const orr_buffer *kept = &orr_bundle_find(&read_so_far, path)->bytes;
    return (orr_bytes){kept->data, kept->size - 1};
}

void add_yard_files(orr_bundle *bundle) {
    static const char *const paths[] = {YARD "yard.map", YARD "ramp.obj", YARD "ramp.mtl", YARD "arm.txt",
                                        YARD "bent.txt"};
    for (size_t i = 0; i < ORR_COUNT_OF(paths); i++) {
        const char *name = paths[i] + strlen(YARD);
        if (!orr_bundle_find(bundle, name)) orr_bundle_add(bundle, name, project_file(paths[i]));
    }
    // An image that is handed in is not decoded, so its header will do.
    static const uint8_t dot[] = "\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1\0\0\0\1\x08\0\0\0\0....\0\0\0\0IDAT";
    orr_bundle_add(bundle, "dot.png", (orr_bytes){dot, sizeof dot});
}

static orr_world *play_yard(uint64_t ticks) {
    orr_error error;
    orr_script script;
    orr_world *world = orr_scene_open(YARD "yard.json", &error);
    REQUIRE_OK(world && orr_script_open(&script, YARD "commands.jsonl", &error), error);
    for (uint64_t tick = 1; tick <= ticks; tick++) {
        orr_script_advance(&script, tick);
        orr_world_step(world, script.commands.items, script.commands.count, NULL);
    }
    orr_script_free(&script);
    return world;
}

orr_world *yard_at(uint64_t tick) {
    static orr_world *played[8], *copy;
    REQUIRE(tick < ORR_COUNT_OF(played));
    if (!played[tick]) played[tick] = play_yard(tick);
    if (!copy) copy = orr_world_create();
    orr_world_copy(copy, played[tick]);
    return copy;
}

static const orr_value *next_json_line(orr_bytes *in, orr_arena *arena) {
    const uint8_t *end = memchr(in->data, '\n', in->size);
    size_t size = end ? (size_t)(end - in->data) + 1 : in->size;
    orr_source line = {.name = ""};
    orr_buffer_append(&line.bytes, in->data, size);
    const orr_value *value = orr_json_prepare(&line, NULL)
                                 ? orr_json_read(&line, 0, line.bytes.size, NULL, &(orr_reading){arena})
                                 : NULL;
    if (value) *in = (orr_bytes){in->data + size, in->size - size};
    orr_buffer_free(&line.bytes);
    return value;
}

const orr_value *next_value(fuzz_form form, orr_bytes *in, orr_arena *arena) {
    if (form == FORM_BYTES || in->size == 0) return NULL;
    if (form == FORM_JSON_LINES) return next_json_line(in, arena);
    return form == FORM_PACKED ? orr_unpack(in, arena, NULL) : orr_msgpack_read(in, &(orr_reading){arena});
}

static const char STATE_SIGNATURE[8] = "ORRSTATE";

void seal_state(orr_bytes records, orr_buffer *out) {
    size_t start = out->size;
    orr_buffer_append(out, STATE_SIGNATURE, sizeof STATE_SIGNATURE);
    orr_buffer_append(out, records.data, records.size);
    uint64_t checksum = orr_hash_bytes(out->data + start, out->size - start, 0);
    orr_buffer_append(out, &checksum, sizeof checksum);
}

bool unseal_state(orr_bytes state, orr_bytes *records) {
    size_t seal_size = sizeof STATE_SIGNATURE + sizeof(uint64_t);
    if (state.size < seal_size || memcmp(state.data, STATE_SIGNATURE, sizeof STATE_SIGNATURE) != 0)
        return false;
    *records = (orr_bytes){state.data + sizeof STATE_SIGNATURE, state.size - seal_size};
    return true;
}

const char *memory_file(int which, orr_bytes bytes) {
    static struct {
        int handle;
        char path[32];
    } files[2];
    if (!*files[which].path) {
        files[which].handle = memfd_create("input", MFD_CLOEXEC);
        snprintf(files[which].path, sizeof files[which].path, "/proc/self/fd/%d", files[which].handle);
    }
    REQUIRE(ftruncate(files[which].handle, 0) == 0);
    REQUIRE(!bytes.size || pwrite(files[which].handle, bytes.data, bytes.size, 0) == (ssize_t)bytes.size);
    return files[which].path;
}

extern const subcommand cut_subcommand, diff_subcommand, export_subcommand, info_subcommand, path_subcommand,
    run_subcommand, verify_subcommand;

int run_tool(const char **arguments) {
    static const subcommand *const tools[] = {
        &cut_subcommand,  &diff_subcommand, &export_subcommand, &info_subcommand,
        &path_subcommand, &run_subcommand,  &verify_subcommand, NULL};
    return (int)run_command_line(tools, (char **)arguments);
}
