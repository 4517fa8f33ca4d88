// Simulating a recording again.
#include "formats/recording/rerun.h"

#include "base/error.h"
#include "orrery/state.h"

#include <inttypes.h>

orr_world *orr_load_recorded_scene(const orr_outline *outline, const orr_scene_options *options,
                                   orr_scene *scene, orr_error *error) {
    orr_bundle bundle = {0};
    bool read = orr_outline_read_files(outline, &bundle, error);
    orr_world *world = read ? orr_scene_load_with(&bundle, options, scene, error) : NULL;
    if (read && !world) orr_blame_file(outline->reader.tape->name, error);
    orr_bundle_free(&bundle);
    return world;
}

static bool diverge(orr_rerun *rerun, uint64_t tick, orr_error *error) {
    rerun->placed = false;
    rerun->diverged = true;
    orr_fail(error, ORR_CONFLICT, "the simulation diverges from it at tick %" PRIu64, tick);
    return orr_blame_file(rerun->outline->reader.tape->name, error);
}

static bool check_hash(orr_rerun *rerun, const orr_record *record, orr_error *error) {
    const orr_segment *segment = &rerun->outline->segments.items[rerun->segment];
    bool same = orr_world_tick(rerun->world) == record->tick &&
                (orr_world_hash(rerun->world) == record->hash || !orr_can_simulate(segment));
    return same || diverge(rerun, record->tick, error);
}

static bool take_state(orr_rerun *rerun, uint64_t offset, orr_error *error) {
    orr_cursor cursor = {0};
    orr_cursor_start(&cursor, rerun->outline, rerun->segment, ORR_STATE_CHUNK, offset);
    const orr_record *state = orr_cursor_next(&cursor);
    if (!state && cursor.error.status == ORR_OK) orr_fail(&cursor.error, ORR_INVALID, "it holds no state");
    bool good = state &&
                (orr_world_restore(rerun->world, state->data, &cursor.error) || orr_cursor_blame(&cursor)) &&
                check_hash(rerun, state, error);
    if (good && rerun->keeps_sidelines) {
        for (uint32_t i = 0; i < state->seats.count; i++)
            orr_seats_change(&rerun->seats, &state->seats.items[i]);
        orr_buffer_append(&rerun->script, state->script.data, state->script.size);
    }
    return orr_cursor_finish(&cursor, error) && good;
}

bool orr_rerun_restore(orr_rerun *rerun, uint32_t segment, uint64_t tick, orr_error *error) {
    orr_outline *outline = rerun->outline;
    uint64_t offset = orr_outline_find(outline, segment, ORR_STATE_CHUNK, tick);
    // A saved state only names its meshes, so the world must have had the scene's.
    if (!offset || !rerun->ticks.outline) orr_world_copy(rerun->world, rerun->scene);
    orr_cursor_finish(&rerun->ticks, NULL);
    orr_cursor_finish(&rerun->audit, NULL);
    orr_seats_free(&rerun->seats);
    rerun->script.size = 0;
    rerun->segment = segment;
    rerun->diverged = false;
    rerun->placed = offset ? take_state(rerun, offset, error)
                           : check_hash(rerun, &outline->segments.items[segment].about, error);
    if (!rerun->placed) return false;
    orr_cursor_start_after(&rerun->ticks, outline, segment, orr_world_tick(rerun->world));
    orr_cursor_start(&rerun->audit, outline, segment, ORR_AUDIT_CHUNK, offset);
    return true;
}

static bool read_commands(orr_rerun *rerun, orr_bytes pairs, orr_error *error) {
    orr_arena_reset(&rerun->arena);
    return orr_read_sent_commands(pairs, &rerun->commands, &rerun->seats,
                                  &(orr_reading){&rerun->arena, error});
}

// A refused command and an input use up a `seq` too.
static bool hear_audit(orr_rerun *rerun, uint64_t tick, orr_error *error) {
    orr_cursor *cursor = &rerun->audit;
    for (const orr_record *entry; (entry = orr_cursor_next_up_to(cursor, tick));) {
        orr_seats_hear(&rerun->seats, (orr_origin){entry->author, entry->seq});
        if (!read_commands(rerun, entry->commands, &cursor->error)) orr_cursor_blame(cursor);
    }
    return orr_cursor_is_sound(cursor, error);
}

static bool take_sidelines(orr_rerun *rerun, const orr_record *record, orr_error *error) {
    for (uint32_t i = 0; i < record->seats.count; i++)
        orr_seats_change(&rerun->seats, &record->seats.items[i]);
    return orr_patch_script(&rerun->script, record->script, &rerun->spare, error);
}

bool orr_rerun_step(orr_rerun *rerun, orr_error *error) {
    orr_cursor *ticks = &rerun->ticks;
    rerun->placed = false;
    const orr_record *record = orr_cursor_take_tick(ticks, orr_world_tick(rerun->world) + 1);
    if (!record) return orr_cursor_is_sound(ticks, error);
    if ((rerun->keeps_sidelines && !take_sidelines(rerun, record, &ticks->error)) ||
        !read_commands(rerun, record->commands, &ticks->error)) {
        orr_cursor_blame(ticks);
        return orr_cursor_is_sound(ticks, error);
    }
    ORR_RESIZE(&rerun->outcomes, rerun->commands.count);
    orr_world_step(rerun->world, rerun->commands.items, rerun->commands.count, rerun->outcomes.items);
    for (uint32_t i = 0; i < rerun->outcomes.count; i++)
        if (rerun->outcomes.items[i].error.status != ORR_OK) return diverge(rerun, record->tick, error);
    rerun->placed = check_hash(rerun, record, error) &&
                    (!rerun->keeps_sidelines || hear_audit(rerun, record->tick, error));
    return rerun->placed;
}

static bool is_on_the_way(const orr_rerun *rerun, uint32_t segment, uint64_t tick) {
    enum { NEAR_TICKS = 16 };
    uint64_t now = orr_world_tick(rerun->world);
    if (!rerun->placed || rerun->segment != segment || now > tick) return false;
    return tick - now <= NEAR_TICKS || orr_outline_find(rerun->outline, segment, ORR_STATE_CHUNK, now) ==
                                           orr_outline_find(rerun->outline, segment, ORR_STATE_CHUNK, tick);
}

bool orr_rerun_aim(orr_rerun *rerun, uint32_t segment, uint64_t tick, orr_error *error) {
    return is_on_the_way(rerun, segment, tick) || orr_rerun_restore(rerun, segment, tick, error);
}

void orr_rerun_go_back(orr_rerun *rerun, const orr_world *copy) {
    orr_world_copy(rerun->world, copy);
    orr_cursor_start_after(&rerun->ticks, rerun->outline, rerun->segment, orr_world_tick(copy));
}

bool orr_rerun_seek(orr_rerun *rerun, uint32_t segment, uint64_t tick, orr_error *error) {
    if (!orr_rerun_aim(rerun, segment, tick, error)) return false;
    while (orr_world_tick(rerun->world) < tick)
        if (!orr_rerun_step(rerun, error)) return false;
    return true;
}

void orr_rerun_free(orr_rerun *rerun) {
    orr_cursor_finish(&rerun->ticks, NULL);
    orr_cursor_finish(&rerun->audit, NULL);
    orr_seats_free(&rerun->seats);
    orr_buffer_free(&rerun->script);
    orr_buffer_free(&rerun->spare);
    orr_arena_free(&rerun->arena);
    ORR_RELEASE_ARRAY(&rerun->commands);
    ORR_RELEASE_ARRAY(&rerun->outcomes);
}
