// Driving as a player.
#include "viewers/d3d11/driver.h"

#include "proto/c/socket.h"

#include <math.h>

// Turning the camera changes the way that the keys point, and must not flood the server.
#define LEAST_TURN 0.02
#define BETWEEN_TURNS_S 0.04

const orr_posed *driver_body(const viewer *app) {
    const orr_posed *first = NULL;
    for (uint32_t i = 0; i < app->world.count; i++) {
        const orr_posed *body = &app->world.items[i];
        if (!body->definition || !body->definition->owner ||
            strcmp(body->definition->owner, app->state->player) != 0)
            continue;
        if (body->definition->move) return body;
        if (!first) first = body;
    }
    return first;
}

// A unit vector, or zero.
static vec3s way_in_world(intent wish, const camera *view) {
    camera_axes level = camera_axes_of(&(camera){.yaw = view->yaw});
    vec3s way =
        orr_along(glms_vec3_scale(level.right, (float)wish.right), level.forward, (float)wish.forward);
    way.y = (float)wish.up;
    return glms_vec3_normalize(way);
}

static void write_input(viewer *app, intent wish) {
    wish.up = 0;
    vec3s way = way_in_world(wish, &app->view);
    orr_writer *request = orr_client_request(app->client, "input");
    orr_write_number(orr_key(request, "seen"), app->world.tick);
    orr_open_map(orr_key(request, "data"));
    orr_write_floats(orr_key(request, "move"), (float[]){way.x, way.z}, 2);
    orr_write_floats(orr_key(request, "stick"), (float[]){wish.right, wish.forward}, 2);
    orr_open_map(orr_key(request, "buttons"));
    for (int i = 0; i < BUTTON_COUNT; i++)
        orr_write_bool(orr_key(request, (char[]){'a' + i, '\0'}), wish.buttons[i]);
    orr_close(request);
    orr_close(request);
}

// A car's brake is also its reverse.
static void write_command(viewer *app, const orr_posed *own, intent wish, bool jumps) {
    orr_move move = own->definition->move;
    orr_writer *request = orr_client_request(app->client, "command");
    orr_write_string(orr_key(request, "do"), move == ORR_CAR ? "drive" : "steer");
    orr_write_number(orr_key(request, "body"), (double)own->id);
    if (move == ORR_CAR) {
        float controls[] = {wish.right, wish.forward > 0 && !wish.buttons[0],
                            wish.forward < 0 || wish.buttons[0]};
        orr_write_floats(orr_key(request, "controls"), controls, 3);
        return;
    }
    if (move == ORR_WALK) wish.up = 0;
    orr_open_list(orr_key(request, "steer"));
    orr_open_map(request);
    orr_write_string(orr_key(request, "do"), "velocity");
    orr_write_floats(orr_key(request, "velocity"),
                     glms_vec3_scale(way_in_world(wish, &app->view), own->definition->max_speed).raw, 3);
    orr_close(request);
    if (jumps && move == ORR_WALK) {
        orr_open_map(request);
        orr_write_string(orr_key(request, "do"), "jump");
        orr_close(request);
    }
    orr_close(request);
}

void driver_steer(driver *hands, viewer *app, const orr_posed *own, intent wish) {
    const orr_client_state *state = app->state;
    orr_id body = own ? own->id : 0;
    // A lost connection, a new episode and a new body all leave the server holding no wish.
    if (state->joins != hands->sent_in_join || state->status.epoch != hands->sent_in_epoch ||
        body != hands->sent_for)
        *hands =
            (driver){.sent_in_join = state->joins, .sent_in_epoch = state->status.epoch, .sent_for = body};
    double now_s = orr_steady_time_s();
    bool turned = (wish.right || wish.forward) && fabs(app->view.yaw - hands->sent_yaw) > LEAST_TURN &&
                  now_s > hands->sent_at_s + BETWEEN_TURNS_S;
    if (!turned && memcmp(&wish, &hands->sent, sizeof wish) == 0) return;
    const orr_value *hud = orr_value_get(orr_client_props(app->client), "hud");
    if (orr_value_get(hud, "move") || orr_value_get(hud, "buttons") || !own || !own->definition->move)
        write_input(app, wish);
    else
        write_command(app, own, wish, wish.buttons[0] && !hands->sent.buttons[0]);
    if (!orr_client_send(app->client)) return;
    hands->sent = wish;
    hands->sent_yaw = app->view.yaw;
    hands->sent_at_s = now_s;
}
