// Lua's values to and from the trees that commands, props, events and inputs are made of.
#include "rules/host.h"
#include "schema/packed.h"
#include "schema/table.h"
#include "schema/text.h"

#include <math.h>

// A node of a tree takes some 64 bytes, which only steps bound.
enum { STEPS_A_VALUE = 4 };

// An empty table is an empty list, but under these keys.
static const char *const map_keys[] = {"props", "def", "agent", "bone_materials", "scores", NULL};
static const char *const body_keys[] = {"a", "b", "body", "bodies", NULL};
static const char *const vector_keys[] = {"point", "normal", NULL};

static const char COMMA_HINT[] = "; a number needs a decimal point, not a comma";

void rules_build_value(lua_State *lua, orr_value value, orr_builder *builder) {
    rules_charge(lua, STEPS_A_VALUE + value.count / BYTES_A_STEP);
    if (!orr_build(builder, value)) rules_raise(lua, "%s", builder->reading->error->message);
}

void rules_build_text(lua_State *lua, const char *text, orr_builder *builder) {
    rules_build_value(lua, (orr_value){ORR_STRING, (uint32_t)strlen(text), .text = text}, builder);
}

static void build_number(lua_State *lua, double number, orr_builder *builder) {
    if (isnan(number))
        rules_raise(lua, "%s is not a number; expected a finite one",
                    builder->key ? orr_quote(builder->key).text : "a value");
    rules_build_value(lua, (orr_value){ORR_NUMBER, .number = number}, builder);
}

static bool is_index(const rules_key *key, lua_Integer index) {
    return key->type == LUA_TNUMBER && key->is_integer && key->integer == index;
}

// `do` is a word of Lua's, so a map may give it as its first item: {"seek", target = "ball"}.
static void build_items(lua_State *lua, int contents, uint32_t first, bool is_map, orr_builder *builder) {
    orr_rules *rules = rules_of(lua);
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    for (uint32_t i = first, end = rules->keys.count; i < end; i++) {
        rules_key key = rules->keys.items[i];
        if (is_map && key.type == LUA_TSTRING)
            rules_build_value(lua, (orr_value){ORR_STRING, (uint32_t)key.length, .text = key.text}, builder);
        else if (!is_index(&key, is_map ? 1 : i - first + 1))
            rules_raise(lua,
                        "a table is neither a list nor a map; expected keys from 1 with no gap, or else "
                        "strings%s",
                        is_map ? COMMA_HINT : "");
        else if (is_map)
            rules_build_text(lua, "do", builder);
        rules_push_key(lua, &key);
        lua_rawget(lua, contents);
        rules_build(lua, -1, builder);
        lua_pop(lua, 1);
    }
    rules->keys.count = first;
    lua_settop(lua, contents - 1);
}

void rules_build_entries(lua_State *lua, int table, orr_builder *builder) {
    rules_push_contents(lua, table);
    build_items(lua, lua_gettop(lua), rules_sort_keys(lua, -1), true, builder);
}

static void build_table(lua_State *lua, int table, orr_builder *builder) {
    orr_rules *rules = rules_of(lua);
    rules_push_contents(lua, table);
    uint32_t first = rules_sort_keys(lua, -1), end = rules->keys.count;
    bool is_map = end > first ? rules->keys.items[end - 1].type == LUA_TSTRING
                              : builder->key && orr_word_index(map_keys, builder->key) >= 0;
    rules_build_value(lua, (orr_value){is_map ? ORR_MAP : ORR_LIST}, builder);
    build_items(lua, lua_gettop(lua), first, is_map, builder);
    orr_build_close(builder);
}

void rules_build(lua_State *lua, int index, orr_builder *builder) {
    orr_value value = {ORR_NULL};
    size_t length = 0;
    switch (lua_type(lua, index)) {
    case LUA_TTABLE: build_table(lua, index, builder); return;
    case LUA_TFUNCTION: rules_raise(lua, "a function cannot leave the script; expected plain data");
    case LUA_TNUMBER:
        if (lua_isinteger(lua, index) && (uint64_t)lua_tointeger(lua, index) + ORR_MAX_ID > 2 * ORR_MAX_ID)
            rules_raise(lua, "an integer beyond 2^53 would lose digits; expected it as a string");
        build_number(lua, lua_tonumber(lua, index), builder);
        return;
    case LUA_TUSERDATA:
        rules_build_value(lua, (orr_value){ORR_LIST}, builder);
        for (int axis = 0; axis < 3; axis++) build_number(lua, rules_to_vector(lua, index)[axis], builder);
        orr_build_close(builder);
        return;
    case LUA_TBOOLEAN: value = (orr_value){ORR_BOOL, .boolean = lua_toboolean(lua, index)}; break;
    case LUA_TLIGHTUSERDATA:
        if (rules_to_body(lua, index))
            value = (orr_value){ORR_NUMBER, .number = (double)rules_to_body(lua, index)};
        break;
    case LUA_TSTRING:
        value = (orr_value){ORR_STRING, .text = lua_tolstring(lua, index, &length)};
        value.count = (uint32_t)length;
        break;
    default: break;
    }
    rules_build_value(lua, value, builder);
}

// {sphere = 0,25} has 25 as its first item, which is taken for its `do`.
static const orr_value *stray_number(const orr_value *value) {
    if (value->type == ORR_NUMBER) return value->key && strcmp(value->key, "do") == 0 ? value : NULL;
    const orr_value *stray = NULL;
    if (value->type == ORR_MAP || value->type == ORR_LIST)
        for (const orr_value *item = value->first; item && !stray; item = item->next)
            stray = stray_number(item);
    return stray;
}

void rules_refuse_built(lua_State *lua, const orr_builder *builder) {
    const orr_value *stray = stray_number(builder->root);
    if (stray) rules_raise(lua, "a table has %s among its keys%s", orr_describe(stray).text, COMMA_HINT);
    rules_raise(lua, "%s", builder->reading->error->message);
}

static bool is_whole(double number) {
    return fabs(number) <= (double)ORR_MAX_ID && floor(number) == number;
}

// A null in a map is left out. In a list it stays as `null`, so that the list has no gap.
static void push_table(lua_State *lua, const orr_value *value,
                       void (*push_item)(lua_State *, const orr_value *)) {
    bool is_list = value->type == ORR_LIST;
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    lua_createtable(lua, is_list ? (int)value->count : 0, is_list ? 0 : (int)value->count);
    lua_Integer count = 0;
    for (const orr_value *item = value->first; item; item = item->next) {
        if (is_list && item->type == ORR_NULL)
            rules_push_body(lua, 0);
        else
            push_item(lua, item);
        if (is_list)
            lua_rawseti(lua, -2, ++count);
        else
            lua_setfield(lua, -2, item->key);
    }
}

void rules_push_value(lua_State *lua, const orr_value *value) {
    rules_charge(lua, STEPS_A_VALUE);
    switch (value->type) {
    case ORR_NULL: lua_pushnil(lua); break;
    case ORR_BOOL: lua_pushboolean(lua, value->boolean); break;
    case ORR_STRING:
    case ORR_BYTES: lua_pushlstring(lua, value->text, value->count); break;
    case ORR_LIST:
    case ORR_MAP: push_table(lua, value, rules_push_value); break;
    case ORR_NUMBER:
        if (is_whole(value->number))
            lua_pushinteger(lua, (lua_Integer)value->number);
        else
            lua_pushnumber(lua, value->number);
    }
}

// An id of 0, which is a ray's miss, gives false.
static void push_bodies(lua_State *lua, const orr_value *value) {
    if (value->type == ORR_LIST)
        push_table(lua, value, push_bodies);
    else if (value->type == ORR_NUMBER && is_whole(value->number) && value->number > 0)
        rules_push_body(lua, (orr_id)value->number);
    else
        lua_pushboolean(lua, false);
}

static void push_report_entry(lua_State *lua, const orr_value *value) {
    if (orr_word_index(body_keys, value->key) >= 0) {
        push_bodies(lua, value);
    } else if (value->type == ORR_LIST && value->count == 3 && orr_word_index(vector_keys, value->key) >= 0) {
        const orr_value *x = value->first, *y = x->next, *z = y->next;
        bool good = x->type == ORR_NUMBER && y->type == ORR_NUMBER && z->type == ORR_NUMBER;
        rules_push_vector(lua, good ? x->number : 0, good ? y->number : 0, good ? z->number : 0);
    } else {
        rules_push_value(lua, value);
    }
}

void rules_push_report(lua_State *lua, const orr_value *value) {
    if (value->type == ORR_MAP)
        push_table(lua, value, push_report_entry);
    else if (value->type == ORR_LIST)
        push_bodies(lua, value);
    else
        lua_pushnil(lua);
}

const orr_value *rules_unpack(lua_State *lua, orr_bytes *in) {
    orr_arena *scratch = &rules_of(lua)->scratch;
    orr_arena_reset(scratch);
    orr_error error;
    size_t before = in->size;
    const orr_value *value = orr_unpack(in, scratch, &error);
    if (!value) rules_raise(lua, "%s", error.message);
    rules_charge(lua, (before - in->size) / BYTES_A_STEP);
    return value;
}

void rules_push_packed(lua_State *lua, orr_bytes packed) {
    if (packed.size)
        rules_push_value(lua, rules_unpack(lua, &packed));
    else
        lua_newtable(lua);
}
