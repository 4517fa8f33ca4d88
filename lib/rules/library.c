// The globals that a script starts with. Nothing of Lua's library is there unless it is named here.
#include "base/hash.h"
#include "rules/host.h"
#include "schema/table.h"
#include "schema/text.h"

#include <lualib.h>
#include <math.h>

int rules_call_original(lua_State *lua) {
    int arguments = lua_gettop(lua);
    size_t bytes = 0;
    for (int i = 1; i <= arguments; i++)
        if (lua_type(lua, i) == LUA_TSTRING) bytes += lua_rawlen(lua, i);
    rules_charge(lua, (uint64_t)arguments + bytes / BYTES_A_STEP);
    int results = lua_tocfunction(lua, lua_upvalueindex(1))(lua);
    rules_charge(lua, (uint64_t)results);
    return results;
}

static void adopt_member(lua_State *lua, const char *name, lua_CFunction wrapper) {
    if (lua_getfield(lua, -1, name) == LUA_TFUNCTION) lua_pushcclosure(lua, wrapper, 1);
    lua_setfield(lua, -3, name);
}

void rules_adopt(lua_State *lua, lua_CFunction open_module, const char *const *names,
                 const luaL_Reg *wrappers) {
    lua_pushcfunction(lua, open_module);
    lua_call(lua, 0, 1);
    for (; names && *names; names++) adopt_member(lua, *names, rules_call_original);
    for (; wrappers && wrappers->name; wrappers++) adopt_member(lua, wrappers->name, wrappers->func);
    lua_pop(lua, 1);
}

static void push_vector_text(lua_State *lua, const double *v) {
    lua_pushfstring(lua, "vec(%f, %f, %f)", isnan(v[0]) ? NAN : v[0], isnan(v[1]) ? NAN : v[1],
                    isnan(v[2]) ? NAN : v[2]);
}

const char *rules_push_text(lua_State *lua, int index, size_t *length) {
    int type = lua_type(lua, index);
    orr_id body = rules_to_body(lua, index);
    if (luaL_callmeta(lua, index, "__tostring")) {
        if (!lua_isstring(lua, -1)) rules_raise(lua, "'__tostring' must return a string");
    } else if (type == LUA_TTABLE || type == LUA_TFUNCTION)
        lua_pushstring(lua, lua_typename(lua, type));
    else if (type == LUA_TUSERDATA)
        push_vector_text(lua, rules_to_vector(lua, index));
    else if (type == LUA_TLIGHTUSERDATA)
        lua_pushfstring(lua, body ? "body %I" : "null", (lua_Integer)body);
    else if (type == LUA_TNUMBER && isnan(lua_tonumber(lua, index)))
        lua_pushliteral(lua, "nan");
    else
        luaL_tolstring(lua, index, NULL);
    return lua_tolstring(lua, -1, length);
}

static int to_string(lua_State *lua) {
    luaL_checkany(lua, 1);
    rules_push_text(lua, 1, NULL);
    return 1;
}

static int print(lua_State *lua) {
    int count = lua_gettop(lua);
    rules_place place = rules_here(lua);
    for (int i = 1; i <= count; i++) {
        rules_push_text(lua, i, NULL);
        lua_replace(lua, i);
        rules_charge(lua, 10);
    }
    luaL_Buffer line;
    luaL_buffinit(lua, &line);
    lua_pushfstring(lua, "%s:%d:", place.file, place.line);
    luaL_addvalue(&line);
    for (int i = 1; i <= count; i++) {
        luaL_addchar(&line, ' ');
        lua_pushvalue(lua, i);
        luaL_addvalue(&line);
    }
    luaL_pushresult(&line);
    rules_note(rules_of(lua), lua_tostring(lua, -1));
    return 0;
}

static int try_call(lua_State *lua) {
    luaL_checkany(lua, 1);
    rules_charge(lua, 10);
    bool good = rules_try(lua, lua_gettop(lua) - 1, LUA_MULTRET, 0);
    luaL_checkstack(lua, 1, NULL);
    lua_pushboolean(lua, good);
    lua_insert(lua, 1);
    return lua_gettop(lua);
}

// The handler runs after the stack has unwound. Lua would run it within the hook that counts, uncounted.
static int try_with_handler(lua_State *lua) {
    luaL_checktype(lua, 2, LUA_TFUNCTION);
    lua_pushvalue(lua, 2);
    lua_remove(lua, 2);
    lua_insert(lua, 1);
    bool good = rules_try(lua, lua_gettop(lua) - 2, LUA_MULTRET, 0);
    luaL_checkstack(lua, 2, NULL);
    if (!good) {
        lua_pushvalue(lua, 1);
        lua_insert(lua, -2);
        rules_try(lua, 1, 1, 0);
    }
    lua_pushboolean(lua, good);
    lua_replace(lua, 1);
    return lua_gettop(lua);
}

// Lua shows a stray byte by its number, which tells a person nothing of a pasted quote or a no-break space.
static _Noreturn void refuse_syntax(lua_State *lua) {
    const char *message = lua_tostring(lua, -1);
    if (strstr(message, " near '<\\"))
        lua_pushfstring(lua, "%s; expected only plain ASCII outside strings and comments", message);
    lua_error(lua);
    __builtin_unreachable();
}

void rules_run_file(lua_State *lua, const char *name) {
    orr_rules *rules = rules_of(lua);
    orr_bytes text;
    orr_error error;
    if (!rules->loading->read(rules->loading->user, name, &text, &error))
        rules_stop(lua, error.status, "%s", error.message);
    if (text.size > MAX_STRING_BYTES)
        rules_stop(lua, ORR_LIMIT, "%s is too long; the limit is %d bytes", orr_quote(name).text,
                   MAX_STRING_BYTES);
    if (text.size && text.data[0] == LUA_SIGNATURE[0])
        rules_stop(lua, ORR_INVALID, "%s is compiled Lua; expected its source", orr_quote(name).text);
    const char *source = lua_pushlstring(lua, (const char *)text.data, text.size);
    if (strlen(source) != text.size)
        rules_stop(lua, ORR_INVALID, "%s has a zero byte; expected text", orr_quote(name).text);
    rules_note_assignments(lua, source);
    lua_pop(lua, 1);
    rules->hash = orr_hash_bytes(text.data, text.size, rules->hash);
    if (luaL_loadbufferx(lua, (const char *)text.data, text.size, lua_pushfstring(lua, "@%s", name), "t") !=
        LUA_OK)
        refuse_syntax(lua);
    lua_call(lua, 0, 1);
    lua_remove(lua, -2);
}

// "bots.easy" is bots/easy.lua, beside the scene.
static int require(lua_State *lua) {
    size_t length = 0;
    const char *name = luaL_checklstring(lua, 1, &length);
    if (!rules_of(lua)->loading)
        rules_raise(lua, "`require` is called in a hook; expected it at the top level");
    bool is_name = length > 0 && length < ORR_MAX_NAME_BYTES - strlen(".lua") && name[0] != '.' &&
                   orr_utf8_span(name, length) == length && !strpbrk(name, "/\\");
    luaL_argcheck(lua, is_name, 1, "expected a name such as \"bots\" or \"bots.easy\"");
    lua_settop(lua, 1);
    rules_push_slot(lua, SLOT_MODULES);
    if (lua_getfield(lua, 2, name) == LUA_TBOOLEAN && !lua_toboolean(lua, -1))
        rules_raise(lua, "%s requires itself", orr_quote(name).text);
    if (!lua_isnil(lua, -1)) return 1;
    lua_pushboolean(lua, false);
    lua_setfield(lua, 2, name);
    rules_run_file(lua, lua_pushfstring(lua, "%s.lua", luaL_gsub(lua, name, ".", "/")));
    if (!lua_toboolean(lua, -1)) lua_pushboolean(lua, true);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, 2, name);
    return 1;
}

static void open_utf8(lua_State *lua) {
    rules_adopt(lua, luaopen_utf8, ORR_WORDS("char", "charpattern", "codepoint", "codes", "len", "offset"),
                NULL);
}

static void open_world(lua_State *lua) {
    rules_open_reading(lua);
    rules_open_commands(lua);
    rules_open_ledger(lua);
}

static void open_globals(lua_State *lua) {
    static const luaL_Reg ours[] = {
        {"next", rules_next}, {"pairs", rules_pairs},  {"pcall", try_call},          {"print", print},
        {"require", require}, {"tostring", to_string}, {"xpcall", try_with_handler}, {0}};
    // Lua fills the globals that it finds, which are then dropped for this table.
    rules_adopt(lua, luaopen_base,
                ORR_WORDS("_VERSION", "assert", "error", "ipairs", "rawequal", "select", "tonumber", "type"),
                NULL);
    lua_pushvalue(lua, -1);
    lua_rawseti(lua, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, -2, "_G");
    rules_push_body(lua, 0);
    lua_setfield(lua, -2, "null");
    luaL_setfuncs(lua, ours, 0);
    rules_open_metatables(lua);
    rules_open_vectors(lua);
}

void rules_open_library(lua_State *lua) {
    static const struct {
        const char *name;
        void (*open)(lua_State *lua);
    } modules[] = {{NULL, open_globals},        {"math", rules_open_numbers}, {"string", rules_open_strings},
                   {"table", rules_open_lists}, {"utf8", open_utf8},          {"world", open_world}};
    lua_newtable(lua);
    rules_pop_to_slot(lua, SLOT_MODULES);
    lua_newtable(lua);
    rules_pop_to_slot(lua, SLOT_ASSIGNED);
    lua_newtable(lua);
    for (size_t i = 0; i < ORR_COUNT_OF(modules); i++) {
        lua_newtable(lua);
        modules[i].open(lua);
        lua_pushvalue(lua, -1);
        lua_rawseti(lua, -3, (lua_Integer)i + 1);
        lua_pushvalue(lua, -1);
        lua_pushboolean(lua, true);
        lua_rawset(lua, -4);
        if (modules[i].name)
            lua_setglobal(lua, modules[i].name);
        else
            lua_pop(lua, 1);
    }
}
