// The viewer's flags, keys and caption, against a mock server.
#include "tests/d3d11/support.h"
#include "viewers/d3d11/caption.h"

static mock_server server;
static viewer app;
static controls keys;

static void close_viewer(void) {
    viewer_close(&app);
}

TestSuite(d3d11_controls, .fini = close_viewer, .timeout = 120);

static void run_frame(void) {
    viewer_receive(&app, 0.002);
    viewer_draw(&app, orr_client_newest(app.client), 1);
    controls_advance(&keys, &app, 0.1);
}

static void answer(const orr_value *request, const char *more) {
    send_message(server.peer, text_of("{'type': 'ack', 'seq': %s%s}", json_at(request, "seq"), more));
}

static void join(const char *welcome, const char *snapshot, const mock_row *rows) {
    server = mock_listen();
    viewer_options options;
    cr_assert(viewer_read_options(ARGUMENTS(server.address), &options, NULL) &&
              viewer_open(&app, &options, NULL));
    mock_accept(&server, app.client);
    send_message(server.peer,
                 text_of("{'type': 'welcome', 'match': 'm', 'epoch': 1, 'tick_rate': 60, %s}", welcome));
    mock_send(&server, mock_snapshot(text_of("{'type': 'snapshot', 'whole': true, %s}", snapshot), rows));
    while (!app.look_seq) run_frame();
    answer(mock_request(&server), ", 'look': {}");
    while (app.needs_framing) run_frame();
}

static void tap(int key) {
    controls_key(&keys, &app, key, true);
    controls_key(&keys, &app, key, false);
}

static void hold(int key, bool down) {
    controls_key(&keys, &app, key, down);
    run_frame();
}

static const char *caption_now(void) {
    static caption words;
    caption_write(&words, &app, &keys, 0, false);
    return words.text;
}

#define REPLAY "'replay': true, 'first_tick': 100, 'last_tick': 1100, 'speed': 2"

Test(d3d11_controls, a_replays_keys_move_its_play_head) {
    join(REPLAY, "'tick': 200", ROWS({1, "{'sphere': 1}"}));
    const struct {
        int key;
        const char *type, *name, *value;
    } cases[] = {
        {' ', "pause", "tick", "200"},     {'.', "step", "ticks", "1"},        {',', "step", "ticks", "-1"},
        {KEY_PLUS, "play", "speed", "4"},  {KEY_MINUS, "play", "speed", "1"},  {'R', "play", "speed", "-2"},
        {KEY_LEFT, "seek", "tick", "100"}, {KEY_RIGHT, "seek", "tick", "500"}, {'5', "seek", "tick", "600"},
        {KEY_END, "seek", "tick", "1100"}, {KEY_HOME, "seek", "tick", "100"},
    };
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++) {
        tap(cases[i].key);
        const orr_value *request = mock_request(&server);
        cr_expect(orr_is_type(request, cases[i].type), "%s", as_json(request));
        expect_json(request, cases[i].name, cases[i].value);
    }
    expect_text(caption_now(), "tick 200 of 1100");
}

Test(d3d11_controls, a_replay_is_joined_again_where_it_was) {
    join(REPLAY ", 'paused': true", "'tick': 200", ROWS({1, "{'sphere': 1}"}));
    mock_hang_up(&server);
    while (app.state->phase == ORR_CLIENT_JOINED) run_frame();
    expect_text(caption_now(), "Trying again");
    const orr_value *hello = mock_accept(&server, app.client);
    expect_json(hello, "tick", "200");
    expect_json(hello, "paused", "true");
}

Test(d3d11_controls, a_walker_goes_where_the_camera_looks_and_a_held_key_is_sent_once) {
    join("'player': 'ann'", "'tick': 1",
         ROWS({1, "{'sphere': 1}"},
              {2, "{'sphere': 1, 'owner': 'ann', 'agent': {'max_speed': 3}}", {7, 0, 0}}));
    app.view.yaw = GLM_PI_2;
    hold('W', true);
    hold('W', true);
    cr_expect(app.mode == FOLLOW_CAMERA && app.view.target[0] == 7);
    const orr_value *request = mock_request(&server);
    expect_json(request, "body", "2");
    cr_expect_float_eq(number_at(request, "steer.0.velocity.0"), -3, 1e-5);
    hold(' ', true);
    expect_json(mock_request(&server), "steer.1.do", "'jump'");
    controls_release_all(&keys);
    run_frame();
    cr_expect_eq(number_at(mock_request(&server), "steer.0.velocity.0"), 0);
}

Test(d3d11_controls, a_car_takes_steer_throttle_and_brake) {
    join("'player': 'ann'", "'tick': 1",
         ROWS({1, "{'box': [2, 1, 1], 'owner': 'ann', 'agent': {'move': 'car', 'max_speed': 9}}"}));
    hold(KEY_UP, true);
    expect_json(mock_request(&server), "controls", "[0,1,0]");
    hold(KEY_RIGHT, true);
    expect_json(mock_request(&server), "controls", "[1,1,0]");
    hold(' ', true);
    expect_json(mock_request(&server), "controls", "[1,0,1]");
    for (int i = 0; i < 40; i++) controls_advance(&keys, &app, 0.1);
    cr_expect_float_eq(camera_axes_of(&app.view).right.z, 1, 1e-3, "the camera ends up behind it");
}

Test(d3d11_controls, a_game_gets_inputs_and_has_its_camera_and_scores_shown) {
    join("'player': 'ann'",
         "'tick': 9, 'events': [[1, 2, 3], {'name': 'message', 'data': 'Go!'}], "
         "'props': {'scores': {'ann\\n': 3}, 'hud': {'move': 'walk', 'camera': {'target': [1, 2, 3], "
         "'pitch': 1, 'distance': 600}}}",
         ROWS({1, "{'sphere': 1, 'owner': 'ann', 'agent': {'max_speed': 3}}"}));
    hold('J', true);
    cr_expect(app.view.distance == 600 && app.view.target[2] == 3 && app.view.yaw == 0.6);
    const orr_value *input = mock_request(&server);
    expect_json(input, "data.buttons", "{'a':false,'b':true,'c':false,'d':false}");
    expect_json(input, "seen", "9");
    expect_text(caption_now(), "Go!");
    expect_text(caption_now(), "ann\\x0a: 3");
}

Test(d3d11_controls, the_camera_orbits_flies_and_follows) {
    join("'role': 'viewer'", "'tick': 1",
         ROWS({1, "{'plane': [0, 1, 0, 0]}"}, {2, "{'sphere': 1}", {-9, 0, 0}},
              {3, "{'sphere': 1}", {9, 0, 0}, .details = "{'name': 'red'}"}));
    controls_drag(&app, false, 0.1, 0);
    cr_expect(fabs(app.view.target[0]) < 1e-4 && app.view.yaw < 0.6);
    tap('C');
    hold('E', true);
    hold('E', false);
    cr_expect(app.mode == FLY_CAMERA && app.view.target[1] > 0);
    tap('C');
    run_frame();
    cr_expect_eq(app.view.target[0], -9);
    tap(KEY_TAB);
    run_frame();
    expect_text(caption_now(), "following red");
    tap('F');
    run_frame();
    cr_expect(fabs(app.view.target[0]) < 1e-4 && app.view.yaw == 0.6);
}

Test(d3d11_options, flags_are_read_and_mistakes_are_named) {
    viewer_options options;
    cr_assert(viewer_read_options(
        ARGUMENTS("--match=a", "h:1", "--size", "64x48", "--camera", "1,2,3,0,9,5", "--player", "ann"),
        &options, NULL));
    cr_expect(strcmp(options.client.match, "a") == 0 && strcmp(options.client.role, "player") == 0);
    cr_expect(options.width == 64 && options.height == 48 && options.view.pitch == 1.55);
    const struct {
        const char *const *arguments, *piece;
    } cases[] = {
        {ARGUMENTS("--tokn", "x"), "nearest known one is --token"},
        {ARGUMENTS("--tick"), "has no value"},
        {ARGUMENTS("--tick", "1.5"), "a whole number"},
        {ARGUMENTS("--size", "0x10"), "such as 1280x720"},
        {ARGUMENTS("--camera", "1,2,3"), "six numbers"},
        {ARGUMENTS("--role", "boss"), "viewer, player or admin"},
        {ARGUMENTS("a:1", "b:2"), "a second address"},
    };
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++) {
        orr_error error = {0};
        cr_expect_not(viewer_read_options(cases[i].arguments, &options, &error));
        expect_text(error.message, cases[i].piece);
    }
}
