// The client against the real daemon.
#include "tests/client/mock.h"

#include "proto/c/session.h"

#include <math.h>
#include <signal.h>
#include <sys/socket.h>

PROGRAM_SUITE(client_daemon);

static orr_client *join(test_daemon daemon, orr_client_options options) {
    options.address = text_of("127.0.0.1:%d", daemon.port);
    orr_client *client = orr_client_open(&options, NULL);
    cr_assert(orr_client_join(client, PATIENCE_S), "%s", orr_client_state_of(client)->problem);
    return client;
}

static const orr_value *next_snapshot(orr_client *client) {
    for (;;) {
        const orr_value *message = orr_client_next(client, PATIENCE_S);
        cr_assert(message, "%s", orr_client_state_of(client)->problem);
        if (orr_is_type(message, "snapshot")) return message;
    }
}

Test(client_daemon, it_sees_what_a_plain_client_sees_within_the_stated_precision) {
    test_daemon daemon = start_daemon(ARGUMENTS("demo", "--lockstep"));
    orr_client *client = join(daemon, (orr_client_options){0});
    int admin = join_daemon(daemon, "admin");
    for (unsigned tick = 7; tick < 100; tick += 7) {
        const orr_value *exact = value_at(step_match(admin, 7), "bodies");
        while (orr_client_state_of(client)->tick < tick) next_snapshot(client);
        orr_client_view world = orr_client_sample(client);
        cr_assert_eq(world.body_count, exact->count);
        for (const orr_value *body = exact->first; body; body = body->next) {
            const orr_posed *seen = orr_view_find(world, (orr_id)number_at(body, "id"));
            double squared = 0, agreement = 0;
            for (int i = 0; i < 3; i++)
                squared += pow(seen->position[i] - number_at(body, text_of("position.%d", i)), 2);
            for (int i = 0; i < 4; i++)
                agreement += seen->rotation[i] * number_at(body, text_of("rotation.%d", i));
            cr_assert_leq(sqrt(squared), 0.002);
            cr_assert_geq(fabs(agreement), cos(0.125 * M_PI / 180) - 2e-7);
        }
    }
    orr_client_close(client);
    signal_daemon(daemon, SIGINT);
}

Test(client_daemon, a_live_body_is_shown_between_snapshots_where_it_was_at_that_tick) {
    const char *scene = scratch_file(
        "drift.json", "{'bodies': [{'sphere': 1, 'motion': 'kinematic', 'velocity': [6, 0, 0]}]}");
    test_daemon daemon = start_daemon(ARGUMENTS(scene));
    orr_client *client = join(daemon, (orr_client_options){0});
    next_snapshot(client);
    for (int between = 0; between < 20 || !orr_client_state_of(client)->round_trip_s;) {
        orr_client_next(client, 0.005);
        orr_client_view world = orr_client_sample(client);
        cr_assert_float_eq(world.items[0].position[0], world.tick / 10, 0.003);
        between += world.tick != floor(world.tick);
    }
    orr_client_close(client);
    signal_daemon(daemon, SIGINT);
}

Test(client_daemon, a_command_cut_off_from_its_answer_is_applied_once) {
    const char *scene =
        scratch_file("seat.json", "{'bodies': [{'sphere': 1, 'owner': 'ann', 'agent': {'max_speed': 6}}]}");
    test_daemon daemon = start_daemon(ARGUMENTS(scene, "--lockstep"));
    orr_client *client = join(daemon, (orr_client_options){.role = "player"});
    orr_writer *request = orr_client_request(client, "step");
    orr_write_number(orr_key(request, "ticks"), 30);
    uint64_t seq = orr_client_send(client);
    shutdown((int)client->channel.socket.handle, SHUT_WR);
    // Nothing that the daemon answered on the old connection is read.
    for (char unread[4096]; recv((int)client->channel.socket.handle, unread, sizeof unread, 0) != 0;)
        orr_socket_wait(&client->channel.socket, false, 1);

    const orr_value *answer = orr_client_answer(client, seq, PATIENCE_S);
    cr_assert(orr_is_type(answer, "ack"), "%s", as_json(answer));
    cr_expect_eq(orr_client_state_of(client)->joins, 2);
    cr_expect_str_eq(orr_client_state_of(client)->player, "ann");
    expect_json(step_match(join_daemon(daemon, "admin"), 0), "tick", "30");
    orr_client_close(client);
    signal_daemon(daemon, SIGINT);
}

Test(client_daemon, the_example_builds_from_an_installed_copy_and_runs) {
    test_daemon daemon = start_daemon(ARGUMENTS("demo"));
    const char *program = getenv("ORRERY");
    cr_assert(program);
    setenv("ORRERY", text_of("%.*s/watch", (int)(strrchr(program, '/') - program), program), true);
    program_run watched = run_program(ARGUMENTS(text_of("127.0.0.1:%d", daemon.port)));
    cr_expect_eq(watched.status, 0, "%s", watched.err);
    expect_text(watched.out, " is at ");
    signal_daemon(daemon, SIGINT);
}
