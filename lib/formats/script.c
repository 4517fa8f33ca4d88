// A --commands file. Each line is read again at its tick: the text is far smaller than the command.
#include "formats/script.h"

#include "base/error.h"
#include "formats/json.h"
#include "schema/fields.h"
#include "schema/schema.h"

static const orr_field line_fields[] = {
    {ORR_FIELD("tick", orr_whole, orr_script_line, tick), ORR_RANGE(1, ORR_MAX_ID), .required = ORR_ALWAYS},
};

static const orr_table line_table = {"each line", ORR_ROWS(orr_script_line, line_fields)};

static bool read_line(orr_script *script, orr_script_line *line, orr_command *command, orr_error *error) {
    orr_reading reading = {.arena = &script->arena, .error = error};
    orr_script_line keys;
    if (orr_source_text(&script->source)[line->begin] == '[') {
        orr_fail(error, ORR_INVALID,
                 "this starts a JSON list; expected JSON Lines: one command, {...}, on each line");
        return orr_blame(&script->source, line->begin, error);
    }
    const orr_value *map = orr_json_read(&script->source, line->begin, line->end, NULL, &reading);
    if (!map ||
        !orr_read_command(map, command, &(orr_binding){.table = &line_table, .object = &keys}, &reading))
        return orr_blame(&script->source, reading.offset, error);
    line->tick = keys.tick;
    return true;
}

static int compare_lines(const void *left, const void *right) {
    const orr_script_line *a = left, *b = right;
    return a->tick != b->tick ? ORR_COMPARE(a->tick, b->tick) : ORR_COMPARE(a->begin, b->begin);
}

static bool check_crowding(const orr_script *script, orr_error *error) {
    const orr_script_line *lines = script->lines.items;
    for (uint32_t i = ORR_MAX_TICK_COMMANDS; i < script->lines.count; i++) {
        if (lines[i].tick != lines[i - ORR_MAX_TICK_COMMANDS].tick) continue;
        orr_fail(error, ORR_LIMIT, "too many commands at one tick; the limit is %d", ORR_MAX_TICK_COMMANDS);
        return orr_blame(&script->source, lines[i].begin, error);
    }
    return true;
}

bool orr_script_open(orr_script *script, const char *path, orr_error *error) {
    *script = (orr_script){.source.name = path};
    if (!orr_read_file(path, &script->source.bytes, error) || !orr_json_prepare(&script->source, error))
        return false;
    const char *text = orr_source_text(&script->source);
    for (size_t at = 0; text[at += strspn(text + at, " \t\r\n")];) {
        orr_script_line line = {.begin = (uint32_t)at, .end = (uint32_t)(at + strcspn(text + at, "\n"))};
        orr_command command;
        orr_arena_reset(&script->arena);
        if (!read_line(script, &line, &command, error)) return false;
        *ORR_APPEND(&script->lines) = line;
        at = line.end;
    }
    ORR_SORT(&script->lines, compare_lines);
    return check_crowding(script, error);
}

void orr_script_free(orr_script *script) {
    orr_buffer_free(&script->source.bytes);
    ORR_RELEASE_ARRAY(&script->lines);
    ORR_RELEASE_ARRAY(&script->commands);
    orr_arena_free(&script->arena);
}

void orr_script_advance(orr_script *script, uint64_t tick) {
    orr_arena_reset(&script->arena);
    script->commands.count = 0;
    while (script->taken < script->lines.count && script->lines.items[script->taken].tick == tick)
        read_line(script, &script->lines.items[script->taken++], ORR_APPEND(&script->commands), NULL);
}

bool orr_script_blame(const orr_script *script, uint32_t index, orr_error *error) {
    return orr_blame(&script->source,
                     script->lines.items[script->taken - script->commands.count + index].begin, error);
}
