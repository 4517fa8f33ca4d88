// Finding, in a script's text, every name that it might assign to. Only such locals need watching.
//
// It errs on one side alone: a name in a string, a comment, a constructor or a list of arguments may be taken
// for a target, which only costs time.
#include "rules/host.h"

static const char SPACE[] = " \t\r\n\v\f";

typedef struct word {
    const char *at;
    size_t length;
} word;

static bool is_word_byte(char byte) {
    return byte == '_' || (byte >= '0' && byte <= '9') || (byte >= 'a' && byte <= 'z') ||
           (byte >= 'A' && byte <= 'Z');
}

static bool is(word found, const char *text) {
    return found.length == strlen(text) && memcmp(found.at, text, found.length) == 0;
}

// On one line, so that the first cannot be the end of a comment.
static bool are_adjacent(word first, word second) {
    return first.at + first.length + strspn(first.at + first.length, " ") == second.at;
}

static void note(lua_State *lua, word name) {
    lua_pushlstring(lua, name.at, name.length);
    lua_pushboolean(lua, true);
    lua_rawset(lua, -3);
}

// A target is followed by = or a comma, or comes after `function`. A comment may stand between.
void rules_note_assignments(lua_State *lua, const char *text) {
    rules_push_slot(lua, SLOT_ASSIGNED);
    word previous = {text};
    bool declares = false;
    for (word now = {text}; *now.at; now = (word){now.at + ORR_MAX(now.length, 1)}) {
        while (is_word_byte(now.at[now.length])) now.length++;
        if (now.length == 0) continue;
        const char *next = now.at + now.length + strspn(now.at + now.length, SPACE);
        bool comment = next[0] == '-' && next[1] == '-', names_function = is(previous, "function");
        declares = (is(previous, "local") || (declares && names_function)) && are_adjacent(previous, now);
        if (!declares && (names_function || comment || next[0] == ',' || (next[0] == '=' && next[1] != '=')))
            note(lua, now);
        if (comment && is(now, "function")) note(lua, (word){""});
        previous = now;
    }
    lua_pop(lua, 1);
}

// The empty name stands for all.
bool rules_may_assign(lua_State *lua, const char *name) {
    int top = lua_gettop(lua);
    rules_push_slot(lua, SLOT_ASSIGNED);
    bool may = lua_getfield(lua, top + 1, name) != LUA_TNIL || lua_getfield(lua, top + 1, "") != LUA_TNIL;
    lua_settop(lua, top);
    return may;
}
