// `orrery serve --record`.
#define _GNU_SOURCE
#include "proto/codec.h"
#include "tests/recordings/support.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

PROGRAM_SUITE(live_recording);

static const char KICK[] =
    "{'type': 'command', 'seq': 7, 'do': 'impulse', 'body': 'red ball', 'impulse': [0, 90, 0]}";

static const orr_value *verdict(void) {
    return program_result(ARGUMENTS("verify", only_recording(), "--json"));
}

// The origin and the command that the first chunk of this type starts with.
static const char *first_command_in(uint32_t type) {
    orr_chunk_reader reader;
    orr_chunk chunk = {0};
    cr_assert(orr_chunks_open(&reader, only_recording(), NULL));
    while (chunk.type != type) cr_assert_eq(orr_chunks_next(&reader, &chunk, NULL), ORR_CHUNK_READ);
    orr_reading reading = {.arena = test_arena()};
    const orr_value *commands = value_at(orr_msgpack_read(&chunk.records, &reading), "commands");
    orr_bytes pairs = {commands->data, commands->count};
    const char *origin = as_json(orr_msgpack_read(&pairs, &reading));
    const char *both = text_of("%s%s", origin, as_json(orr_msgpack_read(&pairs, &reading)));
    orr_chunks_close(&reader);
    return both;
}

Test(live_recording, a_killed_daemon_leaves_every_acknowledged_command) {
    test_daemon daemon = start_daemon(ARGUMENTS("--record", scratch_path("matches")));
    int admin = join_daemon(daemon, "admin");
    double acknowledged = 0;
    for (int i = 0; i < 10; i++) {
        send_message(admin, KICK);
        acknowledged = number_at(next_of_type(admin, "ack"), "tick");
    }
    signal_daemon(daemon, SIGKILL);
    cr_expect_geq(number_at(verdict(), "ticks"), acknowledged);
    expect_json(verdict(), "truncated", "true");
}

Test(live_recording, a_clean_stop_marks_the_end_and_keeps_who_sent_what) {
    test_daemon daemon = start_daemon(ARGUMENTS("--record", scratch_path("matches"), "--lockstep"));
    int admin = join_daemon(daemon, "admin");
    send_message(admin, KICK);
    send_message(admin, "{'type': 'command', 'seq': 8, 'do': 'remove', 'body': 9999}");
    send_message(admin, "{'type': 'step', 'seq': 9, 'ticks': 1000000}");
    next_of_type(admin, "ack");
    next_of_type(admin, "error");
    cr_expect_eq(signal_daemon(daemon, SIGTERM), 0);
    expect_json(next_of_type(admin, "error"), "message", "'the daemon is stopping'");
    expect_json(verdict(), "truncated", "false");
    cr_expect_str_eq(first_command_in(ORR_TICK_CHUNK),
                     "{'author':'client-1','seq':7}{'do':'impulse','body':'red ball','impulse':[0,90,0]}");
    cr_expect_str_eq(first_command_in(ORR_AUDIT_CHUNK),
                     "{'author':'client-1','seq':8}{'do':'remove','body':9999}");
}

Test(live_recording, a_match_resumes_paused_or_running_as_it_was_left) {
    const char *const *flags = ARGUMENTS("--record", scratch_path("matches"), "--resume");
    const struct {
        const char *request, *paused;
        int signal;
    } lives[] = {{"pause", "true", SIGKILL},
                 {"stats", "true", SIGTERM},
                 {"stats", "true", SIGKILL},
                 {"resume", "false", SIGKILL},
                 {"pause", "true", SIGTERM}};
    test_daemon daemon = start_daemon(flags);
    int admin = join_with(daemon, ", 'role': 'admin'", NULL);
    for (size_t i = 0; i < ORR_COUNT_OF(lives); i++) {
        ask_for(admin, text_of("'type': '%s'", lives[i].request));
        signal_daemon(daemon, lives[i].signal);
        const orr_value *welcome = NULL;
        admin = join_with(daemon = start_daemon(flags), ", 'role': 'admin'", &welcome);
        expect_json(welcome, "paused", lives[i].paused);
    }
    cr_expect_eq(signal_daemon(daemon, SIGTERM), 0);
    expect_json(verdict(), "truncated", "false");
}

static bool kick_is_durable(int admin) {
    send_message(admin, KICK);
    return !value_at(next_of_type(admin, "ack"), "durable");
}

// It must be served, with status 200.
static const char *page_of(test_daemon daemon, const char *path) {
    int client = dial_daemon(daemon);
    const char *request = text_of("GET %s HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n", path);
    send_raw(client, request, strlen(request));
    orr_buffer page = {0};
    char piece[4096];
    for (ssize_t count; (count = read(client, piece, sizeof piece)) > 0;)
        orr_buffer_append(&page, piece, (size_t)count);
    close(client);
    const char *text = (const char *)keep_bytes(&page).data;
    expect_text(text, "HTTP/1.1 200");
    return text;
}

Test(live_recording, a_full_disk_leaves_a_gap_and_then_a_new_segment) {
    test_daemon daemon = start_daemon(ARGUMENTS("--record", scratch_path("matches")));
    int admin = join_daemon(daemon, "admin");
    cr_expect(kick_is_durable(admin));
    struct rlimit quota = {file_bytes(only_recording()).size + 20, RLIM_INFINITY};
    cr_assert_eq(prlimit(daemon.process, RLIMIT_FSIZE, &quota, NULL), 0);
    cr_expect_not(kick_is_durable(admin));
    cr_expect_not(kick_is_durable(admin));
    while (!strstr(page_of(daemon, "/healthz"), "the disk is full")) usleep(10000);
    const char *faults =
        strstr(page_of(daemon, "/metrics"), "orrery_recording_faults_total{cause=\"write\"}");
    cr_expect(faults && strtol(strchr(faults, ' '), NULL, 10) > 0);
    cr_assert_eq(prlimit(daemon.process, RLIMIT_FSIZE, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY}, NULL),
                 0);
    while (!kick_is_durable(admin)) usleep(100000);
    while (strstr(page_of(daemon, "/healthz"), "the disk is full")) usleep(10000);
    cr_expect_eq(signal_daemon(daemon, SIGINT), 0);
    expect_text((const char *)file_bytes(scratch_path("stderr")).data, "with a gap in its recording");
    const orr_value *found = verdict();
    expect_json(found, "segments", "2");
    expect_json(found, "truncated", "false");
    cr_expect_gt(number_at(found, "unrecorded_ticks"), 0);
}
