// Metatables, and the raw functions that go round them.
//
// A table gets a private copy of the script's metamethods. So a constant can serve as a metatable, and no
// script can slip in the metamethods that depend on the collector or that Lua runs with no count of
// instructions.
#include "rules/host.h"
#include "schema/text.h"

static const char *const unsupported[] = {"__gc", "__mode", "__close", NULL};

bool rules_push_contents(lua_State *lua, int table) {
    table = lua_absindex(lua, table);
    if (lua_getmetatable(lua, table)) {
        bool constant = lua_rawgeti(lua, -1, META_CONTENTS) == LUA_TTABLE;
        lua_remove(lua, -2);
        if (constant) return true;
        lua_pop(lua, 1);
    }
    lua_pushvalue(lua, table);
    return false;
}

static bool has_item(lua_State *lua, int table, lua_Integer index) {
    bool has = lua_rawgeti(lua, table, index) != LUA_TNIL;
    lua_pop(lua, 1);
    return has;
}

// Where a list has holes, Lua's length depends on how the table grew, which a restored one cannot know.
static int length(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    rules_push_contents(lua, 1);
    lua_Integer present = 0, absent = 1;
    for (; absent < LUA_MAXINTEGER / 2 && has_item(lua, -1, absent); absent *= 2) present = absent;
    while (absent - present > 1) {
        lua_Integer middle = present + (absent - present) / 2;
        *(has_item(lua, -1, middle) ? &present : &absent) = middle;
    }
    lua_pushinteger(lua, present);
    return 1;
}

static void push_plain_metatable(lua_State *lua) {
    lua_createtable(lua, 1, 2);
    lua_pushcfunction(lua, length);
    lua_setfield(lua, -2, "__len");
}

static void push_copy(lua_State *lua, int original) {
    push_plain_metatable(lua);
    int copy = lua_gettop(lua);
    lua_pushvalue(lua, original);
    lua_rawseti(lua, copy, META_ORIGINAL);
    rules_push_contents(lua, original);
    for (lua_pushnil(lua); lua_next(lua, copy + 1); lua_pop(lua, 1)) {
        rules_charge(lua, 2);
        if (lua_type(lua, -2) != LUA_TSTRING || strncmp(lua_tostring(lua, -2), "__", 2) != 0) continue;
        if (orr_word_index(unsupported, lua_tostring(lua, -2)) >= 0)
            rules_raise(lua, "rules cannot use the metamethods __gc, __mode and __close");
        lua_pushvalue(lua, -2);
        lua_pushvalue(lua, -2);
        lua_rawset(lua, copy);
    }
    lua_settop(lua, copy);
}

void rules_set_metatable(lua_State *lua, int table) {
    int original = lua_gettop(lua);
    table = lua_absindex(lua, table);
    if (!rules_push_contents(lua, original)) {
        push_copy(lua, original);
    } else if (lua_getmetatable(lua, original) && lua_rawgeti(lua, -1, META_COPY) == LUA_TNIL) {
        // A constant cannot change, so one copy serves for ever.
        push_copy(lua, original);
        lua_pushvalue(lua, -1);
        lua_rawseti(lua, -4, META_COPY);
    }
    lua_setmetatable(lua, table);
    lua_settop(lua, original - 1);
}

int rules_push_metatable(lua_State *lua, int table) {
    if (!lua_istable(lua, table) || !lua_getmetatable(lua, table)) {
        lua_pushnil(lua);
        return LUA_TNIL;
    }
    int type = lua_rawgeti(lua, -1, META_ORIGINAL);
    lua_remove(lua, -2);
    return type;
}

static void check_changeable(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    luaL_argcheck(lua, !rules_push_contents(lua, 1), 1, "it is a constant; keep what changes in `state`");
    lua_pop(lua, 1);
}

static int set_metatable(lua_State *lua) {
    lua_settop(lua, 2);
    check_changeable(lua);
    luaL_argexpected(lua, lua_isnil(lua, 2) || lua_istable(lua, 2), 2, "nil or table");
    if (lua_istable(lua, 2)) {
        rules_set_metatable(lua, 1);
    } else {
        rules_push_slot(lua, SLOT_PLAIN);
        lua_setmetatable(lua, 1);
    }
    lua_settop(lua, 1);
    return 1;
}

static int get_metatable(lua_State *lua) {
    rules_push_metatable(lua, 1);
    return 1;
}

static int raw_get(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 2);
    rules_push_contents(lua, 1);
    lua_pushvalue(lua, 2);
    lua_rawget(lua, -2);
    return 1;
}

static int raw_set(lua_State *lua) {
    lua_settop(lua, 3);
    check_changeable(lua);
    lua_rawset(lua, 1);
    return 1;
}

static int raw_length(lua_State *lua) {
    if (lua_type(lua, 1) != LUA_TSTRING) return length(lua);
    lua_len(lua, 1);
    return 1;
}

void rules_open_metatables(lua_State *lua) {
    static const luaL_Reg functions[] = {{"setmetatable", set_metatable},
                                         {"getmetatable", get_metatable},
                                         {"rawget", raw_get},
                                         {"rawset", raw_set},
                                         {"rawlen", raw_length},
                                         {0}};
    luaL_setfuncs(lua, functions, 0);
    push_plain_metatable(lua);
    rules_pop_to_slot(lua, SLOT_PLAIN);
}
