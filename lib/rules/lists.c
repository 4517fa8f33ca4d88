// The table `table`. Lua's own functions loop for as long as a script says, and its sort asks the clock for
// pivots.
#include "rules/host.h"
#include "schema/table.h"

#include <lualib.h>

static void charge_range(lua_State *lua, lua_Integer first, lua_Integer last) {
    if (first <= last) rules_charge(lua, (uint64_t)last - (uint64_t)first);
}

// A __len may answer differently each time, so each function asks once.
static lua_Integer length_of_list(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_Integer length = luaL_len(lua, 1);
    luaL_argcheck(lua, length >= 0 && length < INT32_MAX, 1, "its length is out of range");
    return length;
}

static void copy_item(lua_State *lua, lua_Integer from, lua_Integer to) {
    rules_charge(lua, 2);
    lua_geti(lua, 1, from);
    lua_seti(lua, 1, to);
}

static int insert(lua_State *lua) {
    lua_Integer end = length_of_list(lua) + 1;
    if (lua_gettop(lua) != 2 && lua_gettop(lua) != 3)
        rules_raise(lua, "wrong number of arguments to 'insert'");
    lua_Integer at = lua_gettop(lua) == 3 ? luaL_checkinteger(lua, 2) : end;
    luaL_argcheck(lua, at >= 1 && at <= end, 2, "position out of bounds");
    for (lua_Integer i = end; i > at; i--) copy_item(lua, i - 1, i);
    lua_seti(lua, 1, at);
    return 0;
}

static int remove_item(lua_State *lua) {
    lua_Integer length = length_of_list(lua), at = luaL_optinteger(lua, 2, length);
    luaL_argcheck(lua, at == length || (at >= 1 && at <= length + 1), 2, "position out of bounds");
    lua_geti(lua, 1, at);
    for (; at < length; at++) copy_item(lua, at + 1, at);
    lua_pushnil(lua);
    lua_seti(lua, 1, at);
    return 1;
}

static int move(lua_State *lua) {
    charge_range(lua, luaL_checkinteger(lua, 2), luaL_checkinteger(lua, 3));
    return rules_call_original(lua);
}

static int concat(lua_State *lua) {
    lua_settop(lua, 4);
    if (lua_isnil(lua, 4)) {
        lua_pushinteger(lua, length_of_list(lua));
        lua_replace(lua, 4);
    }
    charge_range(lua, luaL_optinteger(lua, 3, 1), luaL_checkinteger(lua, 4));
    return rules_call_original(lua);
}

// Places on the stack during a sort.
enum { LIST = 1, ORDER, FROM, TO };

static bool comes_before(lua_State *lua, lua_Integer a, lua_Integer b) {
    rules_charge(lua, 4);
    lua_pushvalue(lua, ORDER);
    lua_rawgeti(lua, FROM, a);
    lua_rawgeti(lua, FROM, b);
    if (lua_isnil(lua, ORDER))
        lua_pushboolean(lua, lua_compare(lua, -2, -1, LUA_OPLT));
    else
        lua_call(lua, 2, 1);
    bool before = lua_toboolean(lua, -1);
    lua_settop(lua, TO);
    return before;
}

static void merge(lua_State *lua, lua_Integer begin, lua_Integer middle, lua_Integer end) {
    for (lua_Integer to = begin, left = begin, right = middle; to < end; to++) {
        bool from_right = left == middle || (right < end && comes_before(lua, right, left));
        lua_rawgeti(lua, FROM, from_right ? right++ : left++);
        lua_rawseti(lua, TO, to);
    }
}

// A merge sort, so equal items keep their order.
static int sort(lua_State *lua) {
    lua_Integer length = length_of_list(lua), end = length + 1;
    if (!lua_isnoneornil(lua, ORDER)) luaL_checktype(lua, ORDER, LUA_TFUNCTION);
    rules_charge(lua, (uint64_t)length);
    lua_settop(lua, ORDER);
    lua_createtable(lua, (int)length, 0);
    lua_createtable(lua, (int)length, 0);
    for (lua_Integer i = 1; i < end; i++) {
        lua_geti(lua, LIST, i);
        lua_rawseti(lua, FROM, i);
    }
    for (lua_Integer run = 1; run < length; run *= 2) {
        for (lua_Integer at = 1; at < end; at += 2 * run)
            merge(lua, at, ORR_MIN(at + run, end), ORR_MIN(at + 2 * run, end));
        lua_insert(lua, FROM);
    }
    for (lua_Integer i = 1; i < end; i++) {
        lua_rawgeti(lua, FROM, i);
        lua_seti(lua, LIST, i);
    }
    return 0;
}

void rules_open_lists(lua_State *lua) {
    static const luaL_Reg ours[] = {{"insert", insert}, {"remove", remove_item}, {"sort", sort}, {0}};
    static const luaL_Reg wrappers[] = {{"concat", concat}, {"move", move}, {0}};
    luaL_setfuncs(lua, ours, 0);
    rules_adopt(lua, luaopen_table, ORR_WORDS("pack", "unpack"), wrappers);
}
