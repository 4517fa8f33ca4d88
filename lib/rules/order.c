// Going through a table in an order that depends on its keys alone: booleans, bodies, numbers, then strings.
//
// Lua's own order depends on addresses and on a table's past.
#include "rules/host.h"

enum { STEPS_A_KEY = 4 };

rules_key rules_key_at(lua_State *lua, int index) {
    rules_key key = {.type = lua_type(lua, index), .is_integer = true};
    switch (key.type) {
    case LUA_TBOOLEAN: key.integer = lua_toboolean(lua, index); break;
    case LUA_TLIGHTUSERDATA: key.integer = (lua_Integer)rules_to_body(lua, index); break;
    case LUA_TSTRING: key.text = lua_tolstring(lua, index, &key.length); break;
    case LUA_TNUMBER:
        key.integer = lua_tointegerx(lua, index, NULL);
        key.is_integer = lua_isinteger(lua, index);
        if (!key.is_integer) key.number = lua_tonumber(lua, index);
        break;
    default:
        rules_raise(
            lua,
            "a table has a %s as a key, which has no order; expected strings, numbers, booleans or bodies",
            key.type == LUA_TUSERDATA ? "vector" : lua_typename(lua, key.type));
    }
    return key;
}

static double number_of(const rules_key *key) {
    return key->is_integer ? (double)key->integer : key->number;
}

static int compare_keys(const void *left, const void *right) {
    const rules_key *a = left, *b = right;
    if (a->type != b->type) return a->type - b->type;
    if (a->type == LUA_TSTRING) {
        int order = memcmp(a->text, b->text, ORR_MIN(a->length, b->length));
        return order ? order : ORR_COMPARE(a->length, b->length);
    }
    if (a->is_integer && b->is_integer) return ORR_COMPARE(a->integer, b->integer);
    // A float that is a key equals no integer, but the largest integers round to one.
    return number_of(a) != number_of(b) ? ORR_COMPARE(number_of(a), number_of(b))
                                        : b->is_integer - a->is_integer;
}

void rules_push_key(lua_State *lua, const rules_key *key) {
    if (key->type == LUA_TSTRING)
        lua_pushlstring(lua, key->text, key->length);
    else if (key->type == LUA_TBOOLEAN)
        lua_pushboolean(lua, (int)key->integer);
    else if (key->type == LUA_TLIGHTUSERDATA)
        rules_push_body(lua, (orr_id)key->integer);
    else if (key->is_integer)
        lua_pushinteger(lua, key->integer);
    else
        lua_pushnumber(lua, key->number);
}

uint32_t rules_sort_keys(lua_State *lua, int table) {
    orr_rules *rules = rules_of(lua);
    uint32_t first = rules->keys.count;
    size_t bytes = 0;
    bool in_order = true;
    table = lua_absindex(lua, table);
    for (lua_pushnil(lua); lua_next(lua, table); lua_pop(lua, 1)) {
        rules_key key = rules_key_at(lua, -2);
        bytes += key.length;
        if (in_order && rules->keys.count > first)
            in_order = compare_keys(&rules->keys.items[rules->keys.count - 1], &key) < 0;
        *ORR_APPEND(&rules->keys) = key;
    }
    uint32_t count = rules->keys.count - first;
    rules_charge(lua, 1 + count * STEPS_A_KEY + bytes / BYTES_A_STEP);
    if (!in_order) orr_sort(&rules->keys.items[first], count, sizeof(rules_key), compare_keys);
    return first;
}

lua_Integer rules_list_keys(lua_State *lua, int table) {
    orr_rules *rules = rules_of(lua);
    uint32_t first = rules_sort_keys(lua, table), count = rules->keys.count - first;
    lua_createtable(lua, (int)count, 0);
    for (uint32_t i = 0; i < count; i++) {
        rules_push_key(lua, &rules->keys.items[first + i]);
        lua_rawseti(lua, -2, i + 1);
    }
    rules->keys.count = first;
    return count;
}

// Its upvalues are the table, the keys that it had, and how many of them are done.
static int next_pair(lua_State *lua) {
    lua_Integer done = lua_tointeger(lua, lua_upvalueindex(3));
    do {
        rules_charge(lua, 1);
        lua_settop(lua, 0);
        if (lua_rawgeti(lua, lua_upvalueindex(2), ++done) == LUA_TNIL) return 1;
        lua_pushvalue(lua, 1);
    } while (lua_rawget(lua, lua_upvalueindex(1)) == LUA_TNIL);
    lua_pushinteger(lua, done);
    lua_replace(lua, lua_upvalueindex(3));
    return 2;
}

int rules_pairs(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    if (luaL_getmetafield(lua, 1, "__pairs") != LUA_TNIL) {
        lua_pushvalue(lua, 1);
        lua_call(lua, 1, 3);
        return 3;
    }
    rules_push_contents(lua, 1);
    rules_list_keys(lua, -1);
    lua_pushinteger(lua, 0);
    lua_pushcclosure(lua, next_pair, 3);
    return 1;
}

int rules_next(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 2);
    rules_push_contents(lua, 1);
    rules_key after = lua_isnil(lua, 2) ? (rules_key){LUA_TNIL} : rules_key_at(lua, 2), least = {LUA_TNIL};
    for (lua_pushnil(lua); lua_next(lua, 3); lua_pop(lua, 1)) {
        rules_key key = rules_key_at(lua, -2);
        rules_charge(lua, STEPS_A_KEY + key.length / BYTES_A_STEP);
        if (compare_keys(&key, &after) > 0 && (least.type == LUA_TNIL || compare_keys(&key, &least) < 0))
            least = key;
    }
    if (least.type == LUA_TNIL) {
        lua_pushnil(lua);
        return 1;
    }
    rules_push_key(lua, &least);
    lua_pushvalue(lua, -1);
    lua_rawget(lua, 3);
    return 2;
}
