// `serve --resume` after a crash, and `serve FILE.orr --from`.
#include "tests/recordings/support.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

TestSuite(crash, .fini = remove_scratch_folder);

static test_daemon resume_in_lockstep(void) {
    return start_daemon(
        ARGUMENTS(yard_scene(), "--record", scratch_path("matches"), "--resume", "--lockstep"));
}

static const char *log_so_far(void) {
    return (const char *)file_bytes(scratch_path("stderr")).data;
}

Test(crash, a_match_comes_back_bit_for_bit_and_goes_on_as_if_nothing_had_happened) {
    const char *kick = "'do': 'impulse', 'body': 'crate', 'impulse': [900, 4000, 0]";
    const orr_value *truth =
        program_result(ARGUMENTS("run", yard_scene(), "--ticks", "340", "--json", "--commands",
                                 scratch_file("kick.jsonl", text_of("{'tick': 321, %s}", kick))));
    test_daemon daemon = resume_in_lockstep();
    int admin = join_with(daemon, ", 'role': 'admin'", NULL);
    ask_for(admin, "'type': 'step', 'ticks': 320");
    ask_for(admin, text_of("'type': 'step', 'ticks': 3, 'commands': [{%s}]", kick));
    signal_daemon(daemon, SIGKILL);
    FILE *file = fopen(only_recording(), "a");
    cr_assert(file && fputs("TICK, and no more of it", file) >= 0 && fclose(file) == 0);

    const orr_value *welcome = NULL;
    daemon = resume_in_lockstep();
    admin = join_with(daemon, ", 'role': 'admin'", &welcome);
    expect_json(welcome, "tick", "323");
    expect_json(welcome, "epoch", "2");
    expect_json(ask_for(admin, "'type': 'step', 'ticks': 17").snapshot, "hash", json_at(truth, "hash"));
    cr_expect_eq(signal_daemon(daemon, SIGTERM), 0);
    const orr_value *verdict = program_result(ARGUMENTS("verify", only_recording(), "--json"));
    expect_json(verdict, "segments", "2");
    expect_json(verdict, "unrecorded_ticks", "0");
    expect_json(verdict, "truncated", "false");
}

Test(crash, every_unfinished_match_comes_back_and_no_other) {
    test_daemon daemon = resume_in_lockstep();
    int admin = join_with(daemon, ", 'role': 'admin'", NULL);
    const char *const names[] = {"kept", "over", "spoilt"};
    for (size_t i = 0; i < ORR_COUNT_OF(names); i++) {
        ask_for(admin,
                text_of("'type': 'create', 'scene': 'guards', 'match': '%s', 'lockstep': true, 'seed': 5",
                        names[i]));
        ask_for(admin, text_of("'type': 'step', 'match': '%s', 'ticks': 12", names[i]));
    }
    ask_for(admin, "'type': 'end', 'match': 'over'");
    ask_for(admin, "'type': 'reset', 'match': 'kept', 'seed': 6");
    const char *hash =
        json_at(ask_for(admin, "'type': 'step', 'match': 'kept', 'ticks': 4").snapshot, "hash");
    signal_daemon(daemon, SIGKILL);
    const char *spoilt = recording_of("spoilt");
    rename(flipped(spoilt, offset_of_chunk(spoilt, ORR_STATE_CHUNK, 0) + 50), spoilt);
    size_t spoilt_bytes = file_bytes(spoilt).size;
    rename(record_yard("offline.orr", ""), scratch_path("matches/offline.orr"));

    admin = join_with(resume_in_lockstep(), ", 'role': 'admin', 'lobby': true", NULL);
    cr_expect_eq(value_at(ask_for(admin, "'type': 'list'").reply, "matches")->count, 2);
    expect_json(ask_for(admin, "'type': 'step', 'match': 'kept', 'ticks': 0").snapshot, "hash", hash);
    expect_text(log_so_far(), "is damaged");
    cr_expect_eq(file_bytes(spoilt).size, spoilt_bytes);
}

Test(crash, a_second_daemon_cannot_take_a_recording_that_is_being_written) {
    test_daemon first = resume_in_lockstep();
    int admin = join_with(first, ", 'role': 'admin'", NULL);
    ask_for(admin, "'type': 'step', 'ticks': 5");
    const char *path = only_recording();
    resume_in_lockstep();
    expect_text(log_so_far(), "another process is writing it");
    ask_for(admin, "'type': 'step', 'ticks': 5");
    signal_daemon(first, SIGTERM);
    expect_json(program_result(ARGUMENTS("verify", path, "--json")), "segments", "1");
}

Test(crash, a_branch_goes_live_from_any_tick_and_leaves_its_source_alone) {
    const char *path = record_yard("yard.orr", "");
    const orr_value **trace = trace_of(path);
    size_t size = file_bytes(path).size;
    test_daemon daemon =
        start_daemon(ARGUMENTS(path, "--from", "333", "--lockstep", "--record", scratch_path("matches")));
    int admin = join_with(daemon, ", 'role': 'admin'", NULL);
    expect_json(ask_for(admin, "'type': 'step', 'ticks': 20").snapshot, "hash", json_at(trace[353], "hash"));
    ask_for(admin, "'type': 'step', 'ticks': 5, 'commands': [{'do': 'remove', 'body': 'ball'}]");
    signal_daemon(daemon, SIGTERM);
    program_result(ARGUMENTS("verify", only_recording(), "--json"));
    const orr_value *parting =
        from_json(run_program(ARGUMENTS("diff", path, only_recording(), "--json")).out);
    expect_json(parting, "compared", "[333,354]");
    expect_json(parting, "field", "'exists'");
    cr_expect_eq(file_bytes(path).size, size);
    expect_refusal(ARGUMENTS("serve", path, "--from", "651", "--listen", "127.0.0.1:0"), "no tick 651");
}

Test(crash, the_name_in_a_strangers_recording_cannot_leave_the_folder) {
    const char *path =
        edited(record_yard("yard.orr", ""), (edit){ORR_SEGMENT_CHUNK, -1, "{'match': '../out'}"});
    signal_daemon(start_daemon(ARGUMENTS(path, "--from", "3", "--record", scratch_path("matches"))), SIGTERM);
    expect_text(only_recording(), "matches/___out-");
}

enum { MOST_COMMANDS = 1 << 16 };

// A player who numbers its commands, each of which asks for a speed that gives its number away.
typedef struct sender {
    unsigned sent;
    double acked_at[MOST_COMMANDS]; // the tick, or 0; or -1 if a resend was told that it had been applied
} sender;

static void send_numbered(int client, unsigned seq) {
    send_message(client, text_of("{'type': 'command', 'seq': %u, 'do': 'steer', 'body': 'guard', 'steer': "
                                 "[{'do': 'seek', 'target': [%u, 1, 0]}]}",
                                 seq, seq));
}

static void take_ack(sender *self, const orr_value *message) {
    if (strcmp(value_at(message, "type")->text, "ack") != 0 || value_at(message, "durable")) return;
    self->acked_at[(unsigned)number_at(message, "seq")] =
        value_at(message, "duplicate") ? -1 : number_at(message, "tick");
}

// Takes the seat again, sends what was never answered and then more, and kills the daemon in the midst of
// that.
static void play_until_killed(sender *self, const char *scene, uint64_t *seed, int signal) {
    test_daemon daemon =
        start_daemon(ARGUMENTS(scene, "--record", scratch_path("matches"), "--resume", "--threads", "1"));
    const orr_value *welcome = NULL;
    int client = join_with(daemon, ", 'role': 'player', 'player': 'ann', 'rate': 0.01", &welcome);
    expect_json(welcome, "bodies", "[2]");
    for (unsigned seq = 1; seq <= self->sent; seq++) {
        if (self->acked_at[seq] == 0)
            send_numbered(client, seq);
        else
            cr_assert_leq(seq, number_at(welcome, "seq"), "an acknowledged command was lost");
    }
    for (uint64_t left = 1 + seeded_bits(seed) % 40; left > 0; left--) {
        send_numbered(client, ++self->sent);
        usleep(seeded_bits(seed) % 3000);
    }
    while (signal == SIGTERM && self->acked_at[self->sent] == 0) take_ack(self, await_type(client, "ack"));
    signal_daemon(daemon, signal);
    for (const orr_value *message; (message = next_message(client));) take_ack(self, message);
    close(client);
}

// ORRERY_TEST_KILLS says how many.
Test(crash, kills_at_random_moments_lose_and_double_no_acknowledged_command) {
    const char *scene = scratch_file(
        "walk.json",
        "{'tick_rate': 240, 'bodies': [{'plane': [0, 1, 0, 0]}, {'name': 'guard', 'sphere': 0.5, 'owner': "
        "'ann',"
        "'position': [0, 0.5, 0], 'agent': {'max_speed': 2}}, {'box': [1, 1, 1], 'position': [3, 2, 0]}]}");
    sender *player = orr_arena_alloc(test_arena(), sizeof *player);
    uint64_t seed = 7;
    long kills = getenv("ORRERY_TEST_KILLS") ? strtol(getenv("ORRERY_TEST_KILLS"), NULL, 10) : 8;
    for (long i = 0; i <= kills; i++) play_until_killed(player, scene, &seed, i < kills ? SIGKILL : SIGTERM);

    const orr_value *verdict = program_result(ARGUMENTS("verify", only_recording(), "--json"));
    expect_json(verdict, "unrecorded_ticks", "0");
    unsigned seq = 0;
    for (const orr_value **row = output_lines(ARGUMENTS("export", only_recording(), "--what", "commands"));
         *row; row++) {
        if (!value_at(*row, "seq") || !value_at(*row, "command")) continue;
        cr_assert_eq(number_at(*row, "seq"), ++seq);
        cr_assert_eq(number_at(*row, "command.steer.0.target.0"), seq);
        if (player->acked_at[seq] > 0) cr_assert_eq(number_at(*row, "tick"), player->acked_at[seq]);
    }
    cr_expect_eq(seq, player->sent);
    cr_log_info("%ld kills, %u commands", kills, seq);
}
