// What the host keeps for a script from tick to tick: players, scores, timers and the controllers of cars.
#include "rules/host.h"

#include <math.h>

// A timer is a list of these, and then its function's arguments.
enum { DUE = 1, PERIOD, FUNCTION, ARGUMENT_COUNT, MAX_ARGUMENTS = 8 };

static const double MAX_SECONDS = 1e9;

static int world_players(lua_State *lua) {
    rules_in_hook(lua);
    rules_push_slot(lua, SLOT_PLAYERS);
    rules_list_keys(lua, -1);
    return 1;
}

static int world_team(lua_State *lua) {
    rules_in_hook(lua);
    luaL_checkstring(lua, 1);
    rules_push_slot(lua, SLOT_PLAYERS);
    lua_pushvalue(lua, 1);
    if (lua_rawget(lua, -2) != LUA_TSTRING) lua_pushnil(lua);
    return 1;
}

static int world_scores(lua_State *lua) {
    rules_in_hook(lua);
    lua_settop(lua, 0);
    rules_push_slot(lua, SLOT_SCORES);
    lua_newtable(lua);
    for (lua_pushnil(lua); lua_next(lua, 1);) {
        rules_charge(lua, 2);
        lua_pushvalue(lua, -2);
        lua_insert(lua, -2);
        lua_rawset(lua, 2);
    }
    return 1;
}

static int world_set_score(lua_State *lua) {
    orr_rules *rules = rules_in_hook(lua);
    luaL_checkstring(lua, 1);
    lua_settop(lua, 2);
    luaL_argexpected(lua,
                     lua_isnil(lua, 2) || (lua_type(lua, 2) == LUA_TNUMBER && isfinite(lua_tonumber(lua, 2))),
                     2, "finite number");
    rules_push_ledger_to_change(lua, SLOT_SCORES);
    lua_pushvalue(lua, 1);
    lua_pushvalue(lua, 2);
    lua_rawset(lua, 3);
    rules->scored = true;
    lua_settop(lua, 2);
    return 1;
}

static int world_add_score(lua_State *lua) {
    luaL_checkstring(lua, 1);
    luaL_checktype(lua, 2, LUA_TNUMBER);
    lua_settop(lua, 2);
    rules_push_slot(lua, SLOT_SCORES);
    lua_pushvalue(lua, 1);
    if (lua_rawget(lua, 3) == LUA_TNUMBER) {
        lua_remove(lua, 3);
        lua_arith(lua, LUA_OPADD);
    }
    return world_set_score(lua);
}

void rules_publish_scores(lua_State *lua) {
    lua_pushcfunction(lua, rules_set_props);
    lua_createtable(lua, 0, 1);
    rules_push_slot(lua, SLOT_SCORES);
    lua_setfield(lua, -2, "scores");
    lua_call(lua, 1, 0);
}

// Only such a function can be named in a saved state.
static void check_constant_function(lua_State *lua, int index) {
    luaL_checktype(lua, index, LUA_TFUNCTION);
    rules_push_slot(lua, SLOT_CONSTANTS);
    lua_pushvalue(lua, index);
    luaL_argcheck(lua, lua_rawget(lua, -2) == LUA_TNUMBER, index,
                  "expected a function that the top level defines by name");
    lua_pop(lua, 2);
}

static void set_integer(lua_State *lua, int table, int index, uint64_t value) {
    lua_pushinteger(lua, (lua_Integer)value);
    lua_rawseti(lua, table, index);
}

static uint64_t get_integer(lua_State *lua, int table, int index) {
    lua_rawgeti(lua, table, index);
    uint64_t value = (uint64_t)lua_tointeger(lua, -1);
    lua_pop(lua, 1);
    return value;
}

static void expect_timer_at(orr_rules *rules, uint64_t tick) {
    if (!rules->counters.next_due || tick < rules->counters.next_due) rules->counters.next_due = tick;
}

static int start_timer(lua_State *lua, bool repeats) {
    orr_rules *rules = rules_in_hook(lua);
    double seconds = luaL_checknumber(lua, 1);
    luaL_argcheck(lua, seconds >= 0 && seconds <= MAX_SECONDS, 1, "expected seconds from 0 to 1e9");
    check_constant_function(lua, 2);
    int count = lua_gettop(lua) - 2, timer = count + 3;
    luaL_argcheck(lua, count <= MAX_ARGUMENTS, 3 + MAX_ARGUMENTS, "a timer takes at most 8 arguments");
    uint64_t ticks = (uint64_t)fmax(1, floor(seconds * orr_world_settings(rules->world).tick_rate + 0.5));
    uint64_t due = orr_world_tick(rules->world) + ticks;
    lua_createtable(lua, ARGUMENT_COUNT + count, 0);
    set_integer(lua, timer, DUE, due);
    set_integer(lua, timer, PERIOD, repeats ? ticks : 0);
    set_integer(lua, timer, ARGUMENT_COUNT, (uint64_t)count);
    for (int i = 0; i <= count; i++) {
        lua_pushvalue(lua, 2 + i);
        lua_rawseti(lua, timer, i == 0 ? FUNCTION : ARGUMENT_COUNT + i);
    }
    expect_timer_at(rules, due);
    rules_push_ledger_to_change(lua, SLOT_TIMERS);
    lua_pushvalue(lua, timer);
    lua_rawseti(lua, -2, (lua_Integer)++rules->counters.timers);
    lua_pushinteger(lua, (lua_Integer)rules->counters.timers);
    return 1;
}

static int world_after(lua_State *lua) {
    return start_timer(lua, false);
}

static int world_every(lua_State *lua) {
    return start_timer(lua, true);
}

static int world_cancel(lua_State *lua) {
    rules_in_hook(lua);
    lua_Integer id = luaL_optinteger(lua, 1, 0);
    rules_push_ledger_to_change(lua, SLOT_TIMERS);
    lua_pushnil(lua);
    lua_rawseti(lua, -2, id);
    return 0;
}

// The timer is on top, and its id below it.
static void run_timer(lua_State *lua, int timers) {
    orr_rules *rules = rules_of(lua);
    int timer = lua_gettop(lua);
    uint64_t now = orr_world_tick(rules->world), due = get_integer(lua, timer, DUE),
             period = get_integer(lua, timer, PERIOD);
    if (due > now) {
        expect_timer_at(rules, due);
        return;
    }
    if (period) {
        set_integer(lua, timer, DUE, now + period);
        expect_timer_at(rules, now + period);
    } else {
        lua_pushvalue(lua, timer - 1);
        lua_pushnil(lua);
        lua_rawset(lua, timers);
    }
    uint64_t count = get_integer(lua, timer, ARGUMENT_COUNT);
    count = ORR_MIN(count, MAX_ARGUMENTS);
    luaL_checkstack(lua, MAX_ARGUMENTS + LUA_MINSTACK, NULL);
    lua_rawgeti(lua, timer, FUNCTION);
    for (int i = 1; i <= (int)count; i++) lua_rawgeti(lua, timer, ARGUMENT_COUNT + i);
    rules_call(lua, (int)count, 0);
}

// Calls `visit` on each entry that is still there at its turn, with the key and the value on top. Gives
// whether there were any.
static bool visit_slot(lua_State *lua, int slot, int type, void (*visit)(lua_State *lua, int table)) {
    rules_push_ledger_to_change(lua, slot);
    int table = lua_gettop(lua), keys = table + 1;
    lua_Integer count = rules_list_keys(lua, table);
    for (lua_Integer i = 1; i <= count; i++, lua_settop(lua, keys)) {
        lua_rawgeti(lua, keys, i);
        lua_pushvalue(lua, -1);
        if (lua_rawget(lua, table) == type) visit(lua, table);
    }
    lua_settop(lua, table - 1);
    return count > 0;
}

void rules_run_timers(lua_State *lua) {
    orr_rules *rules = rules_of(lua);
    if (!rules->counters.next_due || rules->counters.next_due > orr_world_tick(rules->world)) return;
    rules->counters.next_due = 0;
    rules->called = true;
    visit_slot(lua, SLOT_TIMERS, LUA_TTABLE, run_timer);
}

// A car with a name is known by it, so that it can be given a controller in the hook that spawns it.
static int world_control(lua_State *lua) {
    lua_settop(lua, 2);
    const orr_body_state *car = rules_find_body(lua, 1);
    if (!lua_isnil(lua, 2)) check_constant_function(lua, 2);
    luaL_argcheck(lua, !car || car->agent.move == ORR_CAR, 1, "expected an agent whose \"move\" is \"car\"");
    rules_of(lua)->has_controllers = true;
    rules_push_ledger_to_change(lua, SLOT_CONTROLLERS);
    if (!car)
        lua_pushvalue(lua, 1);
    else if (car->name)
        lua_pushstring(lua, car->name);
    else
        rules_push_body(lua, car->id);
    lua_pushvalue(lua, 2);
    lua_rawset(lua, 3);
    return 0;
}

static float take_control(lua_State *lua, int index, const char *name, double least) {
    double value = lua_tonumber(lua, index);
    if ((lua_type(lua, index) != LUA_TNUMBER && !lua_isnil(lua, index)) || isnan(value))
        rules_raise(lua, "this controller's %s is %s; expected a number", name,
                    rules_push_text(lua, index, NULL));
    return (float)(value < least ? least : value > 1 ? 1 : value);
}

static void run_controller(lua_State *lua, int controllers) {
    orr_rules *rules = rules_of(lua);
    const orr_body_state *car = rules_find_body(lua, -2);
    if (!car) {
        if (lua_type(lua, -2) == LUA_TSTRING) return;
        lua_pushnil(lua);
        lua_replace(lua, -2);
        lua_rawset(lua, controllers);
        rules->called = true;
        return;
    }
    orr_command drive = {ORR_DO_DRIVE, {car->id}};
    rules_push_body(lua, car->id);
    rules_push_slot(lua, SLOT_WORLD);
    lua_pushnumber(lua, 1 / orr_world_settings(rules->world).tick_rate);
    rules_call(lua, 3, 3);
    drive.controls[0] = take_control(lua, -3, "steer", -1);
    drive.controls[1] = take_control(lua, -2, "throttle", 0);
    drive.controls[2] = take_control(lua, -1, "brake", 0);
    rules_add_command(lua, &drive, rules_entry(lua));
}

void rules_run_controllers(lua_State *lua) {
    orr_rules *rules = rules_of(lua);
    if (rules->has_controllers)
        rules->has_controllers = visit_slot(lua, SLOT_CONTROLLERS, LUA_TFUNCTION, run_controller);
}

void rules_open_ledger(lua_State *lua) {
    static const luaL_Reg functions[] = {{"players", world_players},     {"team", world_team},
                                         {"scores", world_scores},       {"set_score", world_set_score},
                                         {"add_score", world_add_score}, {"after", world_after},
                                         {"every", world_every},         {"cancel", world_cancel},
                                         {"control", world_control},     {0}};
    luaL_setfuncs(lua, functions, 0);
    lua_pushvalue(lua, -1);
    rules_pop_to_slot(lua, SLOT_WORLD);
    for (int slot = SLOT_PLAYERS; slot < SLOT_HOOKS; slot++) {
        lua_newtable(lua);
        rules_pop_to_slot(lua, slot);
    }
}
