// `vec`: three doubles that never change, with arithmetic.
#include "rules/host.h"
#include "rules/maths.h"

#include <math.h>

typedef struct vector {
    double x, y, z;
} vector;

void rules_push_vector(lua_State *lua, double x, double y, double z) {
    *(vector *)lua_newuserdatauv(lua, sizeof(vector), 0) = (vector){x, y, z};
    rules_push_slot(lua, SLOT_VECTOR);
    lua_setmetatable(lua, -2);
}

static int give(lua_State *lua, vector v) {
    rules_push_vector(lua, v.x, v.y, v.z);
    return 1;
}

static int give_number(lua_State *lua, double number) {
    lua_pushnumber(lua, number);
    return 1;
}

static void read_list(lua_State *lua, int index, double *numbers, int count, const char *expected) {
    luaL_argexpected(lua, lua_istable(lua, index), index, expected);
    for (int i = 0; i < count; i++) {
        luaL_argexpected(lua, lua_geti(lua, index, i + 1) == LUA_TNUMBER, index, expected);
        numbers[i] = lua_tonumber(lua, -1);
        lua_pop(lua, 1);
    }
}

static vector argument(lua_State *lua, int index) {
    double list[3];
    const double *v = rules_to_vector(lua, index);
    if (!v) read_list(lua, index, list, 3, "vector or list of three numbers");
    return v ? (vector){v[0], v[1], v[2]} : (vector){list[0], list[1], list[2]};
}

static vector along(vector a, vector b, double factor) {
    return (vector){a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor};
}

static vector scaled(vector v, double factor) {
    return (vector){v.x * factor, v.y * factor, v.z * factor};
}

static double dot(vector a, vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static vector cross(vector a, vector b) {
    return (vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static vector unit(vector v) {
    double length = sqrt(dot(v, v));
    return length > 0 ? (vector){v.x / length, v.y / length, v.z / length} : v;
}

static int give_rotation(lua_State *lua, vector axis, double angle) {
    vector part = scaled(axis, rules_sin(angle / 2));
    rules_push_numbers(lua, (double[]){part.x, part.y, part.z, rules_cos(angle / 2)}, 4);
    return 1;
}

void rules_push_numbers(lua_State *lua, const double *numbers, int count) {
    lua_createtable(lua, count, 0);
    for (int i = 0; i < count; i++) {
        lua_pushnumber(lua, numbers[i]);
        lua_rawseti(lua, -2, i + 1);
    }
}

static int vec_new(lua_State *lua) {
    if (lua_istable(lua, 1) || rules_to_vector(lua, 1)) return give(lua, argument(lua, 1));
    double xyz[3];
    for (int i = 0; i < 3; i++) xyz[i] = luaL_optnumber(lua, i + 1, 0);
    return give(lua, (vector){xyz[0], xyz[1], xyz[2]});
}

static int vec_add(lua_State *lua) {
    return give(lua, along(argument(lua, 1), argument(lua, 2), 1));
}

static int vec_subtract(lua_State *lua) {
    return give(lua, along(argument(lua, 1), argument(lua, 2), -1));
}

static int vec_negate(lua_State *lua) {
    return give(lua, scaled(argument(lua, 1), -1));
}

static int vec_multiply(lua_State *lua) {
    int v = lua_type(lua, 1) == LUA_TNUMBER ? 2 : 1;
    return give(lua, scaled(argument(lua, v), luaL_checknumber(lua, 3 - v)));
}

static int vec_divide(lua_State *lua) {
    vector v = argument(lua, 1);
    double by = luaL_checknumber(lua, 2);
    return give(lua, (vector){v.x / by, v.y / by, v.z / by});
}

static int vec_equal(lua_State *lua) {
    vector a = argument(lua, 1), b = argument(lua, 2);
    lua_pushboolean(lua, a.x == b.x && a.y == b.y && a.z == b.z);
    return 1;
}

static int vec_length(lua_State *lua) {
    vector v = argument(lua, 1);
    return give_number(lua, sqrt(dot(v, v)));
}

static int vec_unit(lua_State *lua) {
    return give(lua, unit(argument(lua, 1)));
}

static int vec_dot(lua_State *lua) {
    return give_number(lua, dot(argument(lua, 1), argument(lua, 2)));
}

static int vec_cross(lua_State *lua) {
    return give(lua, cross(argument(lua, 1), argument(lua, 2)));
}

static int vec_heading(lua_State *lua) {
    vector v = argument(lua, 1);
    return give_number(lua, rules_atan2(v.z, v.x));
}

static int vec_facing(lua_State *lua) {
    vector v = argument(lua, 1);
    return give_rotation(lua, (vector){0, 1, 0}, -rules_atan2(v.z, v.x));
}

static int vec_turn(lua_State *lua) {
    return give_rotation(lua, unit(argument(lua, 1)), luaL_checknumber(lua, 2));
}

static int vec_rotated(lua_State *lua) {
    double q[4];
    vector v = argument(lua, 1);
    read_list(lua, 2, q, 4, "rotation");
    vector axis = {q[0], q[1], q[2]}, twice = scaled(cross(axis, v), 2);
    return give(lua, along(along(v, twice, q[3]), cross(axis, twice), 1));
}

// Its upvalue is the methods.
static int vec_index(lua_State *lua) {
    size_t length = 0;
    const char *key = lua_type(lua, 2) == LUA_TSTRING ? lua_tolstring(lua, 2, &length) : NULL;
    lua_Integer axis = length == 1 ? key[0] - 'x' + 1 : key ? 0 : lua_tointeger(lua, 2);
    if (axis >= 1 && axis <= 3) return give_number(lua, rules_to_vector(lua, 1)[axis - 1]);
    lua_rawget(lua, lua_upvalueindex(1));
    return 1;
}

static int vec_refuse_write(lua_State *lua) {
    rules_raise(lua, "a vector cannot be changed; make another with vec(x, y, z)");
}

void rules_open_vectors(lua_State *lua) {
    static const luaL_Reg operators[] = {{"__add", vec_add},
                                         {"__sub", vec_subtract},
                                         {"__unm", vec_negate},
                                         {"__mul", vec_multiply},
                                         {"__div", vec_divide},
                                         {"__eq", vec_equal},
                                         {"__newindex", vec_refuse_write},
                                         {0}};
    static const luaL_Reg methods[] = {
        {"length", vec_length}, {"unit", vec_unit},       {"dot", vec_dot},
        {"cross", vec_cross},   {"heading", vec_heading}, {"facing", vec_facing},
        {"turn", vec_turn},     {"rotated", vec_rotated}, {0}};
    luaL_newlib(lua, operators);
    luaL_newlib(lua, methods);
    lua_pushcclosure(lua, vec_index, 1);
    lua_setfield(lua, -2, "__index");
    lua_pushliteral(lua, "vector");
    lua_setfield(lua, -2, "__name");
    rules_pop_to_slot(lua, SLOT_VECTOR);
    lua_pushcfunction(lua, vec_new);
    lua_setfield(lua, -2, "vec");
}
