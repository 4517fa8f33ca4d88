// The table `math`: Lua's exact functions, ours in place of libm's, and random numbers from the scene's seed.
#include "base/hash.h"
#include "rules/host.h"
#include "rules/maths.h"
#include "schema/table.h"

#include <lualib.h>
#include <math.h>

enum { STEPS_A_SERIES = 10 };

static double arc_sine(double x) {
    return rules_atan2(x, sqrt((1 - x) * (1 + x)));
}

static double arc_cosine(double x) {
    return rules_atan2(sqrt((1 - x) * (1 + x)), x);
}

static double tangent(double angle) {
    return rules_sin(angle) / rules_cos(angle);
}

static double wrap(double angle) {
    return angle - 2 * M_PI * floor(angle / (2 * M_PI) + 0.5);
}

static const struct {
    const char *name;
    double (*function)(double);
} of_one_number[] = {{"sin", rules_sin},   {"cos", rules_cos}, {"tan", tangent}, {"asin", arc_sine},
                     {"acos", arc_cosine}, {"exp", rules_exp}, {"wrap", wrap}};

static int give(lua_State *lua, double result) {
    rules_charge(lua, STEPS_A_SERIES);
    lua_pushnumber(lua, result);
    return 1;
}

static int apply(lua_State *lua) {
    return give(lua,
                of_one_number[lua_tointeger(lua, lua_upvalueindex(1))].function(luaL_checknumber(lua, 1)));
}

static int arc_tangent(lua_State *lua) {
    double y = luaL_checknumber(lua, 1);
    return give(lua, rules_atan2(y, luaL_optnumber(lua, 2, 1)));
}

static int logarithm(lua_State *lua) {
    double x = luaL_checknumber(lua, 1);
    return give(lua, lua_isnoneornil(lua, 2) ? rules_log(x) : rules_log_to_base(x, luaL_checknumber(lua, 2)));
}

static int clamp(lua_State *lua) {
    for (int i = 1; i <= 3; i++) luaL_checktype(lua, i, LUA_TNUMBER);
    lua_pushvalue(lua, lua_compare(lua, 1, 2, LUA_OPLT) ? 2 : lua_compare(lua, 3, 1, LUA_OPLT) ? 3 : 1);
    return 1;
}

static uint64_t draw(orr_rules *rules) {
    rules->counters.draws++;
    return orr_hash_bytes(&rules->counters.draws, sizeof(uint64_t),
                          orr_mix(orr_world_settings(rules->world).seed));
}

static int random_number(lua_State *lua) {
    orr_rules *rules = rules_in_hook(lua);
    if (lua_gettop(lua) == 0) {
        lua_pushnumber(lua, (double)(draw(rules) >> 11U) * 0x1p-53);
        return 1;
    }
    int last = lua_gettop(lua) == 1 ? 1 : 2;
    lua_Integer low = last == 1 ? 1 : luaL_checkinteger(lua, 1), high = luaL_checkinteger(lua, last);
    if (last == 1 && high == 0) low = LUA_MININTEGER, high = LUA_MAXINTEGER;
    luaL_argcheck(lua, low <= high, last, "interval is empty");
    unsigned __int128 choices = (unsigned __int128)((uint64_t)high - (uint64_t)low) + 1;
    uint64_t chosen = (uint64_t)low + (uint64_t)(draw(rules) * choices >> 64U);
    lua_pushinteger(lua, (lua_Integer)chosen);
    return 1;
}

void rules_open_numbers(lua_State *lua) {
    static const luaL_Reg ours[] = {
        {"atan", arc_tangent}, {"log", logarithm}, {"clamp", clamp}, {"random", random_number}, {0}};
    luaL_setfuncs(lua, ours, 0);
    for (size_t i = 0; i < ORR_COUNT_OF(of_one_number); i++) {
        lua_pushinteger(lua, (lua_Integer)i);
        lua_pushcclosure(lua, apply, 1);
        lua_setfield(lua, -2, of_one_number[i].name);
    }
    rules_adopt(lua, luaopen_math,
                ORR_WORDS("abs", "ceil", "deg", "floor", "fmod", "huge", "max", "maxinteger", "min",
                          "mininteger", "modf", "pi", "rad", "sqrt", "tointeger", "type", "ult"),
                NULL);
}
