// `orrery ctl`: turns a few words into one request to a running daemon, and prints the answer.
#include "base/error.h"
#include "formats/json.h"
#include "proto/messages.h"
#include "schema/text.h"
#include "server/daemon/caller.h"
#include "server/output.h"

#include <stdio.h>

typedef struct ctl_options {
    const char *seed, *params, *players, *step_timeout; // as JSON, for the daemon to check
    bool lockstep, paused, json;
    caller_options caller;
} ctl_options;

#define OPTION(name, type, member) ORR_FIELD(name, type, ctl_options, member)

static const flag ctl_flags[] = {
    {{OPTION("--seed", orr_label, seed)}, "N", "create, reset: in place of the scene's"},
    {{OPTION("--params", orr_label, params)}, "JSON", "create, reset: a map to lay over the scene's params"},
    {{OPTION("--lockstep", orr_bools, lockstep)}, NULL, "create: tick only when a client asks for a step"},
    {{OPTION("--paused", orr_bools, paused)}, NULL, "create: wait for a resume"},
    {{OPTION("--players", orr_label, players)}, "N", "create: how many players the first step waits for"},
    {{OPTION("--step-timeout", orr_label, step_timeout)},
     "SECONDS",
     "create: how long a step waits for them"},
    {0}};

// Where a word goes in the request.
typedef struct slot {
    const char *key;
    enum { AS_TEXT, AS_JSON, AS_ENTRIES } form;
    const char *fallback;
} slot;

enum { MOST_WORDS = 3 };

typedef struct action {
    const char *name, *usage, *help;
    size_t least_words;
    slot slots[MOST_WORDS];
} action;

static const action actions[] = {
    {"list", "", "the matches, and the scenes that can be created", 0, {{0}}},
    {"create", "SCENE [MATCH]", "starts a match", 1, {{"scene"}, {"match"}}},
    {"pause", "MATCH", "stops its clock", 1, {{"match"}}},
    {"resume", "MATCH", "starts it again", 1, {{"match"}}},
    {"step",
     "MATCH [TICKS]",
     "steps one that is paused or in lock-step",
     1,
     {{"match"}, {"ticks", AS_JSON, "1"}}},
    {"reset", "MATCH", "begins a new episode", 1, {{"match"}}},
    {"end", "MATCH [RESULT]", "ends and removes it; the result is JSON", 1, {{"match"}, {"result", AS_JSON}}},
    {"command", "MATCH JSON", "applies a command", 2, {{"match"}, {"command", AS_ENTRIES}}},
    {"inspect", "MATCH BODY", "a body's state and definition", 2, {{"match"}, {"body"}}},
    {"stats", "MATCH", "how long its ticks take", 1, {{"match"}}},
    {"kick", "MATCH PLAYER [REASON]", "disconnects a player", 2, {{"match"}, {"player"}, {"reason"}}},
    {"revoke", "ID [UNTIL]", "refuses a token, and disconnects its holders", 1, {{"id"}, {"until", AS_JSON}}},
};

static void print_actions(void) {
    printf("ACTION is one of:\n");
    for (const action *each = actions; each < actions + ORR_COUNT_OF(actions); each++)
        printf("  %-8s%-23s%s\n", each->name, each->usage, each->help);
}

static const action *find_action(const char *const *operands, orr_error *error) {
    orr_guess guess = {.wrong = operands[0]};
    size_t count = 0;
    while (operands[count + 1]) count++;
    for (const action *each = actions; each < actions + ORR_COUNT_OF(actions); each++) {
        orr_guess_offer(&guess, each->name);
        if (strcmp(each->name, operands[0]) != 0) continue;
        if (count >= each->least_words && count <= MOST_WORDS && (count == 0 || each->slots[count - 1].key))
            return each;
        orr_fail(error, ORR_INVALID, "expected `orrery ctl %s%s%s`", each->name, each->usage[0] ? " " : "",
                 each->usage);
        return NULL;
    }
    orr_fail(error, ORR_INVALID, "unknown action %s; the nearest known one is \"%s\"",
             orr_quote(operands[0]).text, guess.nearest);
    return NULL;
}

static bool write_json(slot into, const char *word, orr_writer *writer, orr_reading *reading) {
    orr_source source = {.name = into.key};
    orr_buffer_append(&source.bytes, word, strlen(word));
    const orr_value *value = orr_json_prepare(&source, reading->error)
                                 ? orr_json_read(&source, 0, source.bytes.size, NULL, reading)
                                 : NULL;
    orr_buffer_free(&source.bytes);
    if (!value || (into.form == AS_ENTRIES && value->type != ORR_MAP))
        return orr_fail(reading->error, ORR_INVALID, "the %s is %s; expected %s", into.key,
                        orr_quote(word).text,
                        into.form == AS_ENTRIES ? "a JSON map" : "a number, or other JSON");
    if (into.form == AS_JSON) orr_write_value(orr_key(writer, into.key), value);
    for (const orr_value *item = into.form == AS_ENTRIES ? value->first : NULL; item; item = item->next)
        orr_write_value(orr_key(writer, item->key), item);
    return true;
}

static bool write_slot(slot into, const char *word, orr_writer *writer, orr_reading *reading) {
    if (!word) word = into.fallback;
    if (!word) return true;
    bool is_id = strcmp(into.key, "body") == 0 && word[0] && !word[strspn(word, "0123456789")];
    if (is_id) into.form = AS_JSON;
    if (into.form != AS_TEXT) return write_json(into, word, writer, reading);
    orr_write_string(orr_key(writer, into.key), word);
    return true;
}

static bool write_request(const action *asked, const char *const *words, const ctl_options *given,
                          orr_buffer *frame, orr_reading *reading) {
    orr_writer writer;
    orr_open_frame(&writer, frame, asked->name);
    orr_write_number(orr_key(&writer, "seq"), 1);
    bool good = write_slot((slot){"seed", AS_JSON}, given->seed, &writer, reading) &&
                write_slot((slot){"params", AS_JSON}, given->params, &writer, reading) &&
                write_slot((slot){"players", AS_JSON}, given->players, &writer, reading) &&
                write_slot((slot){"step_timeout", AS_JSON}, given->step_timeout, &writer, reading);
    for (size_t i = 0; good && i < MOST_WORDS && asked->slots[i].key; i++, words += *words != NULL)
        good = write_slot(asked->slots[i], *words, &writer, reading);
    if (given->lockstep) orr_write_bool(orr_key(&writer, "lockstep"), true);
    if (given->paused) orr_write_bool(orr_key(&writer, "paused"), true);
    // Nobody reads the snapshot that answers these.
    if (strcmp(asked->name, "step") == 0 || strcmp(asked->name, "reset") == 0)
        good = good && write_slot((slot){"bodies", AS_JSON}, "[]", &writer, reading);
    orr_close_frame(&writer);
    return good;
}

// Text goes without its quotes, and never commands the terminal.
static void print_value(const orr_value *value, int width) {
    orr_buffer json = {0};
    if (value && value->type != ORR_STRING)
        orr_write_value(&(orr_writer){.encoding = &orr_json, .out = &json}, value);
    orr_buffer_append(&json, "", 1);
    const char *text = value && value->type == ORR_STRING ? value->text : (const char *)json.data;
    size_t capacity = 4 * strlen(text) + 8;
    char *shown = orr_alloc(capacity);
    orr_escape(shown, capacity, text);
    printf("%-*s", width, shown);
    orr_free(shown);
    orr_buffer_free(&json);
}

static void print_words(const orr_value *list) {
    for (const orr_value *item = list && list->type == ORR_LIST ? list->first : NULL; item;
         item = item->next) {
        putchar(' ');
        print_value(item, 0);
    }
    putchar('\n');
}

static const char *state_of(const orr_value *listed) {
    static const char *const states[] = {"moving", "ended", "paused", "lockstep"};
    for (size_t i = 0; i < ORR_COUNT_OF(states); i++) {
        const orr_value *value = orr_value_get(listed, states[i]);
        if (value && value->type == ORR_BOOL && value->boolean) return states[i];
    }
    return "running";
}

static void print_list(const orr_value *matches, const orr_value *scenes) {
    static const struct {
        const char *key;
        int width;
    } columns[] = {{"match", 19}, {"scene", 19}, {"tick", 9}, {"bodies", 7}, {"clients", 7}, {"node", 15}};
    bool has_nodes = false;
    for (const orr_value *each = matches->first; each; each = each->next)
        has_nodes = has_nodes || orr_value_get(each, "node");
    size_t column_count = ORR_COUNT_OF(columns) - !has_nodes;
    for (size_t i = 0; i < column_count; i++) printf("%-*s ", columns[i].width, columns[i].key);
    printf("state     players\n");
    for (const orr_value *each = matches->first; each; each = each->next) {
        for (size_t i = 0; i < column_count; i++) {
            print_value(orr_value_get(each, columns[i].key), columns[i].width);
            putchar(' ');
        }
        printf("%-9s", state_of(each));
        print_words(orr_value_get(each, "players"));
    }
    if (!scenes) return;
    printf("\nscenes:");
    print_words(scenes);
}

static void print_answer(const orr_value *ack, bool json) {
    const orr_value *matches = orr_value_get(ack, "matches");
    if (!json && matches && matches->type == ORR_LIST) {
        print_list(matches, orr_value_get(ack, "scenes"));
        return;
    }
    json_result result;
    orr_writer *writer = json ? result_open(&result) : NULL;
    for (const orr_value *entry = ack->first; entry; entry = entry->next) {
        if (strcmp(entry->key, "type") == 0 || strcmp(entry->key, "seq") == 0) continue;
        if (json) {
            orr_write_value(orr_key(writer, entry->key), entry);
            continue;
        }
        print_value(&(orr_value){.type = ORR_STRING, .text = entry->key}, 10);
        putchar(' ');
        print_value(entry, 0);
        putchar('\n');
    }
    if (json) result_print(&result);
}

static exit_status ctl_main(const void *options, const char *const *operands) {
    const ctl_options *given = options;
    orr_error error;
    orr_arena arena = {0};
    orr_buffer frame = {0};
    caller daemon = {0};
    const action *asked = find_action(operands, &error);
    bool ready = asked && write_request(asked, operands + 1, given, &frame, &(orr_reading){&arena, &error}) &&
                 caller_open(&daemon, &given->caller, &error);
    const orr_value *ack = ready ? caller_ask(&daemon, orr_buffer_bytes(&frame), &error) : NULL;
    if (ack) print_answer(ack, given->json);
    caller_close(&daemon);
    orr_buffer_free(&frame);
    orr_arena_free(&arena);
    if (ack) return EXIT_DONE;
    orr_blame_file("orrery ctl", &error);
    return refuse(&error);
}

const subcommand ctl_subcommand = {
    .name = "ctl",
    .operands = "ACTION [WORD...]",
    .summary = "List, create, pause, step and end the matches of a running daemon",
    .print_notes = print_actions,
    .groups = FLAG_GROUPS({caller_flags, offsetof(ctl_options, caller)}, {ctl_flags},
                          {json_flags, offsetof(ctl_options, json)}),
    .options_size = sizeof(ctl_options),
    .run = ctl_main,
};
