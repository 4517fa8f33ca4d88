// Errors, warnings and notes, and the places in the script that they name.
#include "base/error.h"
#include "rules/host.h"
#include "schema/text.h"

#include <stdarg.h>
#include <stdlib.h>

enum { MAX_NOTE_BYTES = 1000, MAX_WAITING_BYTES = 16 << 10, MAX_WARNINGS = 100 };

static rules_place place_of(const lua_Debug *function, int line) {
    rules_place place = {.line = line};
    memcpy(place.file, function->short_src, strlen(function->short_src));
    return place;
}

// A limit can be passed anywhere, as just after table.unpack has filled the stack, so no room is taken for
// granted here.
rules_place rules_entry(lua_State *lua) {
    lua_Debug function;
    if (!lua_checkstack(lua, 1)) return rules_of(lua)->script;
    if (rules_push_slot(lua, SLOT_ENTRY) != LUA_TFUNCTION) {
        lua_pop(lua, 1);
        return rules_of(lua)->script;
    }
    lua_getinfo(lua, ">S", &function);
    return function.linedefined > 0 ? place_of(&function, function.linedefined) : rules_of(lua)->script;
}

rules_place rules_here(lua_State *lua) {
    lua_Debug frame;
    for (int level = 0; lua_getstack(lua, level, &frame); level++) {
        lua_getinfo(lua, "Sl", &frame);
        if (frame.currentline > 0) return place_of(&frame, frame.currentline);
    }
    return rules_entry(lua);
}

// Whether it starts as "file:12:" does.
static bool has_place(const char *message) {
    const char *colon = strchr(message, ':');
    size_t digits = colon ? strspn(colon + 1, "0123456789") : 0;
    return digits > 0 && colon[1 + digits] == ':';
}

int rules_locate_error(lua_State *lua) {
    if (rules_of(lua)->fault.status != ORR_OK) return 1;
    const char *message = rules_push_text(lua, 1, NULL);
    if (has_place(message)) return 1;
    rules_place place = rules_here(lua);
    lua_pushfstring(lua, "%s:%d: %s", place.file, place.line, message);
    return 1;
}

void rules_set_fault(orr_rules *rules, const char *message) {
    orr_error *fault = &rules->fault;
    if (!message) message = "the script failed";
    rules_place place = rules_entry(rules->lua);
    orr_fail(fault, ORR_INVALID, "%s:%d: ", place.file, place.line);
    size_t length = has_place(message) ? 0 : strlen(fault->message);
    orr_escape(fault->message + length, sizeof fault->message - length, message);
}

static void describe_fault(lua_State *lua, char *text, size_t capacity, const char *format, va_list values) {
    rules_place place = rules_here(lua);
    int length = snprintf(text, capacity, "%s:%d: ", place.file, place.line);
    vsnprintf(text + length, capacity - (size_t)length, format, values); // NOLINT(clang-analyzer-valist.*)
}

static _Noreturn void raise_text(lua_State *lua, const char *text) {
    luaL_checkstack(lua, 1, NULL);
    lua_pushstring(lua, text);
    lua_error(lua);
    abort();
}

void rules_stop(lua_State *lua, orr_status status, const char *format, ...) {
    orr_rules *rules = rules_of(lua);
    char text[sizeof rules->fault.message];
    va_list values;
    va_start(values, format);
    describe_fault(lua, text, sizeof text, format, values);
    va_end(values);
    if (rules->fault.status == ORR_OK) {
        rules_set_fault(rules, text);
        rules->fault.status = status;
    }
    raise_text(lua, text);
}

void rules_raise(lua_State *lua, const char *format, ...) {
    char text[sizeof(orr_error)];
    va_list values;
    va_start(values, format);
    describe_fault(lua, text, sizeof text, format, values);
    va_end(values);
    raise_text(lua, text);
}

void rules_note(orr_rules *rules, const char *text) {
    if (rules->notes_taken == rules->notes.size) rules->notes_taken = rules->notes.size = 0;
    if (rules->notes.size >= MAX_WAITING_BYTES) return;
    char line[MAX_NOTE_BYTES];
    orr_escape(line, sizeof line, text);
    orr_buffer_append(&rules->notes, line, strlen(line) + 1);
    if (rules->notes.size < MAX_WAITING_BYTES) return;
    rules_place place = rules_here(rules->lua);
    snprintf(line, sizeof line,
             "%s:%d: warning: the script says too much; the rest of this tick's lines are left out",
             place.file, place.line);
    orr_buffer_append(&rules->notes, line, strlen(line) + 1);
}

void rules_warn(orr_rules *rules, rules_place place, const char *text) {
    if (rules->warned.count == MAX_WARNINGS) return;
    for (uint32_t i = 0; i < rules->warned.count; i++)
        if (rules->warned.items[i].line == place.line && strcmp(rules->warned.items[i].file, place.file) == 0)
            return;
    *ORR_APPEND(&rules->warned) = place;
    char line[MAX_NOTE_BYTES];
    snprintf(line, sizeof line, "%s:%d: warning: %s", place.file, place.line, text);
    rules_note(rules, line);
}

const char *orr_rules_next_note(orr_rules *rules) {
    if (!rules || rules->notes_taken == rules->notes.size) return NULL;
    const char *note = (const char *)rules->notes.data + rules->notes_taken;
    rules->notes_taken += strlen(note) + 1;
    return note;
}

const orr_error *orr_rules_fault(const orr_rules *rules) {
    return rules && rules->fault.status != ORR_OK ? &rules->fault : NULL;
}
