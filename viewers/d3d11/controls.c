// Keys and the mouse: for the camera, for a replay's play head, and for a player's body.
#include "viewers/d3d11/controls.h"

#include <math.h>

#define RADIANS_PER_HEIGHT 3.0
#define ZOOM_PER_NOTCH 0.85
#define SEEK_S 5
#define HURRY 4
#define CHASING_LAG_S 0.4
#define FOLLOWING_DISTANCE_M 15.0

#define CAMERA_HELP                                                                                          \
    "Drag: turn     Right drag: pan     Wheel: zoom\n"                                                       \
    "C: orbit, fly or follow     Click, Tab: choose a body to follow     F: frame the scene\n"               \
    "W A S D Q E: move the camera, faster with Shift\n"                                                      \
    "F11: full screen     F5: restart the graphics     F1: hide this"

static bool is_admin(const viewer *app) {
    return strcmp(app->state->role, "admin") == 0;
}

const char *controls_help(const viewer *app) {
    if (app->state->replay)
        return "Space: pause     , and . : step     + and -: speed     R: reverse\n"
               "Left, Right: seek 5 s     0 to 9, Home, End: seek\n" CAMERA_HELP;
    if (*app->state->player)
        return "Arrows, or W A S D unless flying: drive     Space: jump or brake     Space J K L: a game's "
               "buttons\n" CAMERA_HELP;
    return is_admin(app) ? "Space: pause     . : step\n" CAMERA_HELP : CAMERA_HELP;
}

static void follow(viewer *app, orr_id id) {
    if (!id) return;
    app->followed = id;
    app->mode = FOLLOW_CAMERA;
    app->needs_framing = false;
}

// The next that can move, in order of id and round again; or 0.
static orr_id next_body(const viewer *app, bool backwards) {
    orr_client_view world = app->world;
    const orr_posed *from = orr_view_find(world, app->followed);
    uint32_t start = from ? (uint32_t)(from - world.items) : backwards ? 0 : world.count - 1;
    for (uint32_t i = 1; i <= world.count; i++) {
        const orr_posed *body = &world.items[(start + (backwards ? world.count - i : i)) % world.count];
        if (body->definition && body->definition->motion != ORR_STATIC) return body->id;
    }
    return 0;
}

static void next_mode(viewer *app) {
    camera_mode was = app->mode;
    app->mode = was == ORBIT_CAMERA ? FLY_CAMERA : ORBIT_CAMERA;
    if (was == FLY_CAMERA)
        follow(app, orr_view_find(app->world, app->followed) ? app->followed : next_body(app, false));
}

static void change_speed(viewer *app, int by) {
    static const double speeds[] = {0.1, 0.25, 0.5, 1, 2, 4, 8, 16};
    double speed = app->state->status.speed;
    int last = ORR_COUNT_OF(speeds) - 1, at = 0;
    while (at < last && speeds[at] < fabs(speed)) at++;
    viewer_ask(app, "play", "speed", copysign(speeds[ORR_MAX(0, ORR_MIN(at + by, last))], speed));
}

static void seek(viewer *app, double tick) {
    const orr_client_status *status = &app->state->status;
    viewer_ask(app, "seek", "tick",
               round(fmin(fmax(tick, (double)status->first_tick), (double)status->last_tick)));
}

// Playing on from an end would stop at once, so it starts again from the other.
static void play_or_pause(viewer *app) {
    const orr_client_status *status = &app->state->status;
    uint64_t start = status->speed > 0 ? status->first_tick : status->last_tick;
    if (!status->paused) {
        viewer_ask(app, "pause", "tick", round(app->world.tick));
        return;
    }
    if (app->state->tick == status->first_tick + status->last_tick - start) seek(app, (double)start);
    viewer_ask(app, "play", NULL, 0);
}

static void replay_key(viewer *app, int key) {
    const orr_client_status *status = &app->state->status;
    double first = (double)status->first_tick, last = (double)status->last_tick,
           now = (double)app->state->tick;
    switch (key) {
    case ' ': play_or_pause(app); break;
    case ',': viewer_ask(app, "step", "ticks", -1); break;
    case '.': viewer_ask(app, "step", "ticks", 1); break;
    case KEY_PLUS: change_speed(app, 1); break;
    case KEY_MINUS: change_speed(app, -1); break;
    case 'R': viewer_ask(app, "play", "speed", -status->speed); break;
    case KEY_LEFT: seek(app, now - SEEK_S * status->tick_rate); break;
    case KEY_RIGHT: seek(app, now + SEEK_S * status->tick_rate); break;
    case KEY_HOME: seek(app, first); break;
    case KEY_END: seek(app, last); break;
    default:
        if (key >= '0' && key <= '9') seek(app, first + (last - first) * (key - '0') / 10);
    }
}

static void admin_key(viewer *app, int key) {
    const orr_client_status *status = &app->state->status;
    bool stands = status->paused || status->lockstep;
    if (key == ' ') viewer_ask(app, status->paused ? "resume" : "pause", NULL, 0);
    if (key == '.') viewer_ask(app, stands ? "step" : "pause", stands ? "ticks" : NULL, 1);
}

void controls_key(controls *keys, viewer *app, int key, bool down) {
    if (key <= 0 || key >= KEY_COUNT) return;
    bool repeats = keys->held[key];
    keys->held[key] = down;
    if (!down ||
        (repeats && key != ',' && key != '.' && key != KEY_LEFT && key != KEY_RIGHT && key != KEY_TAB))
        return;
    if (key == KEY_HELP) keys->shows_help = !keys->shows_help;
    if (key == KEY_TAB) follow(app, next_body(app, keys->held[KEY_SHIFT]));
    if (key == 'C') next_mode(app);
    if (key == 'F') {
        app->needs_framing = true;
        app->mode = ORBIT_CAMERA;
    }
    if (app->state->replay)
        replay_key(app, key);
    else if (is_admin(app) && !*app->state->player)
        admin_key(app, key);
}

void controls_release_all(controls *keys) {
    memset(keys->held, 0, sizeof keys->held);
}

static int axis(const controls *keys, int less, int more) {
    return keys->held[more] - keys->held[less];
}

// A car is steered from behind, so the camera swings round to there while the player drives it.
static void chase(viewer *app, const orr_posed *car, double elapsed_s) {
    const float *q = car->rotation;
    vec3s ahead = orr_rotate((versors){{q[0], q[1], q[2], q[3]}}, GLMS_XUP);
    double turn = remainder(atan2f(-ahead.x, -ahead.z) - app->view.yaw, 2 * GLM_PI);
    camera_orbit(&app->view, turn * (1 - exp(-elapsed_s / CHASING_LAG_S)), 0);
}

// A player's camera starts by following its body, unless the user or the scene has placed it.
static void drive(controls *keys, viewer *app, bool with_letters, double elapsed_s) {
    const orr_posed *own = driver_body(app);
    if (own && !keys->has_found_own_body && !app->needs_framing) {
        keys->has_found_own_body = true;
        if (!app->options.has_view && !app->has_scenes_camera) {
            follow(app, own->id);
            app->view.distance = fmin(app->view.distance, FOLLOWING_DISTANCE_M);
        }
    }
    int right = axis(keys, KEY_LEFT, KEY_RIGHT) + with_letters * axis(keys, 'A', 'D');
    int forward = axis(keys, KEY_DOWN, KEY_UP) + with_letters * axis(keys, 'S', 'W');
    intent wish = {ORR_COMPARE(right, 0),
                   ORR_COMPARE(forward, 0),
                   with_letters * axis(keys, 'Q', 'E'),
                   {keys->held[' '], keys->held['J'], keys->held['K'], keys->held['L']}};
    bool chases =
        own && own->definition->move == ORR_CAR && app->mode == FOLLOW_CAMERA && app->followed == own->id;
    if (chases && (right || forward)) chase(app, own, elapsed_s);
    driver_steer(&keys->driver, app, own, wish);
}

void controls_advance(controls *keys, viewer *app, double elapsed_s) {
    bool letters_drive = *app->state->player && app->mode != FLY_CAMERA;
    if (*app->state->player) drive(keys, app, letters_drive, elapsed_s);
    int right = axis(keys, 'A', 'D'), up = axis(keys, 'Q', 'E'), forward = axis(keys, 'S', 'W');
    if (letters_drive || !(right || up || forward)) return;
    double metres = elapsed_s * fmax(app->view.distance / 2, 1) * (keys->held[KEY_SHIFT] ? HURRY : 1);
    camera_fly(&app->view, right * metres, up * metres, forward * metres);
    if (app->mode == FOLLOW_CAMERA) app->mode = ORBIT_CAMERA;
    app->needs_framing = false;
}

void controls_drag(viewer *app, bool pans, double right, double down) {
    app->needs_framing = false;
    if (pans && app->mode == FOLLOW_CAMERA) app->mode = ORBIT_CAMERA;
    if (pans)
        camera_pan(&app->view, -right, down);
    else
        (app->mode == FLY_CAMERA ? camera_look : camera_orbit)(&app->view, -right * RADIANS_PER_HEIGHT,
                                                               down * RADIANS_PER_HEIGHT);
}

void controls_wheel(viewer *app, double notches) {
    app->needs_framing = false;
    camera_zoom(&app->view, pow(ZOOM_PER_NOTCH, notches));
}

void controls_click(viewer *app, double x, double y) {
    camera_axes lens = camera_lens(&app->view, app->aspect);
    vec3s ray = orr_along(orr_along(lens.forward, lens.right, (float)x), lens.up, (float)y);
    follow(app, scenery_pick(&app->scene, app->world, &app->view, ray));
}
