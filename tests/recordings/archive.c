// The recorder and its archive, on a tape that a test can stall, and the caps of a folder.

#include "server/net/health.h"
#include "server/net/metrics.h"
#include "server/record/folder.h"
#include "server/record/recorder.h"
#include "server/record/restore.h"
#include "server/replay/playback.h"
#include "tests/recordings/support.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <uv.h>

PROGRAM_SUITE(archive);

typedef struct studio {
    simulation sim;
    archive *folder;
    recorder *recording;
} studio;

static void open_studio(studio *self, record_options options) {
    orr_error error;
    options.folder = scratch_path("matches");
    cr_assert(simulation_load(&self->sim, &(simulation_def){yard_scene(), .recorded = true}, &error), "%s",
              error.message);
    self->folder = archive_open(&options, NULL, NULL, &error);
    self->recording = recorder_start(self->folder, &(recorded_match){"yard", 1, &self->sim});
}

static uint64_t tick_with(studio *self, orr_tick_entries entries) {
    simulation_advance(&self->sim, entries.commands, entries.count);
    entries.outcomes = self->sim.outcomes.items;
    recorder_tick(self->recording, self->sim.world, &entries);
    return orr_world_tick(self->sim.world);
}

static void close_studio(studio *self) {
    recorder_end(self->recording, self->sim.world, false);
    recorder_release(self->recording);
    cr_expect(archive_close(self->folder));
    simulation_close(&self->sim);
}

static const char *seats_at(const char *path, uint64_t tick) {
    restored_match match;
    orr_error error;
    cr_assert(restore_branch(&match, path, tick, &(restore_options){0}, &error), "%s", error.message);
    const char *text = "";
    for (const orr_seat *seat = match.seats.list.items;
         seat && seat < match.seats.list.items + match.seats.list.count; seat++)
        text = text_of("%s%s/%s/%d%s ", text, seat->player, seat->team ? seat->team : "-", (int)seat->seq,
                       seat->left ? "/left" : "");
    restored_match_free(&match);
    return text;
}

Test(archive, seats_and_their_last_seqs_are_as_they_were_at_any_tick) {
    studio self;
    open_studio(&self, (record_options){0});
    orr_command refused = {ORR_DO_REMOVE, {999}}, applied = {ORR_DO_REMOVE, {.name = "ball"}};
    tick_with(&self,
              (orr_tick_entries){.seats = (orr_seat[]){{"ann", "red"}, {"bo"}, {"cy"}}, .seat_count = 3});
    tick_with(&self, (orr_tick_entries){&applied, NULL, &(orr_origin){"ann", 4}, 1});
    tick_with(&self, (orr_tick_entries){&refused, NULL, &(orr_origin){"ann", 5}, 1});
    tick_with(&self, (orr_tick_entries){.audit = &(orr_audit_entry){{"bo", 9}, 2.5, BYTES("\x03")},
                                        .audit_count = 1});
    while (tick_with(&self, (orr_tick_entries){0}) < 305) continue;
    tick_with(&self, (orr_tick_entries){.seats = (orr_seat[]){{"ann", .freed = true}, {"bo", .left = true}},
                                        .seat_count = 2});
    tick_with(&self, (orr_tick_entries){0});
    close_studio(&self);
    const char *path = only_recording(), *cut = scratch_path("cut.orr");
    cr_expect_str_eq(seats_at(path, 0), "");
    cr_expect_str_eq(seats_at(path, 2), "ann/red/4 bo/-/0 cy/-/0 ");
    cr_expect_str_eq(seats_at(path, 3), "ann/red/5 bo/-/0 cy/-/0 ");
    cr_expect_str_eq(seats_at(path, 301), "ann/red/5 bo/-/9 cy/-/0 ");
    cr_expect_str_eq(seats_at(path, 306), "cy/-/0 bo/-/9/left ");
    program_result(ARGUMENTS("cut", path, cut, "--from", "3", "--to", "9", "--json"));
    cr_expect_str_eq(seats_at(cut, 4), "ann/red/5 bo/-/9 cy/-/0 ");
    expect_json(program_result(ARGUMENTS("info", cut, "--json")), "players", "['ann','bo','cy']");
    const orr_value **rows = output_lines(ARGUMENTS("export", path, "--what", "commands"));
    cr_assert_eq(count_lines(rows), 8);
    cr_expect_str_eq(as_json(rows[0]),
                     "{'tick':1,'seconds':0.1,'author':'ann','type':'joined','team':'red'}");
    expect_json(rows[4], "code", "'not_found'");
    cr_expect_str_eq(as_json(rows[5]),
                     "{'tick':4,'seconds':0.4,'author':'bo','seq':9,'type':'input','data':true,'seen':2.5}");
}

Test(archive, the_rules_state_of_every_tick_comes_back_and_costs_only_what_changed) {
    enum { TICKS = 320, STATE_BYTES = 2000 };
    uint8_t(*states)[STATE_BYTES] = orr_arena_alloc(test_arena(), (TICKS + 1) * STATE_BYTES);
    uint64_t seed = 3;
    for (int i = 0; i < STATE_BYTES; i++) states[0][i] = (uint8_t)seeded_bits(&seed);
    studio self;
    open_studio(&self, (record_options){0});
    for (int tick = 1; tick <= TICKS; tick++) {
        memcpy(states[tick], states[tick - 1], STATE_BYTES);
        if (tick % 4) states[tick][seeded_bits(&seed) % STATE_BYTES]++;
        tick_with(&self, (orr_tick_entries){.script_state = {states[tick], STATE_BYTES - tick % 4 / 3}});
    }
    close_studio(&self);
    playback source = {.rerun.keeps_sidelines = true};
    cr_assert(orr_outline_open(&source.outline, only_recording(), NULL));
    for (int tick = 1; tick <= TICKS; tick++) {
        cr_assert(playback_rerun(&source, 0, tick, NULL));
        cr_assert_eq(source.rerun.script.size, STATE_BYTES - tick % 4 / 3);
        cr_assert_arr_eq(source.rerun.script.data, states[tick], source.rerun.script.size);
    }
    playback_close(&source);
    cr_expect_lt(number_at(program_result(ARGUMENTS("info", only_recording(), "--json")), "bytes_of.ticks"),
                 50 * TICKS);
}

// While the test holds this, the tape's writes hang.
static uv_mutex_t disk;
static const orr_tape_type *real_type;

static bool append_in_time(orr_tape *tape, uint64_t offset, orr_bytes bytes, orr_error *error) {
    uv_mutex_lock(&disk);
    uv_mutex_unlock(&disk);
    return real_type->append(tape, offset, bytes, error);
}

static void resume_on_a_slow_tape(void *user, restored_match *match) {
    static orr_tape_type slow_type;
    studio *self = user;
    real_type = match->file.tape->type;
    slow_type = *real_type;
    slow_type.append = append_in_time;
    match->file.tape->type = &slow_type;
    self->sim = match->simulation;
    match->simulation = (simulation){0};
    self->recording =
        recorder_resume(self->folder, &(recorded_match){"yard", match->epoch, &self->sim}, match);
}

static void open_slow_studio(studio *self, double buffer_mib) {
    open_studio(self, (record_options){0});
    tick_with(self, (orr_tick_entries){0});
    close_studio(self);
    uv_mutex_init(&disk);
    self->folder =
        archive_open(&(record_options){scratch_path("matches"), .buffer_mib = buffer_mib}, NULL, NULL, NULL);
    restore_unfinished(scratch_path("matches"), &(restore_options){0}, resume_on_a_slow_tape, self);
    archive_flush(self->folder);
}

static bool reports(void (*write)(orr_buffer *out), const char *text) {
    orr_buffer out = {0};
    write(&out);
    return strstr((const char *)keep_bytes(&out).data, text) != NULL;
}

Test(archive, a_disk_that_hangs_holds_up_no_tick_and_leaves_a_gap_once_the_buffer_is_full) {
    studio self;
    open_slow_studio(&self, 0.1);
    uv_mutex_lock(&disk);
    uint64_t first = tick_with(&self, (orr_tick_entries){0}), tick = first;
    recorder_hurry(self.recording, WRITE_NOW);
    cr_expect_neq(recorder_fate(self.recording, first), TICK_WRITTEN);
    while (tick < 1000) tick = tick_with(&self, (orr_tick_entries){0});
    cr_expect_eq(recorder_fate(self.recording, first), TICK_LOST);
    while (!reports(health_write_warnings, "too slow")) usleep(10000);
    cr_expect(reports(metrics_write, "orrery_recording_faults_total{cause=\"buffer\"} 1"));

    uv_mutex_unlock(&disk);
    for (; recorder_fate(self.recording, tick) != TICK_WRITTEN; usleep(20000)) {
        tick = tick_with(&self, (orr_tick_entries){0});
        archive_flush(self.folder);
    }
    cr_expect_eq(recorder_fate(self.recording, 999), TICK_LOST);
    while (reports(health_write_warnings, "too slow")) usleep(10000);
    close_studio(&self);
    const orr_value *verdict = program_result(ARGUMENTS("verify", only_recording(), "--json"));
    expect_json(verdict, "segments", "3");
    cr_expect_gt(number_at(verdict, "unrecorded_ticks"), 500);

    // A gap is passed over, and is never shown as if it had been played.
    const orr_value **poses = output_lines(ARGUMENTS("export", only_recording(), "--track"));
    cr_expect_eq(count_lines(poses), tick + 2 - number_at(verdict, "unrecorded_ticks"));
    expect_refusal(ARGUMENTS("serve", only_recording(), "--from", "900", "--listen", "127.0.0.1:0"),
                   "lies in a gap");
    int client = join_with(start_replay(ARGUMENTS(only_recording())), ", 'paused': true", NULL);
    cr_expect_geq(number_at(ask_for(client, "'type': 'seek', 'tick': 900").reply, "tick"), 1000);
    ask_for(client, "'type': 'play', 'speed': -16");
    cr_expect_lt(number_at(await_type(client, "snapshot"), "tick"), 500);
    ask_for(client, "'type': 'play', 'speed': 16");
    while (number_at(await_type(client, "snapshot"), "tick") < 1000) continue;
}

Test(archive, acks_stop_waiting_for_a_disk_that_has_stalled_and_nothing_is_dropped) {
    studio self;
    open_slow_studio(&self, 0);
    uv_mutex_lock(&disk);
    uint64_t tick = tick_with(&self, (orr_tick_entries){0});
    while (!reports(health_write_warnings, "too slow")) usleep(50000);
    while (recorder_fate(self.recording, tick) == TICK_PENDING) usleep(50000);
    cr_expect_eq(recorder_fate(self.recording, tick), TICK_LOST);
    uv_mutex_unlock(&disk);
    close_studio(&self);
    expect_json(program_result(ARGUMENTS("verify", only_recording(), "--json")), "unrecorded_ticks", "0");
}

// Far more chunks than an outline keeps landmarks for.
Test(archive, any_tick_of_a_long_recording_is_found_from_a_bounded_outline) {
    enum { TICKS = 5000 };
    static uint64_t hashes[TICKS + 1];
    studio self;
    open_studio(&self, (record_options){0});
    for (int tick = 1; tick <= TICKS; tick++) {
        tick_with(&self, (orr_tick_entries){0});
        hashes[tick] = orr_world_hash(self.sim.world);
        archive_flush(self.folder);
    }
    close_studio(&self);
    playback source = {0};
    cr_assert(orr_outline_open(&source.outline, only_recording(), NULL));
    cr_expect(source.outline.landmarks[0].seen == TICKS && source.outline.landmarks[0].list.count <= 2048);
    for (uint64_t i = 0, seed = 1; i < 300; i++) {
        uint64_t tick = 1 + seeded_bits(&seed) % TICKS;
        frame *shown = playback_frame(&source, tick, tick, NULL);
        cr_assert(shown && shown->hash == hashes[tick]);
        cr_assert_float_eq(frame_find(shown, 4)->sample.position[0], (double)tick / 10, 0.003);
        frame_release(shown);
    }
    playback_close(&source);
}

static void put_aged(const char *from, const char *name, int days_old) {
    const char *path = scratch_bytes(text_of("matches/%s.orr", name), file_bytes(from));
    struct timespec then = {time(NULL) - days_old * 86400L};
    cr_assert_eq(utimensat(AT_FDCWD, path, (struct timespec[]){then, then}, 0), 0);
}

static const char *left_after(folder_caps caps) {
    folder_prune(scratch_path("matches"), &caps);
    folder_listing listing = {0};
    const char *names = "";
    cr_assert(folder_list(scratch_path("matches"), &listing, NULL));
    for (uint32_t i = 0; i < listing.files.count; i++)
        names = text_of("%s%.1s", names, listing.files.items[i].name);
    folder_listing_free(&listing);
    return names;
}

Test(archive, caps_delete_the_oldest_recordings_but_none_that_is_live_or_is_to_be_resumed) {
    const char *done = record_yard("done.orr", "");
    double size = (double)file_bytes(done).size;
    studio self;
    open_studio(&self, (record_options){0});
    archive_flush(self.folder);
    put_aged(only_recording(), "unfinished", 9);
    put_aged(scratch_file("notes", "mine"), "notes", 9);
    put_aged(done, "a", 1);
    put_aged(done, "b", 5);
    put_aged(done, "c", 3);
    put_aged(done, "d", 2);
    cr_expect_str_eq(left_after((folder_caps){0}), "abcdnuy");
    cr_expect_str_eq(left_after((folder_caps){.seconds = 4 * 86400, .spares_unfinished = true}), "acdnuy");
    cr_expect_str_eq(left_after((folder_caps){.bytes = 2.9 * size, .spares_unfinished = true}), "adnuy");
    cr_expect_str_eq(left_after((folder_caps){.bytes = 1}), "ny");
    close_studio(&self);
}

Test(archive, a_daemon_keeps_its_folder_within_the_cap) {
    mkdir(scratch_path("matches"), 0700);
    put_aged(record_yard("done.orr", ""), "old", 3);
    start_daemon(ARGUMENTS(yard_scene(), "--record", scratch_path("matches"), "--record-max-age", "2"));
    while (access(scratch_path("matches/old.orr"), F_OK) == 0) usleep(10000);
    expect_text(only_recording(), "yard-");
}
