// Games in the daemon, played over the wire.
#include "tests/support/client.h"

#include <glob.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

PROGRAM_SUITE(served_games);

static const orr_value *body_with(const orr_value *snapshot, const char *key, const char *text) {
    for (const orr_value *body = value_at(snapshot, "bodies")->first; body; body = body->next)
        if (value_at(body, key) && strcmp(value_at(body, key)->text, text) == 0) return body;
    return NULL;
}

static const char *aim_and_fire(const orr_value *snapshot) {
    const orr_value *ship = body_with(snapshot, "name", "ann"),
                    *monster = body_with(snapshot, "kind", "monster");
    if (!ship || !monster) return "{}";
    double off = number_at(monster, "position.0") - number_at(ship, "position.0");
    return text_of("{'move': [%g, 0], 'buttons': {'a': %s}}", off / 50, fabs(off) < 10 ? "true" : "false");
}

static const char *close_in_and_kick(const orr_value *snapshot) {
    double gap = number_at(body_with(snapshot, "name", "blue"), "position.0") -
                 number_at(body_with(snapshot, "name", "red"), "position.0");
    return gap > 1.2 ? "{'move': [1, 0]}" : "{'buttons': {'b': true}}";
}

// The gates lie on a circle about the origin.
static const char *drive_round(const orr_value *snapshot) {
    const orr_value *car = body_with(snapshot, "name", "red");
    if (!car) return "{}";
    double x = number_at(car, "position.0"), z = number_at(car, "position.2"), ahead = atan2(z, x) + 0.5;
    double turn =
        remainder(atan2(30 * sin(ahead) - z, 30 * cos(ahead) - x) - number_at(car, "heading"), 2 * M_PI);
    return text_of("{'stick': [%g, 1]}", 3 * turn);
}

typedef struct session {
    test_daemon daemon;
    int client;
    const orr_value *snapshot;
} session;

static session sit_down(const char *const *arguments) {
    session self = {start_daemon(arguments)};
    self.client = greet_daemon(self.daemon, "'role': 'player', 'player': 'ann'", NULL);
    self.snapshot = ask_for_snapshot(self.client, "'type': 'step', 'ticks': 0", NULL);
    return self;
}

static void play_until(session *self, const char *(*choose)(const orr_value *), double last_tick) {
    while (!value_at(self->snapshot, "ended") && number_at(self->snapshot, "tick") < last_tick)
        self->snapshot = ask_for_snapshot(
            self->client, text_of("'type': 'step', 'ticks': 8, 'input': %s", choose(self->snapshot)), NULL);
}

// Plays it twice: straight through, and with a crash, after which the script is gone.
static const orr_value *play_across_a_crash(const char *game, const char *params,
                                            const char *(*choose)(const orr_value *)) {
    const orr_value *made = program_result(ARGUMENTS("new", scratch_path("mine"), "--from", game, "--json"));
    const char *scene = value_at(made, "scene")->text, *script = value_at(made, "rules")->text,
               *folder = scratch_path("matches");
    const char *text = text_of("%s\n%s", params, (const char *)file_bytes(script).data);
    scratch_bytes("mine/mine.lua", (orr_bytes){(const uint8_t *)text, strlen(text)});
    session steady = sit_down(ARGUMENTS(scene, "--lockstep"));
    play_until(&steady, choose, 20000);
    cr_assert(value_at(steady.snapshot, "ended"));
    stop_daemon(steady.daemon);

    session first = sit_down(ARGUMENTS(scene, "--lockstep", "--record", folder));
    play_until(&first, choose, number_at(steady.snapshot, "tick") * 0.6);
    signal_daemon(first.daemon, SIGKILL);
    cr_assert_eq(unlink(script), 0);
    session second = sit_down(ARGUMENTS("--record", folder, "--resume"));
    expect_json(second.snapshot, "tick", json_at(first.snapshot, "tick"));
    play_until(&second, choose, 20000);
    stop_daemon(second.daemon);
    expect_json(second.snapshot, "result", json_at(steady.snapshot, "result"));
    expect_json(second.snapshot, "tick", json_at(steady.snapshot, "tick"));
    expect_json(second.snapshot, "bodies", json_at(steady.snapshot, "bodies"));

    glob_t found;
    cr_assert(glob(scratch_path("matches/mine-*.orr"), 0, NULL, &found) == 0 && found.gl_pathc == 1);
    const orr_value *verdict = program_result(ARGUMENTS("verify", found.gl_pathv[0], "--json"));
    globfree(&found);
    expect_json(verdict, "ticks", json_at(steady.snapshot, "tick"));
    expect_json(verdict, "diverged_at", "null");
    expect_json(verdict, "truncated", "false");
    return second.snapshot;
}

Test(served_games, shooter_is_played_killed_resumed_and_verified) {
    expect_json(play_across_a_crash("shooter", "", aim_and_fire), "props.scores.ann", "5");
}

Test(served_games, fighter_is_played_killed_resumed_and_verified) {
    cr_expect(
        value_at(play_across_a_crash("fighter", "params.health = 40", close_in_and_kick), "result.winner"));
}

Test(served_games, race_is_played_killed_resumed_and_verified) {
    const char *circle = "params.laps, params.gates = 2, {{21, 21}, {-21, 21}, {-21, -21}, {21, -21}}";
    cr_expect_geq(number_at(play_across_a_crash("race", circle, drive_round), "props.scores.red"), 1);
}

static const orr_value *await_message_with(int client, const char *path) {
    for (;;) {
        const orr_value *message = next_message(client);
        cr_assert(message, "the connection closed before %s", path);
        if (value_at(message, path)) return message;
    }
}

// The target crosses three times its own width in the delay.
Test(served_games, a_shot_that_is_150_ms_late_hits_what_the_player_saw) {
    scratch_file("range.lua", "function on_input(_, input)\n"
                              "  local function hits(seen) return world.query{origin = {input.data.x, 0, 9}, "
                              "ray = {0, 0, -20}, seen = seen} ~= nil end\n"
                              "  world.finish{as_seen = hits(input.seen), as_now = hits(nil), delay = "
                              "world.tick() - input.seen} end");
    test_daemon daemon = start_daemon(
        ARGUMENTS(scratch_file("range.json", "{'rules': 'range.lua', 'history': 600, 'bodies': [{'sphere': "
                                             "0.25, 'motion': 'kinematic', 'velocity': [10, 0, 0]}]}")));
    const orr_value *seen = NULL;
    int client = greet_daemon(daemon, "'role': 'player', 'rate': 60", NULL);
    do seen = next_of_type(client, "snapshot");
    while (number_at(seen, "tick") < 2);
    while (number_at(next_of_type(client, "snapshot"), "tick") < number_at(seen, "tick") + 9) continue;
    send_message(client, text_of("{'type': 'input', 'seq': 1, 'seen': %s, 'data': {'x': %s}}",
                                 json_at(seen, "tick"), json_at(seen, "bodies.0.position.0")));
    const orr_value *last = await_message_with(client, "ended");
    cr_expect_geq(number_at(last, "result.delay"), 9);
    expect_json(last, "result.as_seen", "true");
    expect_json(last, "result.as_now", "false");
    stop_daemon(daemon);
}

// bench/fighters.py measures that the others also stay on time.
Test(served_games, an_endless_loop_ends_its_own_match_and_no_other) {
    scratch_file("stuck.lua", "function on_join()\nwhile true do end end");
    scratch_file("stuck.json", "{'rules': 'stuck.lua'}");
    test_daemon daemon = start_daemon(ARGUMENTS("race", "--scenes", scratch_path(""), "--threads", "1"));
    const orr_value *welcome = NULL;
    int admin = greet_daemon(daemon, "'role': 'admin', 'lobby': true", NULL);
    ask_well(admin, "'type': 'create', 'scene': 'stuck.json', 'match': 'stuck'");
    int player = greet_daemon(daemon, "'role': 'player', 'match': 'stuck'", NULL);
    expect_text(json_at(await_message_with(player, "ended"), "result.error"),
                "stuck.lua:2: the script ran too long");

    int viewer = greet_daemon(daemon, "'role': 'admin', 'match': 'race'", &welcome);
    const orr_value *later = NULL;
    do later = next_of_type(viewer, "snapshot");
    while (number_at(later, "tick") < number_at(welcome, "tick") + 10);
    expect_json(later, "hash",
                json_at(program_result(ARGUMENTS("run", "race", "--ticks", json_at(later, "tick"), "--json")),
                        "hash"));
    stop_daemon(daemon);
}

Test(served_games, watch_keeps_the_match_through_a_broken_save_and_reloads_a_sound_one) {
    const char *form = "function on_join() world.set_props{version_%d = true} end";
    scratch_file("game.lua", text_of(form, 1));
    test_daemon daemon =
        start_daemon(ARGUMENTS(scratch_file("game.json", "{'rules': 'game.lua'}"), "--watch"));
    int player = greet_daemon(daemon, "'role': 'player'", NULL);
    await_message_with(player, "props.version_1");
    scratch_file("game.lua", "\nfunction (");
    do expect_json(next_of_type(player, "snapshot"), "props.version_1", "true");
    while (!strstr((const char *)file_bytes(scratch_path("stderr")).data, "game.lua:2:"));
    expect_json(next_of_type(player, "snapshot"), "props.version_1", "true");
    scratch_file("game.lua", text_of(form, 2));
    cr_expect_null(value_at(await_message_with(player, "props.version_2"), "props.version_1"));
    stop_daemon(daemon);
}
