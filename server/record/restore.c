// Bringing a match back from a recording.
#include "server/record/restore.h"

#include "base/error.h"
#include "formats/recording/rerun.h"
#include "formats/recording/scribe.h"
#include "formats/recording/summary.h"
#include "server/net/log.h"
#include "server/record/folder.h"
#include "server/record/pace.h"

#include <ctype.h>

// A recording may come from anyone, and a match's name goes into the names of files.
static const char *safe_name(const char *name, orr_arena *arena) {
    size_t length = strnlen(name, sizeof((simulation *)0)->name - 1);
    char *safe = orr_arena_alloc(arena, length + 1);
    for (size_t i = 0; i < length; i++)
        safe[i] = (char)(isalnum((unsigned char)name[i]) || name[i] == '-' ? name[i] : '_');
    return safe;
}

static bool load_files(restored_match *match, const orr_outline *outline, const orr_record *about,
                       const restore_options *options, orr_error *error) {
    orr_bundle files = {0};
    simulation_def def = {.files = &files,
                          .params = about->params,
                          .limits = options->limits,
                          .recorded = true,
                          .served = true};
    bool good = orr_outline_read_files(outline, &files, error) &&
                (simulation_load(&match->simulation, &def, error) || orr_blame_file(match->path, error));
    orr_bundle_free(&files);
    return good;
}

static bool go_to_tick(restored_match *match, orr_outline *outline, uint32_t segment, uint64_t tick,
                       const restore_options *options, orr_error *error) {
    simulation *sim = &match->simulation;
    orr_rerun rerun = {.outline = outline, .scene = sim->world, .world = sim->world, .keeps_sidelines = true};
    bool good =
        orr_world_set_host(sim->world, &options->host, error) &&
        (match->exact ? orr_rerun_seek : orr_rerun_restore)(&rerun, segment, tick, error) &&
        orr_world_set_host(sim->world, &(orr_host){0}, error) &&
        (rerun.script.size == 0 || orr_rules_restore(sim->rules, orr_buffer_bytes(&rerun.script), error) ||
         orr_blame_file(match->path, error));
    match->seats = rerun.seats;
    rerun.seats = (orr_seats){0};
    orr_rerun_free(&rerun);
    return good;
}

static bool restore(restored_match *match, orr_outline *outline, uint64_t tick,
                    const restore_options *options, orr_error *error) {
    if (tick == RESTORE_LAST_TICK && !orr_outline_is_sound(outline, error)) return false;
    if (tick == RESTORE_LAST_TICK) tick = orr_last_tick(outline);
    if (!orr_check_tick(outline, tick, error)) return false;
    // Of two segments that share this tick, the later starts with its saved state.
    uint32_t index = orr_segment_of(outline, tick);
    if (index + 1 < outline->segments.count && outline->segments.items[index + 1].about.tick == tick) index++;
    const orr_segment *segment = &outline->segments.items[index];
    const orr_record *about = &segment->about;
    match->name = safe_name(about->match, &match->arena);
    match->epoch = ORR_MIN(outline->last_epoch + 1, ORR_MAX_ID);
    match->exact = orr_can_simulate(segment);
    match->settings = (orr_bytes){orr_arena_copy(&match->arena, about->settings.data, about->settings.size),
                                  about->settings.size};
    if (!load_files(match, outline, about, options, error) ||
        !go_to_tick(match, outline, index, tick, options, error))
        return false;
    if (!match->exact)
        log_warning(
            "another simulation version made this recording, so the match goes on from its last exact "
            "poses, and not bit for bit",
            LOG_TEXT("path", match->path), LOG_TEXT("release", about->release),
            LOG_NUMBER("simulation_version", about->simulation_version),
            LOG_NUMBER("tick", orr_world_tick(match->simulation.world)), LOG_NUMBER("wanted_tick", tick));
    return true;
}

bool restore_branch(restored_match *match, const char *path, uint64_t tick, const restore_options *options,
                    orr_error *error) {
    *match = (restored_match){0};
    match->path = orr_arena_string(&match->arena, path);
    orr_outline outline;
    bool good = orr_outline_open(&outline, path, error) && restore(match, &outline, tick, options, error);
    orr_outline_close(&outline);
    return good;
}

static bool restore_last_tick(restored_match *match, orr_tape *tape, const restore_options *options,
                              orr_error *error) {
    match->path = orr_arena_string(&match->arena, tape->name);
    orr_outline outline;
    bool good = orr_outline_open_tape(&outline, tape, error) &&
                orr_find_players(&outline, &match->players, error) &&
                restore(match, &outline, RESTORE_LAST_TICK, options, error);
    match->paused = good && pace_is_paused(&outline);
    match->file.size = outline.size;
    orr_outline_close(&outline);
    return good;
}

bool restore_tape(restored_match *match, orr_tape *tape, const restore_options *options, orr_error *error) {
    *match = (restored_match){0};
    if (!restore_last_tick(match, tape, options, error)) return false;
    // The tape may be only the end of a recording, without the marks of those who joined early.
    for (uint32_t i = 0; i < ORR_MIN(match->seats.list.count, ORR_MAX_LISTED_PLAYERS); i++)
        orr_seats_change(&match->players, &(orr_seat){.player = match->seats.list.items[i].player});
    return true;
}

// The file changes only once the match is known to be whole.
static bool restore_to_resume(restored_match *match, const char *path, const restore_options *options,
                              orr_error *error) {
    *match = (restored_match){.file.tape = orr_tape_open_file(path, ORR_TAPE_CONTINUE, error)};
    orr_tape *tape = match->file.tape;
    if (!tape) return orr_blame_file(path, error);
    return restore_last_tick(match, tape, options, error) &&
           (tape->type->trim(tape, match->file.size, error) || orr_blame_file(path, error));
}

// The crash came between a match's last tick and its end mark.
static bool mark_finished(restored_match *match, orr_error *error) {
    const orr_world *world = match->simulation.world;
    orr_scribe scribe = {match->file};
    match->file = (orr_chunk_writer){0};
    orr_scribe_add(&scribe, ORR_END_CHUNK,
                   &(orr_record){orr_world_tick(world), orr_world_hash(world), .finished = true,
                                 .players = orr_player_names(&match->players, &match->arena)});
    bool good = orr_scribe_flush(&scribe, error);
    orr_scribe_free(&scribe);
    return good;
}

typedef struct candidate {
    const char *path, *match, *started;
    double modified_s;
    bool outdone; // by a newer one of the same match
} candidate;

typedef ORR_ARRAY(candidate) candidate_list;

static int compare_ages(const void *first, const void *second) {
    const candidate *a = first, *b = second;
    int order = strcmp(a->started, b->started);
    return order ? order : ORR_COMPARE(a->modified_s, b->modified_s);
}

static void leave_alone(const orr_error *error) {
    log_error("cannot resume a recording, which is left as it is", LOG_TEXT("error", error->message));
}

// Oldest first.
static void find_candidates(folder_listing *listing, candidate_list *found) {
    for (uint32_t i = 0; i < listing->files.count; i++) {
        const folder_file *file = &listing->files.items[i];
        orr_summary summary = {0};
        orr_error error;
        if (!orr_summarise(&summary, file->path, &error))
            leave_alone(&error);
        else if (!summary.finished && !summary.about.offline)
            *ORR_APPEND(found) =
                (candidate){file->path, safe_name(summary.about.match, &listing->arena),
                            orr_arena_string(&listing->arena, summary.about.started), file->modified_s};
        orr_summary_free(&summary);
    }
    ORR_SORT(found, compare_ages);
    orr_seats names = {0};
    for (uint32_t i = found->count; i-- > 0;) {
        found->items[i].outdone = orr_seats_find(&names, found->items[i].match) != NULL;
        orr_seats_change(&names, &(orr_seat){.player = found->items[i].match});
    }
    orr_seats_free(&names);
}

void restore_unfinished(const char *folder, const restore_options *options,
                        void (*take)(void *user, restored_match *match), void *user) {
    folder_listing listing = {0};
    candidate_list found = {0};
    orr_error error;
    if (!folder_list(folder, &listing, &error)) leave_alone(&error);
    find_candidates(&listing, &found);
    for (const candidate *each = found.items; each && each < found.items + found.count; each++) {
        if (each->outdone) {
            log_info("not resumed, since a newer match has its name", LOG_TEXT("path", each->path));
            continue;
        }
        restored_match match;
        bool good = restore_to_resume(&match, each->path, options, &error);
        if (good && match.exact && orr_world_ended(match.simulation.world, NULL))
            good = mark_finished(&match, &error);
        else if (good)
            take(user, &match);
        if (!good) leave_alone(&error);
        restored_match_free(&match);
    }
    ORR_RELEASE_ARRAY(&found);
    folder_listing_free(&listing);
}

void restored_match_free(restored_match *match) {
    simulation_close(&match->simulation);
    orr_seats_free(&match->seats);
    orr_seats_free(&match->players);
    orr_chunks_finish(&match->file);
    orr_arena_free(&match->arena);
}
