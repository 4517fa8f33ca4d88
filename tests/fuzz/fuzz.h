// The fuzz targets, one for each parser. driver/ gives them to libFuzzer, and seeds.c to the tests.
#pragma once

#include "base/memory.h"
#include "formats/scene.h"
#include "schema/writer.h"

#include <stdio.h>

// What an input is made of, which says how to change one and keep it readable.
typedef enum fuzz_form { FORM_BYTES, FORM_JSON_LINES, FORM_MSGPACK, FORM_PACKED } fuzz_form;

typedef void seed_sink(orr_bytes seed);

typedef struct fuzz_target {
    const char *name;
    // Whether the product accepted it. It aborts if the product misbehaves.
    bool (*take)(orr_bytes input);
    // Gives inputs that the product accepts.
    void (*sow)(seed_sink *plant);
    fuzz_form form;
    const char *const *words; // that its seeds lack, or NULL
} fuzz_target;

extern const fuzz_target scene_target, commands_target, rig_target, obj_target, map_target, recording_target,
    state_target, frames_target, http_target, token_target, packed_target, rules_target;
// Ends with NULL.
extern const fuzz_target *const fuzz_targets[];

// checks.c

#define REQUIRE(condition) ((condition) ? (void)0 : fail_check(__FILE__, __LINE__, #condition, ""))
// For a call that leaves its reason in an orr_error.
#define REQUIRE_OK(call, error) ((call) ? (void)0 : fail_check(__FILE__, __LINE__, #call, (error).message))
_Noreturn void fail_check(const char *file, int line, const char *check, const char *reason);
// Where a failed check is reported, or NULL for stderr.
extern FILE *fuzz_log;

// Its message must be UTF-8 with no control characters.
void require_showable(const orr_error *error);
// A refusal must have a status, and such a message. Gives false.
bool refused(const orr_error *error);
bool same_bytes(orr_bytes a, orr_bytes b);
// Steps a world. It must stay finite, and a saved and restored copy must go the same way.
void exercise(orr_world *world);

// inputs.c

#define YARD "tests/fuzz/yard/"

orr_bytes text_bytes(const char *text);
// A file of the project. Its bytes last for ever, and have a terminator.
orr_bytes project_file(const char *path);
// Hands in those of the files that the yard names which the bundle lacks.
void add_yard_files(orr_bundle *bundle);
// A copy of the yard, after so many ticks of its commands. It lasts until the next call.
orr_world *yard_at(uint64_t tick);
// The next value of a run of them, or NULL.
const orr_value *next_value(fuzz_form form, orr_bytes *in, orr_arena *arena);
// A saved state's records, with its signature before them and its checksum after.
void seal_state(orr_bytes records, orr_buffer *out);
// False if these are no saved state.
bool unseal_state(orr_bytes state, orr_bytes *records);

// The path of one of two files in memory, which now has these bytes.
const char *memory_file(int which, orr_bytes bytes);
// Runs one of the program's subcommands in this process, and gives its exit status.
#define RUN_TOOL(...) run_tool((const char *[]){__VA_ARGS__, NULL})
int run_tool(const char **arguments);
