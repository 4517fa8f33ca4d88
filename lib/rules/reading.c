// What a script can read: the world, its bodies, and the answers to queries. All is as the last tick left it.
#include "base/geometry.h"
#include "match/answers.h"
#include "match/inspect.h"
#include "rules/host.h"
#include "schema/packed.h"
#include "schema/text.h"

enum { STEPS_A_PROBE = 50 };

orr_rules *rules_in_hook(lua_State *lua) {
    orr_rules *rules = rules_of(lua);
    if (rules->loading)
        rules_raise(lua, "the match has not started at the top level; do this in a hook, such as on_start");
    return rules;
}

const orr_body_state *rules_find_body(lua_State *lua, int index) {
    orr_rules *rules = rules_in_hook(lua);
    orr_id id = 0;
    switch (lua_type(lua, index)) {
    case LUA_TLIGHTUSERDATA: id = rules_to_body(lua, index); break;
    case LUA_TNUMBER: id = (orr_id)lua_tointeger(lua, index); break;
    case LUA_TSTRING:
        if (lua_rawlen(lua, index) <= ORR_MAX_NAME_BYTES)
            id = orr_world_find(rules->world, lua_tostring(lua, index));
        break;
    default: luaL_typeerror(lua, index, "body, id or name");
    }
    if (id && id != rules->body.id && !orr_world_body(rules->world, id, &rules->body))
        id = rules->body.id = 0;
    return id ? &rules->body : NULL;
}

static void push_floats(lua_State *lua, const float *xyz) {
    rules_push_vector(lua, xyz[0], xyz[1], xyz[2]);
}

static void push_rotation(lua_State *lua, const float *q) {
    rules_push_numbers(lua, (double[]){q[0], q[1], q[2], q[3]}, 4);
}

// Each named part or bone, in the world's frame.
static void push_bones(lua_State *lua, const orr_body_state *body) {
    orr_rules *rules = rules_of(lua);
    orr_body_def def;
    orr_arena_reset(&rules->scratch);
    orr_world_describe(rules->world, body->id, &rules->scratch, &def);
    versors turn = orr_unit_rotation(body->rotation);
    lua_newtable(lua);
    for (uint32_t i = 0; i < def.shape.part_count; i++) {
        const orr_part *part = &def.shape.parts[i];
        if (!part->name) continue;
        vec3s offset = orr_rotate(turn, orr_vec3(part->position));
        lua_createtable(lua, 0, 2);
        rules_push_vector(lua, body->position[0] + offset.x, body->position[1] + offset.y,
                          body->position[2] + offset.z);
        lua_setfield(lua, -2, "position");
        push_rotation(lua, glms_quat_mul(turn, orr_unit_rotation(part->rotation)).raw);
        lua_setfield(lua, -2, "rotation");
        lua_setfield(lua, -2, part->name);
    }
}

// The most used come first.
// clang-format off
#define BODY_FIELDS(X)                                                                                       \
    X(position) X(kind) X(name) X(velocity) X(exists) X(id) X(owner) X(props) X(heading) X(forward)          \
    X(rotation) X(angular_velocity) X(animation) X(animation_seconds) X(bones) X(asleep) X(grounded)         \
    X(controls) X(state)
// clang-format on
#define FIELD_INDEX(field) FIELD_##field,
#define FIELD_NAME(field) #field,

typedef enum body_field { BODY_FIELDS(FIELD_INDEX) } body_field;
static const char *const field_names[] = {BODY_FIELDS(FIELD_NAME) NULL};

static void push_field(lua_State *lua, const orr_body_state *body, body_field field) {
    const orr_agent_state *agent = &body->agent;
    switch (field) {
    case FIELD_position:
        rules_push_vector(lua, body->position[0], body->position[1], body->position[2]);
        break;
    case FIELD_kind: lua_pushstring(lua, body->kind); break;
    case FIELD_name: lua_pushstring(lua, body->name); break;
    case FIELD_velocity: push_floats(lua, body->velocity); break;
    case FIELD_exists: lua_pushboolean(lua, true); break;
    case FIELD_id: lua_pushinteger(lua, (lua_Integer)body->id); break;
    case FIELD_owner: lua_pushstring(lua, body->owner); break;
    case FIELD_props: rules_push_packed(lua, body->props); break;
    case FIELD_heading: lua_pushnumber(lua, agent->heading); break;
    case FIELD_forward: push_floats(lua, orr_rotate(orr_unit_rotation(body->rotation), GLMS_XUP).raw); break;
    case FIELD_rotation: push_rotation(lua, body->rotation); break;
    case FIELD_angular_velocity: push_floats(lua, body->angular_velocity); break;
    case FIELD_animation: lua_pushstring(lua, body->animation); break;
    case FIELD_animation_seconds: lua_pushnumber(lua, body->animation_seconds); break;
    case FIELD_bones: push_bones(lua, body); break;
    case FIELD_asleep: lua_pushboolean(lua, body->asleep); break;
    case FIELD_grounded: lua_pushboolean(lua, agent->grounded); break;
    case FIELD_controls:
        rules_push_numbers(lua, (double[]){agent->controls[0], agent->controls[1], agent->controls[2]}, 3);
        break;
    case FIELD_state: lua_pushstring(lua, agent->state); break;
    }
}

static _Noreturn void refuse_field(lua_State *lua, const char *name) {
    orr_guess guess = {.wrong = name};
    for (const char *const *known = field_names; *known; known++) orr_guess_offer(&guess, *known);
    rules_raise(lua, "a body has no field %s%s%s", orr_quote(name).text,
                guess.nearest ? "; the nearest known one is " : "",
                guess.nearest ? orr_quote(guess.nearest).text : "");
}

// A body that is gone still has its id.
static int read_body(lua_State *lua) {
    if (!rules_to_body(lua, 1)) rules_raise(lua, "attempt to index null");
    const char *name = luaL_checkstring(lua, 2);
    int field = orr_word_index(field_names, name);
    if (field < 0) refuse_field(lua, name);
    rules_charge(lua, 2);
    const orr_body_state *body = rules_find_body(lua, 1);
    if (body)
        push_field(lua, body, (body_field)field);
    else if (field == FIELD_id)
        lua_pushinteger(lua, (lua_Integer)rules_to_body(lua, 1));
    else if (field == FIELD_exists)
        lua_pushboolean(lua, false);
    else
        lua_pushnil(lua);
    return 1;
}

static int write_body(lua_State *lua) {
    rules_raise(lua, "a body's fields can only be read; change it with a command, such as world.set");
}

static int world_body(lua_State *lua) {
    const orr_body_state *body = rules_find_body(lua, 1);
    if (body)
        rules_push_body(lua, body->id);
    else
        lua_pushnil(lua);
    return 1;
}

static void list_bodies(orr_rules *rules, const char *kind) {
    if (kind) {
        size_t count = orr_world_find_kind(rules->world, kind, rules->ids.items, rules->ids.capacity);
        bool fitted = count <= rules->ids.capacity;
        ORR_RESIZE(&rules->ids, count);
        if (!fitted) orr_world_find_kind(rules->world, kind, rules->ids.items, count);
        return;
    }
    orr_body_state body;
    rules->ids.count = 0;
    for (size_t at = 0; orr_world_next(rules->world, &at, &body);) *ORR_APPEND(&rules->ids) = body.id;
}

static int world_bodies(lua_State *lua) {
    orr_rules *rules = rules_in_hook(lua);
    size_t length = 0;
    list_bodies(rules, luaL_optlstring(lua, 1, NULL, &length));
    rules_charge(lua, 4 + length / BYTES_A_STEP + rules->ids.count);
    lua_createtable(lua, (int)rules->ids.count, 0);
    for (uint32_t i = 0; i < rules->ids.count; i++) {
        rules_push_body(lua, rules->ids.items[i]);
        lua_rawseti(lua, -2, i + 1);
    }
    return 1;
}

static int world_query(lua_State *lua) {
    orr_rules *rules = rules_in_hook(lua);
    luaL_checktype(lua, 1, LUA_TTABLE);
    orr_error error;
    orr_arena_reset(&rules->scratch);
    orr_reading reading = {&rules->scratch, &error};
    orr_builder builder = {&reading, ORR_MAX_NESTING};
    rules_build(lua, 1, &builder);
    orr_query_def query;
    if (!orr_read_struct(&orr_query_table, builder.root, &query, &reading)) rules_refuse_built(lua, &builder);
    rules_charge(lua, (uint64_t)STEPS_A_PROBE * orr_query_cost(&query));
    rules->answer.size = 0;
    orr_answer_query(rules->world, &query, NULL, &(orr_writer){&orr_packed, &rules->answer});
    rules_push_report(lua, rules_unpack(lua, &(orr_bytes){rules->answer.data, rules->answer.size}));
    return 1;
}

static int world_props(lua_State *lua) {
    rules_push_packed(lua, orr_world_props(rules_in_hook(lua)->world));
    return 1;
}

static int world_tick(lua_State *lua) {
    lua_pushinteger(lua, (lua_Integer)orr_world_tick(rules_in_hook(lua)->world));
    return 1;
}

static int world_time(lua_State *lua) {
    const orr_world *world = rules_in_hook(lua)->world;
    lua_pushnumber(lua, (double)orr_world_tick(world) / orr_world_settings(world).tick_rate);
    return 1;
}

void rules_open_reading(lua_State *lua) {
    static const luaL_Reg functions[] = {{"body", world_body},
                                         {"bodies", world_bodies},
                                         {"props", world_props},
                                         {"query", world_query},
                                         {"tick", world_tick},
                                         {"time", world_time},
                                         {0}};
    static const luaL_Reg of_bodies[] = {{"__index", read_body}, {"__newindex", write_body}, {0}};
    luaL_setfuncs(lua, functions, 0);
    lua_pushnumber(lua, 1 / orr_world_settings(rules_of(lua)->world).tick_rate);
    lua_setfield(lua, -2, "dt");
    rules_push_body(lua, 0);
    luaL_newlib(lua, of_bodies);
    lua_setmetatable(lua, -2);
    lua_pop(lua, 1);
}
