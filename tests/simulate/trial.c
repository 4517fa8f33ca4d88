// One seed's trial. The plain world is only stepped and audited. Each of its twins differs from it in one
// way, and all of them are queried.
#include "trial.h"

#include "audit.h"
#include "author.h"
#include "formats/json.h"
#include "formats/snapshot.h"
#include "schema/packed.h"
#include "schema/schema.h"

#include <inttypes.h>
#include <limits.h>

enum { MOST_COMMANDS = 8 };
enum { PLAIN, SCALAR, SPLIT, RESTORED, ROLLED_BACK, TIDIED, SPARED, WORLD_COUNT };

static const char *const world_names[WORLD_COUNT] = {
    [SCALAR] = "scalar",     [SPLIT] = "split among workers",
    [RESTORED] = "restored", [ROLLED_BACK] = "rolled back",
    [TIDIED] = "tidied",     [SPARED] = "spared the refused commands",
};

typedef struct trial {
    author author;
    dice rng; // for all but the input, so that another check does not change what a seed plays
    census *seen;
    orr_world *worlds[WORLD_COUNT], *spare;
    FILE *script;
    orr_arena arena; // of this tick
    size_t count;
    const orr_value *maps[MOST_COMMANDS];
    orr_command commands[MOST_COMMANDS];
    orr_outcome outcomes[MOST_COMMANDS];
} trial;

static const orr_value *read_json(trial *self, orr_source *source) {
    orr_error error;
    orr_reading reading = {&self->arena, &error};
    const orr_value *value = orr_json_prepare(source, &error)
                                 ? orr_json_read(source, 0, source->bytes.size, NULL, &reading)
                                 : NULL;
    insist(value, NULL, "%s, in %s", error.message, orr_source_text(source));
    orr_buffer_free(&source->bytes);
    return value;
}

static void count_and_scramble(void *seen, orr_task task, void *context, uint32_t count, uint32_t grain) {
    ((census *)seen)->features[SAW_SPLIT_TASKS]++;
    scrambling_host(ORR_SIMD_BEST).parallel_for(NULL, task, context, count, grain);
}

static void open_worlds(trial *self, const char *path) {
    orr_error error;
    for (int i = 0; i < WORLD_COUNT; i++) {
        self->worlds[i] = orr_scene_open(path, &error);
        insist(self->worlds[i], NULL, "%s", error.message);
    }
    self->spare = orr_world_create();
    orr_host split = scrambling_host(ORR_SIMD_COUNT);
    split.parallel_for = count_and_scramble, split.parallel_user = self->seen;
    do split.simd = roll(&self->rng, ORR_SIMD_COUNT);
    while (split.simd <= ORR_SIMD_SCALAR || !orr_simd_available(split.simd));
    orr_source scene = {path};
    insist(orr_world_set_host(self->worlds[SCALAR], &(orr_host){ORR_SIMD_SCALAR}, &error) &&
               orr_world_set_host(self->worlds[SPLIT], &split, &error) &&
               orr_read_file(path, &scene.bytes, &error),
           NULL, "%s", error.message);
    census_add_words(self->seen, read_json(self, &scene));
}

static void add_command(trial *self, const char *pattern) {
    compose(&self->author, pattern);
    const orr_value *map = self->maps[self->count] = read_json(self, &(orr_source){"", self->author.text});
    self->author.text = (orr_buffer){0};
    orr_command *command = &self->commands[self->count++];
    orr_error error;
    insist(orr_read_command(map, command, NULL, &(orr_reading){&self->arena, &error}), NULL, "%s",
           error.message);
    bool permitted = orr_world_permits(self->worlds[SPARED], &(orr_audience){"ann"}, command, NULL);
    self->seen->features[permitted ? SAW_PERMITTED : SAW_FORBIDDEN]++;
    // No file can hold this, but a program that embeds the engine can pass it.
    if (command->type == ORR_DO_SPAWN && !roll(&self->author.rng, 30)) command->def.velocity[1] = NAN;
}

// Commands come in bursts, between which things can settle and sleep.
static void draw_commands(trial *self, uint32_t tick, uint32_t last_tick) {
    dice *rng = &self->author.rng;
    orr_arena_reset(&self->arena);
    self->count = 0;
    bool busy = tick % 160 < 50 || tick == last_tick;
    if (tick == last_tick && roll(rng, 2)) add_command(self, "$ending");
    if (!roll(rng, busy ? 2 : 40))
        for (uint32_t count = 1 + roll(rng, MOST_COMMANDS - 2); count; count--) add_command(self, "$command");
}

static void write_down(trial *self, const orr_value *map) {
    orr_buffer line = {0};
    orr_write_value(&(orr_writer){.encoding = &orr_json, .out = &line}, map);
    fprintf(self->script, "{\"tick\":%" PRIu64 ",%.*s\n", orr_world_tick(self->worlds[PLAIN]),
            (int)line.size - 1, line.data + 1);
    fflush(self->script);
    orr_buffer_free(&line);
    census_add_words(self->seen, map);
}

static void step_worlds(trial *self) {
    orr_world_step(self->worlds[PLAIN], self->commands, self->count, self->outcomes);
    orr_command applied[MOST_COMMANDS];
    size_t count = 0;
    for (size_t i = 0; i < self->count; i++) {
        orr_status status = self->outcomes[i].error.status;
        self->seen->features[status == ORR_OK          ? SAW_COMMANDS
                             : status == ORR_NOT_FOUND ? SAW_NOT_FOUND
                             : status == ORR_CONFLICT  ? SAW_CONFLICTS
                             : status == ORR_ENDED     ? SAW_TOO_LATE
                                                       : SAW_INVALID]++;
        if (status != ORR_OK) continue;
        applied[count++] = self->commands[i];
        self->seen->commands[self->commands[i].type]++;
        write_down(self, self->maps[i]);
    }
    orr_world_step(self->worlds[SPARED], applied, count, NULL);
    for (int twin = SCALAR; twin < SPARED; twin++) {
        orr_outcome outcomes[MOST_COMMANDS];
        orr_world_step(self->worlds[twin], self->commands, self->count, outcomes);
        for (size_t i = 0; i < self->count; i++)
            insist(outcomes[i].id == self->outcomes[i].id &&
                       strcmp(outcomes[i].error.message, self->outcomes[i].error.message) == 0,
                   self->worlds[twin], "when %s, a command gets \"%s\" for \"%s\"", world_names[twin],
                   outcomes[i].error.message, self->outcomes[i].error.message);
    }
}

static orr_buffer describe(const orr_world *world, const orr_encoding *encoding, bool with_bodies) {
    orr_buffer out = {0};
    orr_writer writer = {.encoding = encoding, .out = &out};
    orr_open_map(&writer);
    orr_open_list(orr_key(&writer, "events"));
    orr_write_events(world, &writer);
    orr_close(&writer);
    if (with_bodies) orr_write_snapshot_entries(world, &writer);
    orr_close(&writer);
    return out;
}

// Shows where the two snapshots part, once their hashes are blanked.
static void report_difference(const trial *self, int twin) {
    char *texts[2];
    for (int i = 0; i < 2; i++) {
        orr_buffer text = describe(self->worlds[i ? twin : PLAIN], &orr_json, true);
        orr_buffer_append(&text, "", 1);
        texts[i] = (char *)text.data;
        memset(strstr(texts[i], "\"hash\":\"") + strlen("\"hash\":\""), '.', 16);
    }
    size_t at = 0;
    while (texts[0][at] && texts[0][at] == texts[1][at]) at++;
    insist(texts[0][at], self->worlds[twin], "when %s, only the hash differs", world_names[twin]);
    at -= ORR_MIN(at, 300);
    breach(self->worlds[twin], "when %s, the world has\n  %.400s\nfor\n  %.400s", world_names[twin],
           texts[1] + at, texts[0] + at);
}

static void compare_worlds(trial *self) {
    bool with_bodies = !roll(&self->rng, 16);
    orr_buffer plain = describe(self->worlds[PLAIN], &orr_packed, with_bodies);
    for (int twin = SCALAR; twin < WORLD_COUNT; twin++) {
        orr_buffer other = describe(self->worlds[twin], &orr_packed, with_bodies);
        if (orr_world_hash(self->worlds[twin]) != orr_world_hash(self->worlds[PLAIN]) ||
            other.size != plain.size || memcmp(other.data, plain.data, plain.size) != 0)
            report_difference(self, twin);
        orr_buffer_free(&other);
    }
    orr_buffer_free(&plain);
}

static void compare_queries(trial *self) {
    double reach = self->author.side / 2, middle = self->author.corner + reach;
    uint64_t answers[WORLD_COUNT];
    for (int twin = SCALAR; twin < WORLD_COUNT; twin++) {
        answers[twin] =
            audit_queries(self->worlds[twin], self->rng, (v3){middle, 1, middle}, reach, self->seen);
        insist(answers[twin] == answers[SCALAR], self->worlds[twin],
               "when %s, queries get other answers than when scalar", world_names[twin]);
    }
}

// Into a new world, or over itself.
static void restore(trial *self) {
    orr_world **world = &self->worlds[RESTORED];
    orr_buffer saved = {0};
    orr_error error;
    bool whole = roll(&self->rng, 2);
    orr_world_save(*world, whole ? ORR_SAVE_ALL : ORR_SAVE_WITHOUT_MESHES, &saved);
    if (whole) orr_world_destroy(*world), *world = orr_world_create();
    insist(orr_world_restore(*world, orr_buffer_bytes(&saved), &error), self->worlds[PLAIN],
           "its own saved state is refused: %s", error.message);
    orr_buffer_free(&saved);
    self->seen->features[SAW_RESTORES]++;
}

// The world goes astray with the last tick's commands, and is copied back.
static void roll_back(trial *self, int twin) {
    orr_world *world = self->worlds[twin];
    orr_world_copy(self->spare, world);
    orr_world_step(world, self->commands, self->count, NULL);
    run(world, (int)roll(&self->rng, 3));
    if (roll(&self->rng, 2))
        orr_world_copy(world, self->spare);
    else
        self->worlds[twin] = self->spare, self->spare = world;
    self->seen->features[SAW_ROLLBACKS]++;
}

trial_result run_trial(uint64_t seed, const char *folder, census *seen) {
    trial self = {.rng = {~seed}, .seen = seen};
    uint32_t ticks = write_scene(&self.author, seed, folder);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/commands.jsonl", folder);
    require((self.script = fopen(path, "w")) != NULL, path);
    snprintf(path, sizeof path, "%s/scene.json", folder);
    open_worlds(&self, path);
    const orr_world *plain = self.author.world = self.worlds[PLAIN];
    audit books = audit_open(plain, seen);
    for (uint32_t tick = 1; tick <= ticks; tick++, seen->features[SAW_TICKS]++) {
        if (!roll(&self.rng, 12)) restore(&self);
        if (!roll(&self.rng, 12)) roll_back(&self, ROLLED_BACK);
        if (!roll(&self.rng, 4)) orr_world_tidy(self.worlds[TIDIED]);
        if (!roll(&self.rng, 24)) roll_back(&self, TIDIED);
        if (!roll(&self.rng, 20)) compare_queries(&self);
        draw_commands(&self, tick, ticks);
        step_worlds(&self);
        audit_tick(&books, plain);
        compare_worlds(&self);
    }
    trial_result result = {orr_world_tick(plain), orr_world_hash(plain)};
    audit_close(&books);
    for (int i = 0; i < WORLD_COUNT; i++) orr_world_destroy(self.worlds[i]);
    orr_world_destroy(self.spare);
    orr_arena_free(&self.arena);
    require(fclose(self.script) == 0, "cannot write the commands");
    return result;
}
