// The functions that give commands. Each makes the map of docs/commands.md, which the schema reads and
// checks.
#include "rules/host.h"
#include "schema/schema.h"

// A command and its outcome take about a kilobyte.
enum { STEPS_A_COMMAND = 50 };

// The first arguments go under `keys`. A table after them may hold more of the command's keys.
typedef struct command_form {
    const char *function, *verb;
    const char *keys[3];
} command_form;

enum { SET_PROPS, SAY };

static const command_form forms[] = {
    [SET_PROPS] = {"set_props", "props", {"body", "props"}},
    [SAY] = {"say", "emit", {"name", "data", "to"}},
    {"emit", "emit", {"name", "data", "to"}},
    {"spawn", "spawn", {"def"}},
    {"remove", "remove", {"body"}},
    {"set", "set", {"body"}},
    {"impulse", "impulse", {"body", "impulse"}},
    {"steer", "steer", {"body", "steer"}},
    {"drive", "drive", {"body", "controls"}},
    {"play", "play", {"body", "animation"}},
    {"pose", "pose", {"body", "bones"}},
    {"finish", "end", {"result"}},
};

void rules_add_command(lua_State *lua, const orr_command *command, rules_place place) {
    orr_rules *rules = rules_of(lua);
    rules_charge(lua, STEPS_A_COMMAND);
    if (rules->commands.count == ORR_MAX_TICK_COMMANDS / 2)
        rules_stop(lua, ORR_LIMIT, "too many commands in one tick; the limit is %d",
                   ORR_MAX_TICK_COMMANDS / 2);
    if (command->type != ORR_DO_END) {
        *ORR_APPEND(&rules->commands) = *command;
        *ORR_APPEND(&rules->places) = place;
    } else if (!rules->ends) {
        // It waits for the end of the turn, since the world refuses all that comes after it.
        rules->ending = *command;
        rules->ends = true;
    }
}

static void give(lua_State *lua, const command_form *form) {
    orr_error error;
    orr_reading reading = {&rules_in_hook(lua)->arena, &error};
    rules_of(lua)->gave = true;
    orr_builder builder = {&reading, ORR_MAX_NESTING};
    rules_build_value(lua, (orr_value){ORR_MAP}, &builder);
    rules_build_text(lua, "do", &builder);
    rules_build_text(lua, form->verb, &builder);
    int index = 1;
    for (size_t i = 0; i < ORR_COUNT_OF(form->keys) && form->keys[i]; i++, index++) {
        if (lua_isnoneornil(lua, index)) continue;
        rules_build_text(lua, form->keys[i], &builder);
        rules_build(lua, index, &builder);
    }
    if (!lua_isnoneornil(lua, index)) {
        luaL_checktype(lua, index, LUA_TTABLE);
        rules_build_entries(lua, index, &builder);
    }
    orr_command command;
    if (!orr_read_command(builder.root, &command, NULL, &reading)) rules_refuse_built(lua, &builder);
    rules_add_command(lua, &command, rules_here(lua));
}

static int give_any(lua_State *lua) {
    give(lua, &forms[lua_tointeger(lua, lua_upvalueindex(1))]);
    return 0;
}

// With no body, they are the world's. A body that is nil by mistake must not be taken for that.
int rules_set_props(lua_State *lua) {
    if (lua_gettop(lua) == 1) {
        lua_pushnil(lua);
        lua_insert(lua, 1);
    } else {
        luaL_argexpected(lua, !lua_isnoneornil(lua, 1), 1, "body, id or name");
    }
    give(lua, &forms[SET_PROPS]);
    return 0;
}

static int say(lua_State *lua) {
    luaL_checkstring(lua, 1);
    lua_pushliteral(lua, "message");
    lua_insert(lua, 1);
    give(lua, &forms[SAY]);
    return 0;
}

void rules_open_commands(lua_State *lua) {
    for (size_t i = 0; i < ORR_COUNT_OF(forms); i++) {
        lua_pushinteger(lua, (lua_Integer)i);
        lua_pushcclosure(lua, i == SET_PROPS ? rules_set_props : i == SAY ? say : give_any, 1);
        lua_setfield(lua, -2, forms[i].function);
    }
}
