// Lua's string patterns, matched with a count of the work. Lua's own matcher can backtrack for ever.
#pragma once

#include <lua.h>
#include <stdbool.h>

enum { MAX_CAPTURES = 32 };

typedef struct pattern_capture {
    size_t begin, end;
    bool is_position;
} pattern_capture;

typedef struct pattern {
    const struct pattern_item *items;
    bool anchored;
    int capture_count;
    // Of the latest match.
    pattern_capture whole, captures[MAX_CAPTURES];
} pattern;

// Pushes a userdata that holds it. Unless it `may_anchor`, a leading ^ stands for itself.
pattern *pattern_compile(lua_State *lua, const char *text, size_t length, bool may_anchor);
// Finds the first match that starts at or after `from` and does not end at `not_ending_at`.
bool pattern_search(lua_State *lua, pattern *self, const char *subject, size_t length, size_t from,
                    size_t not_ending_at);
