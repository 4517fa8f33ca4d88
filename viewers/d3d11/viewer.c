// Keeping the scene in step with the server, and the camera on the scene.
#include "viewers/d3d11/viewer.h"

#include "base/error.h"
#include "proto/c/socket.h"

#include <math.h>
#include <stdio.h>

#define RECEIVING_S 0.02 // at most, between two frames
#define PAUSE_AFTER_REFUSAL_S 0.25
#define STILL_PATIENCE_S 30.0
#define EVERY_TICK_RATE 1000

// A replay that is joined again goes on from where it was.
static void add_to_hello(void *user, orr_writer *hello) {
    const orr_client_state *state = ((viewer *)user)->state;
    if (!state->replay) return;
    orr_write_number(orr_key(hello, "tick"), (double)state->tick);
    orr_write_bool(orr_key(hello, "paused"), state->status.paused);
}

bool viewer_open(viewer *opened, const viewer_options *options, orr_error *error) {
    *opened = (viewer){*options, .view = options->view, .needs_framing = !options->has_view, .aspect = 1};
    if (!options->has_view) opened->view = opening_camera;
    orr_client_options client = options->client;
    client.add_to_hello = add_to_hello;
    client.user = opened;
    if (options->screenshot && !client.rate) client.rate = EVERY_TICK_RATE;
    opened->client = orr_client_open(&client, error);
    if (!opened->client) return false;
    opened->state = orr_client_state_of(opened->client);
    scenery_open(&opened->scene);
    return true;
}

void viewer_close(viewer *closed) {
    scenery_close(&closed->scene);
    orr_client_close(closed->client);
}

uint64_t viewer_ask(viewer *app, const char *type, const char *key, double number) {
    orr_writer *request = orr_client_request(app->client, type);
    if (key) orr_write_number(orr_key(request, key), number);
    return orr_client_send(app->client);
}

void viewer_notify(viewer *app, const orr_error *error) {
    app->notice = *error;
    app->noticed_at_s = orr_steady_time_s();
}

static void on_welcome(viewer *app) {
    const orr_client_state *state = app->state;
    app->needs_look = *state->match;
    if (state->joins > 1 && strcmp(app->match, state->match) != 0) app->needs_framing = true;
    snprintf(app->match, sizeof app->match, "%s", state->match);
    if (state->joins == 1 && state->replay && *state->match &&
        (app->options.has_tick || app->options.screenshot))
        app->answer_seq = viewer_ask(app, "pause", "tick", (double)app->options.tick);
}

static void on_look(viewer *app, const orr_value *answer) {
    orr_error fault, error;
    const char *refusal = orr_text_at(answer, "message");
    if (!refusal && scenery_set_look(&app->scene, orr_value_get(answer, "look"), &fault)) {
        assets_refresh(&app->scene.store);
        return;
    }
    orr_fail(&error, ORR_INVALID, "Cannot load the light and materials: %s",
             refusal ? refusal : fault.message);
    viewer_notify(app, &error);
}

static void on_answer(viewer *app, const orr_value *answer) {
    double seq = orr_number_at(answer, "seq", -1);
    const char *code = orr_text_at(answer, "code"), *refusal = orr_text_at(answer, "message");
    bool passing = code && (strcmp(code, "lost") == 0 || strcmp(code, "limit") == 0);
    if (passing) app->ask_at_s = orr_steady_time_s() + PAUSE_AFTER_REFUSAL_S;
    if (seq == (double)app->answer_seq) app->answer_seq = 0;
    orr_error error;
    if (seq == (double)app->look_seq) {
        app->look_seq = 0;
        app->needs_look |= passing;
        if (!passing) on_look(app, answer);
    } else if (seq == (double)app->asset_seq) {
        app->asset_seq = 0;
        if (!passing && !assets_receive(&app->scene.store, answer, &error)) viewer_notify(app, &error);
    } else if (refusal && app->state->phase == ORR_CLIENT_JOINED) {
        orr_fail(&error, ORR_INVALID, "The server refused: %s", refusal);
        viewer_notify(app, &error);
    }
}

// One thing at a time, so that a new look never restarts an asset whose piece is on its way.
static void ask_for_what_is_missing(viewer *app) {
    const orr_client_state *state = app->state;
    app->needs_look |= *state->match && !state->replay && state->status.epoch != app->look_epoch;
    if (app->look_seq || app->asset_seq || orr_steady_time_s() < app->ask_at_s) return;
    size_t offset = 0;
    const char *name = assets_next(&app->scene.store, &offset);
    if (app->needs_look) {
        app->look_seq = viewer_ask(app, "look", NULL, 0);
        app->look_epoch = state->status.epoch;
        app->needs_look = !app->look_seq;
    } else if (name) {
        orr_writer *request = orr_client_request(app->client, "asset");
        orr_write_string(orr_key(request, "name"), name);
        orr_write_number(orr_key(request, "offset"), (double)offset);
        app->asset_seq = orr_client_send(app->client);
    }
}

static void announce(viewer *app, const char *lead, const char *text) {
    if (!text) return;
    snprintf(app->announcement, sizeof app->announcement, "%s%s", lead, text);
    app->announced_at_s = orr_steady_time_s();
}

static void on_snapshot(viewer *app, const orr_value *snapshot) {
    const orr_value *events = orr_value_get(snapshot, "events"), *result = orr_value_get(snapshot, "result");
    for (const orr_value *event = events && events->type == ORR_LIST ? events->first : NULL; event;
         event = event->next) {
        const char *name = orr_text_at(event, "name");
        if (name && strcmp(name, "message") == 0) announce(app, "", orr_text_at(event, "data"));
    }
    announce(app, "Winner: ", orr_text_at(result, "winner"));
    announce(app, "", orr_text_at(result, "text"));
    announce(app, "The rules failed: ", orr_text_at(result, "error"));
}

// False if nothing came.
static bool receive_one(viewer *app, double wait_s) {
    app->world = (orr_client_view){0};
    ask_for_what_is_missing(app);
    const orr_value *message = orr_client_next(app->client, wait_s);
    if (orr_is_type(message, "welcome")) on_welcome(app);
    if (orr_is_type(message, "snapshot")) on_snapshot(app, message);
    if (orr_is_type(message, "ack") || orr_is_type(message, "error")) on_answer(app, message);
    return message;
}

// While it is loading it waits a little for each answer, or else it would get only one a frame.
void viewer_receive(viewer *app, double wait_s) {
    bool more = receive_one(app, wait_s);
    double until_s = orr_steady_time_s() + RECEIVING_S;
    while ((more || app->look_seq || app->asset_seq) && orr_steady_time_s() < until_s)
        more = receive_one(app, more ? 0 : until_s - orr_steady_time_s());
}

bool viewer_is_loaded(const viewer *app) {
    size_t offset = 0;
    return app->state->snapshots && !app->needs_look && !app->look_seq &&
           !assets_next(&app->scene.store, &offset);
}

static bool read_scenes_camera(viewer *app, camera *view) {
    const orr_value *given = orr_value_get(orr_value_get(orr_client_props(app->client), "hud"), "camera");
    const orr_value *target = orr_value_get(given, "target");
    if (!target || target->type != ORR_LIST || target->count != 3) return false;
    *view = (camera){.yaw = orr_number_at(given, "yaw", opening_camera.yaw),
                     .pitch = orr_number_at(given, "pitch", opening_camera.pitch),
                     .distance = orr_number_at(given, "distance", NAN)};
    int axis = 0;
    for (const orr_value *item = target->first; item; item = item->next)
        view->target[axis++] = item->type == ORR_NUMBER ? item->number : 0;
    bool whole = !isnan(view->distance);
    camera_limit(view);
    return whole;
}

const picture *viewer_draw(viewer *app, orr_client_view world, double aspect) {
    app->world = world;
    app->aspect = aspect;
    if (app->needs_framing) {
        // The framing depends on meshes, so it is done again until they have all come.
        camera framed = scenery_framing(&app->scene, world, &app->view, aspect);
        app->has_scenes_camera = read_scenes_camera(app, &app->view);
        if (!app->has_scenes_camera) app->view = framed;
        app->needs_framing = !viewer_is_loaded(app);
    }
    const orr_posed *followed = app->mode == FOLLOW_CAMERA ? orr_view_find(world, app->followed) : NULL;
    if (followed) memcpy(app->view.target, followed->position, sizeof app->view.target);
    return scenery_draw(&app->scene, world, &app->view, aspect);
}

// Says why the tick will never come, if it will not.
static bool may_reach_tick(const viewer *app, orr_error *error) {
    const orr_client_state *state = app->state;
    const orr_client_status *status = &state->status;
    double wanted = (double)app->options.tick, tick = (double)state->tick;
    if (*state->problem) return orr_fail(error, ORR_SYSTEM_ERROR, "%s", state->problem);
    if (*app->notice.message) return orr_fail(error, app->notice.status, "%s", app->notice.message);
    if (state->phase != ORR_CLIENT_JOINED) return true;
    if (!*state->match)
        return orr_fail(error, ORR_NOT_FOUND, "The server chose no match; name one with --match");
    if (!state->snapshots || app->answer_seq || !app->options.has_tick) return true;
    if (state->replay && tick != wanted)
        return orr_fail(error, ORR_NOT_FOUND, "The recording has no tick %.0f; it runs from %.0f to %.0f",
                        wanted, (double)status->first_tick, (double)status->last_tick);
    if (tick < wanted && state->ended)
        return orr_fail(error, ORR_ENDED, "The match ended at tick %.0f", tick);
    return true;
}

const picture *viewer_draw_still(viewer *app, orr_error *error) {
    const orr_client_state *state = app->state;
    for (double until_s = orr_steady_time_s() + STILL_PATIENCE_S; may_reach_tick(app, error);) {
        if (state->snapshots && !app->answer_seq && viewer_is_loaded(app)) {
            const picture *frame = viewer_draw(app, orr_client_newest(app->client),
                                               (double)app->options.width / app->options.height);
            if (viewer_is_loaded(app) && state->tick >= app->options.tick) return frame;
        }
        if (receive_one(app, PAUSE_AFTER_REFUSAL_S)) until_s = orr_steady_time_s() + STILL_PATIENCE_S;
        if (orr_steady_time_s() < until_s) continue;
        orr_fail(error, ORR_SYSTEM_ERROR, "The match has stood at tick %.0f for %.0f s", (double)state->tick,
                 STILL_PATIENCE_S);
        break;
    }
    return NULL;
}
