// Wording the caption.
#include "viewers/d3d11/caption.h"

#include "proto/c/socket.h"
#include "schema/text.h"

#include <stdarg.h>
#include <stdio.h>

#define COUNTING_S 1.0
#define NOTICE_S 8.0
#define ANNOUNCEMENT_S 4.0
enum { MOST_PROPS = 8 };

void caption_count_frame(caption *words, const orr_client_state *state, double now_s) {
    double span_s = now_s - words->counted_from_s;
    words->frames++;
    if (span_s < COUNTING_S) return;
    words->frames_per_s = (double)words->frames / span_s;
    words->snapshots_per_s = (double)(state->snapshots - words->snapshots_before) / span_s;
    words->bytes_per_s = (double)(state->bytes_received - words->bytes_before) / span_s;
    words->counted_from_s = now_s;
    words->frames = 0;
    words->snapshots_before = state->snapshots;
    words->bytes_before = state->bytes_received;
}

// Some of it is the server's text, which must not be able to start a line of its own.
__attribute__((format(printf, 3, 4))) static void say(caption *words, const char *separator,
                                                      const char *format, ...) {
    char phrase[1024], shown[sizeof phrase];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase, sizeof phrase, format, arguments);
    va_end(arguments);
    orr_escape(shown, sizeof shown, phrase);
    size_t used = strlen(words->text);
    snprintf(words->text + used, sizeof words->text - used, "%s%s", used ? separator : "", shown);
}

#define NEXT "  \xc2\xb7  "
#define BELOW "\n"

static void say_match(caption *words, const viewer *app) {
    const orr_client_state *state = app->state;
    const orr_client_status *status = &state->status;
    say(words, BELOW, "%s", state->match);
    say(words, NEXT, "tick %.0f", app->world.tick);
    if (state->replay) say(words, " ", "of %.0f", (double)status->last_tick);
    if (state->replay) say(words, NEXT, "speed %g", status->speed);
    if (status->paused || status->lockstep) say(words, NEXT, status->paused ? "paused" : "lock-step");
    if (state->ended) say(words, NEXT, "ended");
    if (*state->player) say(words, NEXT, "playing as %s", state->player);
}

static void say_trouble(caption *words, const viewer *app) {
    const orr_client_state *state = app->state;
    if (*app->notice.message && orr_steady_time_s() < app->noticed_at_s + NOTICE_S)
        say(words, BELOW, "%s", app->notice.message);
    if (*state->problem) say(words, BELOW, "%s", state->problem);
    if (state->phase == ORR_CLIENT_CONNECTING)
        say(words, BELOW, *state->problem ? "Trying again..." : "Connecting...");
    if (strcmp(state->code, "unauthorized") == 0)
        say(words, BELOW, "Start the viewer with a good token: --token T");
    if (state->phase == ORR_CLIENT_JOINED && !*state->match)
        say(words, BELOW, "The server chose no match. Name one with --match.");
}

static void say_camera(caption *words, viewer *app) {
    const char *name = orr_text_at(orr_client_details(app->client, app->followed), "name");
    if (app->mode != FOLLOW_CAMERA)
        say(words, BELOW, app->mode == FLY_CAMERA ? "fly camera" : "orbit camera");
    else if (name)
        say(words, BELOW, "following %s", name);
    else
        say(words, BELOW, "following body %.0f", (double)app->followed);
}

static void say_entry(caption *words, const char *separator, const orr_value *entry) {
    say(words, separator, "%s: %s", entry->key,
        entry->type == ORR_STRING ? entry->text : orr_describe(entry).text);
}

// A game's line of help, and the world's other props, such as its scores.
static void say_game(caption *words, const orr_value *props) {
    const char *help = orr_text_at(orr_value_get(props, "hud"), "help");
    if (help) say(words, BELOW, "%s", help);
    int lines = 0;
    for (const orr_value *prop = props ? props->first : NULL; prop && lines < MOST_PROPS; prop = prop->next) {
        if (strcmp(prop->key, "hud") == 0 || prop->type == ORR_LIST) continue;
        lines++;
        if (prop->type != ORR_MAP) {
            say_entry(words, BELOW, prop);
            continue;
        }
        say(words, BELOW, "%s", prop->key);
        int shown = 0;
        for (const orr_value *entry = prop->first; entry && shown++ < MOST_PROPS; entry = entry->next)
            say_entry(words, NEXT, entry);
    }
}

void caption_write(caption *words, viewer *app, const controls *keys, uint32_t draw_calls, bool on_warp) {
    const orr_client_state *state = app->state;
    words->text[0] = '\0';
    say_trouble(words, app);
    if (*state->match) say_match(words, app);
    if (on_warp) say(words, NEXT, "on WARP");
    snprintf(words->headline, sizeof words->headline, "%.*s", (int)sizeof words->headline - 1, words->text);
    for (char *end; (end = strchr(words->headline, '\n'));) *end = ' ';
    if (*state->match) {
        say(words, BELOW, "%g ticks/s", state->status.tick_rate);
        say(words, NEXT, "%.0f snapshots/s", words->snapshots_per_s);
        say(words, NEXT, "%.1f kB/s", words->bytes_per_s / 1000);
        say(words, NEXT, "ping %.0f ms", state->round_trip_s * 1000);
        say(words, BELOW, "%.0f fps", words->frames_per_s);
        say(words, NEXT, "%u bodies", app->world.body_count);
        say(words, NEXT, "%u draw calls", draw_calls);
        say_camera(words, app);
        if (!keys->shows_help) say(words, NEXT, "F1: keys");
        say_game(words, orr_client_props(app->client));
        if (*app->announcement &&
            (state->ended || orr_steady_time_s() < app->announced_at_s + ANNOUNCEMENT_S))
            say(words, BELOW, "%s", app->announcement);
        if (!viewer_is_loaded(app) && state->phase == ORR_CLIENT_JOINED) say(words, BELOW, "Loading...");
    }
    if (app->scene.rows_drawn < app->world.count)
        say(words, BELOW, "There are too many shapes to draw them all.");
    size_t used = strlen(words->text);
    if (keys->shows_help)
        snprintf(words->text + used, sizeof words->text - used, "\n\n%s", controls_help(app));
}
