// The client against a server that drops it, refuses it and talks nonsense.
#include "tests/client/mock.h"

#include "proto/codec.h"

#include <math.h>
#include <poll.h>
#include <unistd.h>

static mock_server server;
static orr_client *client;
static const orr_client_state *state;

static void close_client(void) {
    orr_client_close(client);
    client = NULL;
}

TestSuite(client_connection, .fini = close_client, .timeout = 120);

static const orr_value *connect_with(orr_client_options options) {
    close_client();
    server = mock_listen();
    options.address = server.address;
    client = orr_client_open(&options, NULL);
    state = orr_client_state_of(client);
    return mock_accept(&server, client);
}

static void welcome(const char *more) {
    send_message(
        server.peer,
        text_of("{'type': 'welcome', 'match': 'm', 'epoch': 1, 'tick': 0, 'tick_rate': 60%s}", more));
    cr_assert(orr_client_join(client, PATIENCE_S), "%s", state->problem);
}

static uint64_t ask(const char *type, double mark) {
    orr_write_number(orr_key(orr_client_request(client, type), "mark"), mark);
    return orr_client_send(client);
}

static void wait_until_stopped(void) {
    while (orr_client_next(client, PATIENCE_S)) continue;
    cr_assert_eq(state->phase, ORR_CLIENT_STOPPED);
}

Test(client_connection, addresses_are_checked_when_it_opens) {
    const char *bad[] = {"host:",    "host:0", "host:65536", "host:http",
                         "::1:7700", "[::1",   "[::1]7700",  "http://host:7700"};
    for (size_t i = 0; i < ORR_COUNT_OF(bad); i++) {
        orr_error error = {0};
        cr_expect_null(orr_client_open(&(orr_client_options){bad[i]}, &error), "%s", bad[i]);
        expect_text(error.message, "expected HOST:PORT");
    }
    const char *good[] = {"host", "host:65535", ":1", "[::1]", "[::1]:7700"};
    for (size_t i = 0; i < ORR_COUNT_OF(good); i++) {
        cr_expect(client = orr_client_open(&(orr_client_options){good[i]}, NULL), "%s", good[i]);
        close_client();
    }
}

Test(client_connection, a_refused_connection_is_explained_and_tried_again) {
    connect_with((orr_client_options){0});
    close(server.listener);
    mock_hang_up(&server);
    while (!strstr(state->problem, "nothing is listening")) orr_client_next(client, 0.01);
    expect_text(state->problem, text_of("Cannot connect to %s", server.address));
    cr_expect_eq(state->phase, ORR_CLIENT_CONNECTING);
    cr_expect_eq(ask("list", 0), 0);
}

Test(client_connection, a_player_returns_to_its_seat_and_resends_only_what_the_seat_remembers) {
    expect_json(connect_with((orr_client_options){.role = "player"}), "encoding", "'packed'");
    welcome(", 'player': 'ann', 'seq': 40");
    uint64_t answered = ask("command", 1), command = ask("command", 2), look = ask("look", 3),
             input = ask("input", 4);
    cr_expect_gt(answered, 40);
    send_message(server.peer, text_of("{'type': 'ack', 'seq': %d}", (int)answered));
    cr_assert(orr_is_type(orr_client_answer(client, answered, PATIENCE_S), "ack"));
    mock_hang_up(&server);
    expect_json(orr_client_answer(client, look, PATIENCE_S), "code", "'lost'");

    const orr_value *hello = mock_accept(&server, client);
    expect_json(hello, "player", "'ann'");
    expect_json(hello, "match", "'m'");
    welcome(", 'player': 'ann', 'seq': 900");
    cr_expect_gt(ask("command", 5), 900);
    const orr_value *first = mock_request(&server), *second = mock_request(&server);
    cr_expect(number_at(first, "mark") == 2 && number_at(first, "seq") == (double)command);
    cr_expect(number_at(second, "mark") == 4 && number_at(second, "seq") == (double)input);
    expect_json(mock_request(&server), "mark", "5");
}

Test(client_connection, without_a_seat_a_command_is_never_sent_twice) {
    connect_with((orr_client_options){.role = "admin"});
    welcome("");
    uint64_t command = ask("command", 1);
    mock_hang_up(&server);
    expect_json(orr_client_answer(client, command, PATIENCE_S), "code", "'lost'");
    mock_accept(&server, client);
    welcome("");
    ask("command", 2);
    expect_json(mock_request(&server), "mark", "2");
}

Test(client_connection, each_request_gets_one_answer_whatever_the_server_sends) {
    connect_with((orr_client_options){0});
    welcome(", 'player': 'ann'");
    int twice = (int)ask("command", 1), never = (int)ask("command", 2);
    for (int i = 0; i < 2; i++) send_message(server.peer, text_of("{'type': 'ack', 'seq': %d}", twice));
    send_message(server.peer, "{'type': 'ack', 'seq': 777}");
    send_message(server.peer, "{'type': 'error', 'code': 'kicked', 'message': 'go'}");
    cr_expect_eq(number_at(orr_client_next(client, PATIENCE_S), "seq"), twice);
    expect_json(orr_client_next(client, PATIENCE_S), "code", "'kicked'");
    cr_expect_eq(number_at(orr_client_next(client, PATIENCE_S), "seq"), never);
    cr_expect_null(orr_client_next(client, PATIENCE_S));
}

Test(client_connection, a_refused_token_stops_it_with_words_that_are_safe_to_show) {
    expect_json(connect_with((orr_client_options){.token = "t"}), "token", "'t'");
    send_message(server.peer, "{'type': 'error', 'code': 'unauthorized', 'message': 'expired\\u001b[2J'}");
    cr_expect_not(orr_client_join(client, PATIENCE_S));
    cr_expect_eq(state->phase, ORR_CLIENT_STOPPED);
    cr_expect_str_eq(state->code, "unauthorized");
    cr_expect_str_eq(state->problem, text_of("Refused by %s: expired\\x1b[2J", server.address));
}

Test(client_connection, a_full_server_is_tried_again) {
    connect_with((orr_client_options){0});
    send_message(server.peer, "{'type': 'error', 'code': 'limit', 'message': 'too many'}");
    expect_json(mock_accept(&server, client), "type", "'hello'");
    expect_text(state->problem, "too many");
}

Test(client_connection, another_program_on_the_port_is_named_as_such) {
    connect_with((orr_client_options){0});
    send_raw(server.peer, "HTTP/1.1 400 Bad Request\r\n\r\n", 28);
    wait_until_stopped();
    expect_text(state->problem, "not Orrery");
}

Test(client_connection, malformed_messages_stop_it_and_say_what_is_wrong) {
    const struct {
        orr_bytes payload;
        const char *piece;
    } cases[] = {
        {BYTES(""), "cut short"},
        {BYTES("\xdd\x7f\xff\xff\xff"), "cut short"},
        {BYTES("\x80\1"), "bytes follow"},
        {BYTES("\x90"), "not a map"},
        {encoded(&orr_msgpack, from_json("{'type': 'status', 'tick_rate': 0}")), "tick_rate"},
        {encoded(&orr_msgpack, from_json("{'type': 'snapshot', 'tick': -1, 'blocks': []}")), "no tick"},
        {encoded(&orr_msgpack, from_json("{'type': 'snapshot', 'tick': 1}")), "blocks"},
        {encoded(&orr_msgpack, from_json("{'type': 'snapshot', 'tick': 1, 'blocks': [4]}")), "not binary"},
        {encoded(&orr_msgpack, with_bytes("{'type': 'snapshot', 'tick': 1}", "blocks", BYTES("\0\2"), true)),
         "packed"},
    };
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++) {
        connect_with((orr_client_options){0});
        welcome("");
        send_payload(server.peer, cases[i].payload);
        wait_until_stopped();
        expect_text(state->problem, "Cannot understand");
        expect_text(state->problem, cases[i].piece);
    }
}

Test(client_connection, frames_may_come_a_byte_at_a_time_and_unknown_types_are_passed_on) {
    connect_with((orr_client_options){0});
    welcome("");
    orr_bytes frame = BYTES("\0\0\0\x0a\x81\xa4type\xa3new");
    for (size_t i = 0; i < frame.size; i++) {
        cr_assert_null(orr_client_next(client, 0.001));
        send_raw(server.peer, frame.data + i, 1);
    }
    cr_expect(orr_is_type(orr_client_next(client, PATIENCE_S), "new"));
}

Test(client_connection, a_request_too_long_for_a_frame_is_not_sent) {
    connect_with((orr_client_options){0});
    welcome("");
    orr_write_string(orr_key(orr_client_request(client, "command"), "name"), repeated("x", 1 << 20));
    cr_expect_eq(orr_client_send(client), 0);
    ask("list", 2);
    expect_json(mock_request(&server), "mark", "2");
}

static const orr_value *vectors(const char *kind) {
    return value_at(from_json((const char *)file_bytes("proto/vectors/packed.json").data), kind)->first;
}

// Whether the client takes it.
static bool send_hex(const orr_value *hex) {
    uint8_t *bytes = orr_arena_alloc(test_arena(), hex->count / 2);
    for (uint32_t i = 0; i < hex->count; i += 2)
        bytes[i / 2] = (uint8_t)strtoul(text_of("%.2s", hex->text + i), NULL, 16);
    send_payload(server.peer, (orr_bytes){bytes, hex->count / 2});
    return orr_is_type(orr_client_next(client, PATIENCE_S), "snapshot");
}

static void expect_row(const orr_posed *seen, const orr_value *row) {
    cr_assert((double)seen->id == number_at(row, "id") && seen->part == number_at(row, "part"));
    double rotation[4], squared = 0;
    for (int i = 0; i < 3; i++)
        cr_assert_eq(seen->position[i] * 16384, number_at(row, text_of("position.%d", i)));
    for (int i = 0; i < 4; i++) squared += pow(rotation[i] = number_at(row, text_of("rotation.%d", i)), 2);
    for (int i = 0; i < 4; i++) cr_assert_float_eq(seen->rotation[i], rotation[i] / sqrt(squared), 1e-6);
    if (seen->part) return;
    cr_assert(seen->asleep == orr_is_true_at(row, "asleep") &&
              (double)seen->teleported_at == number_at(row, "teleported_at"));
    const orr_value *details = orr_client_details(client, seen->id), *def = value_at(row, "def");
    expect_json(row, "details", details ? as_json(details) : "{}");
    cr_assert_eq(seen->definition->shape.part_count,
                 value_at(def, "shapes") ? value_at(def, "shapes")->count : 0);
    if (value_at(def, "sphere"))
        cr_assert_eq(seen->definition->shape.radius, (float)number_at(def, "sphere"));
}

Test(client_connection, it_passes_the_test_vectors) {
    cr_assert(vectors("decoded") && vectors("refused"));
    for (const orr_value *each = vectors("decoded"); each; each = each->next) {
        connect_with((orr_client_options){0});
        welcome("");
        for (const orr_value *step = value_at(each, "steps")->first; step; step = step->next) {
            cr_assert(send_hex(value_at(step, "message")), "%s: %s", json_at(each, "name"), state->problem);
            orr_client_view world = orr_client_newest(client);
            cr_assert_eq(world.count, value_at(step, "rows")->count);
            for (const orr_value *row = value_at(step, "rows")->first; row; row = row->next)
                expect_row(world.items++, row);
        }
    }
    for (const orr_value *each = vectors("refused"); each; each = each->next) {
        connect_with((orr_client_options){0});
        welcome("");
        for (const orr_value *message = value_at(each, "messages")->first; message; message = message->next)
            cr_assert_eq(send_hex(message), message->next != NULL, "%s: %s", json_at(each, "name"),
                         state->problem);
        expect_text(state->problem, "an update of a packed snapshot");
    }
}

// As the relaying node of a cluster does.
static void send_to(const char *address) {
    send_message(
        server.peer,
        text_of("{'type': 'welcome', 'match': 'm', 'player': 'ann', 'failover': 60, 'address': '%s', "
                "'nodes': ['%s', '%s']}",
                address, server.address, address));
}

Test(client_connection, it_follows_to_its_matchs_node_and_turns_to_another_when_that_is_lost) {
    connect_with((orr_client_options){.role = "player"});
    mock_server relay = server, home = mock_listen();
    send_to(home.address);
    const orr_value *hello = mock_accept(&home, client);
    expect_json(hello, "match", "'m'");
    expect_json(hello, "player", "'ann'");
    cr_expect_eq(state->joins, 0);
    cr_expect_eq(poll(&(struct pollfd){relay.peer, POLLIN}, 1, 0), 0, "it has left the relay too soon");
    server = home;
    welcome(text_of(", 'player': 'ann', 'failover': 60, 'nodes': ['%s', '%s']", relay.address, home.address));
    cr_expect_eq(read(relay.peer, &(char){0}, 1), 0);
    uint64_t seq = ask("command", 7);
    mock_hang_up(&home);
    expect_json(mock_accept(&relay, client), "player", "'ann'");
    server = relay;
    welcome(", 'player': 'ann'");
    cr_expect_eq(number_at(mock_request(&server), "seq"), (double)seq);
}

Test(client_connection, it_stays_with_the_relay_if_it_cannot_follow) {
    connect_with((orr_client_options){.role = "player"});
    mock_server gone = mock_listen();
    close(gone.listener);
    send_to(gone.address);
    mock_accept(&server, client);
    send_to(gone.address);
    cr_expect(orr_client_join(client, PATIENCE_S));
}

Test(client_connection, a_hello_that_came_too_late_is_said_again) {
    connect_with((orr_client_options){0});
    send_message(server.peer, "{'type': 'error', 'code': 'protocol', 'message': 'no hello came'}");
    mock_accept(&server, client);
    welcome("");
}
