// Reading the requests of a replay.
#include "server/replay/requests.h"

#include "base/error.h"
#include "schema/text.h"
#include "server/replay/marks.h"

#include <ctype.h>
#include <math.h>

#define MIN_SPEED 0.1
#define MAX_SPEED 16.0

static const char *const type_names[] = {
    [ASK_PLAY] = "play",   [ASK_RESUME] = "resume", [ASK_PAUSE] = "pause",
    [ASK_STEP] = "step",   [ASK_SEEK] = "seek",     [ASK_FOLLOW] = "follow",
    [ASK_MARKS] = "marks", [ASK_LIST] = "list",     NULL};

#define KEY(name, type, member) ORR_FIELD(name, type, replay_request, member)
#define OF(type) .only = ORR_VARIANT(type)
#define ANY_WHOLE ORR_RANGE(0, ORR_MAX_ID)

static const orr_field fields[] = {
    {KEY("type", orr_word, type), .words = type_names, .required = ORR_ALWAYS},
    {KEY("seq", orr_whole, seq), ANY_WHOLE, .required = ORR_ALWAYS},
    {KEY("match", orr_label, match)},
    {KEY("speed", orr_doubles, order.speed), ORR_WITHIN(MAX_SPEED), OF(ASK_PLAY),
     .given_at = offsetof(replay_request, has_speed)},
    {KEY("tick", orr_whole, order.tick), ANY_WHOLE, OF(ASK_PAUSE) | ORR_VARIANT(ASK_SEEK),
     .required = ORR_VARIANT(ASK_SEEK), .given_at = offsetof(replay_request, has_tick)},
    {KEY("ticks", orr_doubles, order.ticks), ORR_WITHIN((double)ORR_MAX_ID), OF(ASK_STEP),
     .required = ORR_VARIANT(ASK_STEP)},
    {KEY("from", orr_whole, from), ANY_WHOLE, OF(ASK_MARKS)},
    {KEY("to", orr_whole, to), ANY_WHOLE, OF(ASK_MARKS)},
    {KEY("limit", orr_whole, most_marks), ORR_RANGE(1, MAX_MARKS), OF(ASK_MARKS)},
    {KEY("player", orr_label, query.player), OF(ASK_LIST)},
    {KEY("since", orr_label, query.since), OF(ASK_LIST)},
    {KEY("until", orr_label, query.until), OF(ASK_LIST)},
    {KEY("limit", orr_whole, query.limit), ORR_RANGE(1, 1000), OF(ASK_LIST)},
    {KEY("offset", orr_whole, query.offset), ORR_RANGE(0, UINT32_MAX), OF(ASK_LIST)},
};

static bool check_time(const char *key, const char *text, orr_error *error) {
    static const char pattern[] = "0000-00-00T00:00:00Z";
    size_t at = 0;
    while (text && text[at] && pattern[at] == (isdigit((unsigned char)text[at]) ? '0' : text[at])) at++;
    return !text || !text[at] ||
           orr_fail(error, ORR_INVALID,
                    "\"%s\" is %s; expected a time such as \"2026-01-31T23:59:59Z\", or the start of one",
                    key, orr_quote(text).text);
}

static const char *find_conflict(const void *object, orr_error *error) {
    const replay_request *request = object;
    const head_order *order = &request->order;
    // A client that has only float32 may be a hair below the least.
    if (request->has_speed && (float)fabs(order->speed) < (float)MIN_SPEED) {
        orr_fail(error, ORR_INVALID, "\"speed\" is %g; expected %g to %g, or in reverse %g to %g",
                 order->speed, MIN_SPEED, MAX_SPEED, -MAX_SPEED, -MIN_SPEED);
        return "speed";
    }
    if (order->ticks != floor(order->ticks)) {
        orr_fail(error, ORR_INVALID, "\"ticks\" is %g; expected a whole number", order->ticks);
        return "ticks";
    }
    if (!check_time("since", request->query.since, error)) return "since";
    return check_time("until", request->query.until, error) ? NULL : "until";
}

static const replay_request defaults = {.to = ORR_MAX_ID, .most_marks = DEFAULT_MARKS, .query.limit = 100};

static const orr_table table = {"a request",
                                ORR_ROWS(replay_request, fields),
                                .defaults = &defaults,
                                .tagged = true,
                                .variant_at = offsetof(replay_request, type),
                                .conflict = find_conflict};

bool is_replay_request(const orr_value *map) {
    const orr_value *type = orr_value_get(map, "type");
    return type && type->type == ORR_STRING && orr_word_index(type_names, type->text) >= 0;
}

bool replay_request_read(const orr_value *map, replay_request *request, orr_reading *reading) {
    if (!orr_read_struct(&table, map, request, reading)) return false;
    head_order *order = &request->order;
    if (request->has_tick) order->place = GO_TO;
    if (request->type == ASK_PLAY || request->type == ASK_RESUME) order->motion = PLAY;
    if (request->type == ASK_PAUSE || request->type == ASK_STEP) order->motion = PAUSE;
    if (request->type == ASK_STEP) order->place = GO_BY;
    if (request->type == ASK_FOLLOW) *order = (head_order){PLAY, 1, GO_TO_END};
    return true;
}
