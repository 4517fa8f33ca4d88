// Making sure that only `state` lives on: once the script has loaded, all else that it can reach is constant.
//
// A table's entries move behind a metatable that refuses writes. Lua has no such guard for a local, so those
// that the script might assign to are compared after each hook. The walk numbers every table and function in
// an order that each load repeats, which is how a saved state can refer to one.
#include "rules/host.h"
#include "schema/text.h"

// Places on the stack during the walk.
typedef struct walk {
    int library, constants, locals, seen, waiting;
    lua_Integer found, frozen, numbered;
} walk;

static int refuse_write(lua_State *lua) {
    rules_raise(
        lua,
        "cannot set %s in a table that the top level made, which is constant; keep what changes in `state`",
        orr_quote(rules_push_text(lua, 2, NULL)).text);
}

static int write_global(lua_State *lua) {
    const char *name = rules_push_text(lua, 2, NULL);
    if (lua_type(lua, 2) != LUA_TSTRING || strcmp(name, "state") != 0 || lua_rawlen(lua, 2) != strlen(name))
        rules_raise(lua, "cannot set the global %s in a hook; make it `local`, or keep it in `state`",
                    orr_quote(name).text);
    rules_push_slot(lua, SLOT_GLOBALS);
    lua_pushvalue(lua, 3);
    lua_setfield(lua, -2, "state");
    return 0;
}

// For a constant that had an __index of its own, which must never be handed the contents.
static int read_with_fallback(lua_State *lua) {
    lua_getmetatable(lua, 1);
    lua_rawgeti(lua, 3, META_CONTENTS);
    lua_pushvalue(lua, 2);
    if (lua_rawget(lua, -2) != LUA_TNIL) return 1;
    bool is_function = lua_rawgeti(lua, 3, META_FALLBACK) == LUA_TFUNCTION;
    if (is_function) lua_pushvalue(lua, 1);
    lua_pushvalue(lua, 2);
    if (is_function)
        lua_call(lua, 2, 1);
    else
        lua_gettable(lua, -2);
    return 1;
}

static void copy_entries(lua_State *lua, int from, int to, bool move) {
    for (lua_pushnil(lua); lua_next(lua, from);) {
        lua_pushvalue(lua, -2);
        lua_insert(lua, -2);
        lua_rawset(lua, to);
        if (!move) continue;
        lua_pushvalue(lua, -1);
        lua_pushnil(lua);
        lua_rawset(lua, from);
    }
}

static void guard_table(lua_State *lua, int table, lua_CFunction on_write) {
    int contents = lua_gettop(lua) + 1, guard = contents + 1;
    lua_newtable(lua);
    copy_entries(lua, table, contents, true);
    lua_createtable(lua, META_COPY, 3);
    if (!lua_getmetatable(lua, table)) rules_push_slot(lua, SLOT_PLAIN);
    copy_entries(lua, guard + 1, guard, false);
    lua_pushvalue(lua, contents);
    lua_rawseti(lua, guard, META_CONTENTS);
    if (lua_getfield(lua, guard, "__index") == LUA_TNIL) {
        lua_pushvalue(lua, contents);
    } else {
        lua_rawseti(lua, guard, META_FALLBACK);
        lua_pushcfunction(lua, read_with_fallback);
    }
    lua_setfield(lua, guard, "__index");
    lua_pushcfunction(lua, on_write);
    lua_setfield(lua, guard, "__newindex");
    lua_settop(lua, guard);
    lua_setmetatable(lua, table);
    lua_pop(lua, 1);
}

// Pops a value, and gives whether it is new to the set.
static bool add_to_set(lua_State *lua, int set) {
    lua_pushvalue(lua, -1);
    bool is_new = lua_rawget(lua, set) == LUA_TNIL;
    lua_pop(lua, 1);
    lua_pushboolean(lua, true);
    lua_rawset(lua, set);
    return is_new;
}

// Pops a value. The host's own get no number, so a release may add to them and still read an older state.
static void find(lua_State *lua, walk *self) {
    int value = lua_gettop(lua);
    lua_pushvalue(lua, value);
    if ((lua_istable(lua, value) || lua_isfunction(lua, value)) && add_to_set(lua, self->seen)) {
        lua_pushvalue(lua, value);
        lua_rawseti(lua, self->waiting, ++self->found);
        lua_pushvalue(lua, value);
        if (!lua_iscfunction(lua, value) && lua_rawget(lua, self->library) == LUA_TNIL) {
            lua_pushvalue(lua, value);
            lua_rawseti(lua, self->constants, ++self->numbered);
            lua_pushvalue(lua, value);
            lua_pushinteger(lua, self->numbered);
            lua_rawset(lua, self->constants);
        }
    }
    lua_settop(lua, value - 1);
}

static void search_entries(lua_State *lua, walk *self, int table) {
    lua_Integer count = rules_list_keys(lua, table);
    for (lua_Integer i = 1; i <= count; i++) {
        lua_rawgeti(lua, -1, i);
        lua_rawget(lua, table);
        find(lua, self);
    }
    lua_pop(lua, 1);
}

static void search_function(lua_State *lua, walk *self, int function) {
    orr_rules *rules = rules_of(lua);
    if (lua_iscfunction(lua, function)) {
        // Of the library's functions, only an iterator has a third upvalue: its place.
        if (lua_getupvalue(lua, function, 3))
            rules_raise(lua,
                        "the top level keeps an iterator, which would change; keep a list of its values");
        return;
    }
    const char *name = NULL;
    for (int i = 1; (name = lua_getupvalue(lua, function, i)); i++) {
        lua_pushlightuserdata(lua, lua_upvalueid(lua, function, i));
        if (add_to_set(lua, self->seen) && rules_may_assign(lua, name)) {
            *ORR_APPEND(&rules->locals) = (uint32_t)i;
            lua_pushvalue(lua, function);
            lua_rawseti(lua, self->locals, 2 * (lua_Integer)rules->locals.count - 1);
            lua_pushvalue(lua, -1);
            lua_rawseti(lua, self->locals, 2 * (lua_Integer)rules->locals.count);
        }
        find(lua, self);
    }
}

static void freeze_all(lua_State *lua, walk *self) {
    int top = lua_gettop(lua), value = top + 1;
    for (; self->frozen < self->found; lua_settop(lua, top)) {
        if (lua_rawgeti(lua, self->waiting, ++self->frozen) == LUA_TFUNCTION) {
            search_function(lua, self, value);
            continue;
        }
        search_entries(lua, self, value);
        if (lua_getmetatable(lua, value)) search_entries(lua, self, value + 1);
        guard_table(lua, value, self->frozen == 1 ? write_global : refuse_write);
    }
}

static int push_table(lua_State *lua) {
    lua_newtable(lua);
    return lua_gettop(lua);
}

// The functions and metatables that the first state has are constants too, even if nothing else holds them.
static void search_state(lua_State *lua, walk *self, int state) {
    int met = push_table(lua), waiting = push_table(lua), value = waiting + 1;
    lua_Integer count = 1;
    lua_pushvalue(lua, state);
    lua_rawseti(lua, waiting, 1);
    for (lua_Integer done = 1; done <= count; done++, lua_settop(lua, waiting)) {
        int type = lua_rawgeti(lua, waiting, done);
        if (type == LUA_TFUNCTION) find(lua, self);
        if (type != LUA_TTABLE || rules_push_contents(lua, value) || !add_to_set(lua, met)) continue;
        rules_push_metatable(lua, value);
        find(lua, self);
        for (lua_Integer keys = rules_list_keys(lua, value), i = 1; i <= keys; i++) {
            lua_rawgeti(lua, -1, i);
            lua_rawget(lua, value);
            lua_rawseti(lua, waiting, ++count);
        }
    }
    lua_settop(lua, met - 1);
}

void rules_freeze(lua_State *lua, int library) {
    lua_pushglobaltable(lua);
    int globals = lua_gettop(lua), state = globals + 1;
    lua_pushliteral(lua, "state");
    lua_rawget(lua, globals);
    lua_pushliteral(lua, "state");
    lua_pushnil(lua);
    lua_rawset(lua, globals);

    walk self = {library};
    self.constants = push_table(lua);
    self.locals = push_table(lua);
    self.seen = push_table(lua);
    self.waiting = push_table(lua);
    lua_pushvalue(lua, globals);
    find(lua, &self);
    // The script may have dropped its own way to these, and strings still lead to one.
    for (lua_Integer i = 1; lua_rawgeti(lua, library, i) != LUA_TNIL; i++) find(lua, &self);
    freeze_all(lua, &self);
    search_state(lua, &self, state);
    freeze_all(lua, &self);
    if (lua_istable(lua, state) && rules_push_contents(lua, state))
        rules_raise(
            lua, "another variable of the top level holds `state`; expected it only as the global `state`");

    lua_settop(lua, self.locals);
    rules_pop_to_slot(lua, SLOT_LOCALS);
    rules_pop_to_slot(lua, SLOT_CONSTANTS);
    rules_push_contents(lua, globals);
    lua_pushvalue(lua, state);
    lua_setfield(lua, -2, "state");
    rules_pop_to_slot(lua, SLOT_GLOBALS);
    lua_settop(lua, globals - 1);
}

// Unlike ==, this tells 1 from 1.0, and takes a NaN for itself.
static bool are_same(lua_State *lua, int a, int b) {
    if (lua_type(lua, a) != LUA_TNUMBER || lua_type(lua, b) != LUA_TNUMBER) return lua_rawequal(lua, a, b);
    if (lua_isinteger(lua, a) || lua_isinteger(lua, b))
        return lua_isinteger(lua, a) == lua_isinteger(lua, b) && lua_rawequal(lua, a, b);
    lua_Number first = lua_tonumber(lua, a), second = lua_tonumber(lua, b);
    return memcmp(&first, &second, sizeof first) == 0;
}

void rules_check_locals(lua_State *lua) {
    const orr_indices *locals = &rules_of(lua)->locals;
    rules_charge(lua, locals->count);
    if (locals->count == 0) return;
    rules_push_slot(lua, SLOT_LOCALS);
    for (uint32_t i = 0; i < locals->count; i++) {
        lua_rawgeti(lua, -1, 2 * (lua_Integer)i + 1);
        const char *name = lua_getupvalue(lua, -1, (int)locals->items[i]);
        lua_rawgeti(lua, -3, 2 * (lua_Integer)i + 2);
        if (!are_same(lua, -1, -2))
            rules_stop(lua, ORR_INVALID,
                       "this function changed `%s`, a local of the top level; keep what changes in `state`",
                       name);
        lua_pop(lua, 3);
    }
    lua_pop(lua, 1);
}
