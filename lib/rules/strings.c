// The table `string`: with our own patterns, and with no way to see an address or to make bytecode.
#define _GNU_SOURCE
#include "rules/host.h"
#include "rules/patterns.h"
#include "schema/table.h"

#include <lualib.h>
#include <math.h>

typedef struct text {
    const char *bytes;
    size_t length;
} text;

static text text_at(lua_State *lua, int index) {
    text found;
    found.bytes = luaL_checklstring(lua, index, &found.length);
    return found;
}

// The offset of an optional position, which counts from 1, or back from the end.
static size_t start_at(lua_State *lua, int index, size_t length) {
    lua_Integer position = luaL_optinteger(lua, index, 1);
    if (position > 0) return (size_t)position - 1;
    return position == 0 || position < -(lua_Integer)length ? 0 : length - (size_t)-position;
}

static void push_capture(lua_State *lua, text subject, const pattern_capture *capture) {
    if (capture->is_position)
        lua_pushinteger(lua, (lua_Integer)capture->begin + 1);
    else
        lua_pushlstring(lua, subject.bytes + capture->begin, capture->end - capture->begin);
}

// With none, the whole match stands for the first.
static int push_captures(lua_State *lua, text subject, const pattern *found) {
    luaL_checkstack(lua, MAX_CAPTURES, NULL);
    for (int i = 0; i < found->capture_count; i++) push_capture(lua, subject, &found->captures[i]);
    if (found->capture_count == 0) push_capture(lua, subject, &found->whole);
    return ORR_MAX(found->capture_count, 1);
}

static int give_nil(lua_State *lua) {
    lua_pushnil(lua);
    return 1;
}

// For the arguments that find and match share.
static const pattern *search(lua_State *lua, text subject) {
    text wanted = text_at(lua, 2);
    size_t from = start_at(lua, 3, subject.length);
    pattern *found = pattern_compile(lua, wanted.bytes, wanted.length, true);
    return pattern_search(lua, found, subject.bytes, subject.length, from, SIZE_MAX) ? found : NULL;
}

static int push_span(lua_State *lua, size_t begin, size_t end) {
    lua_pushinteger(lua, (lua_Integer)begin + 1);
    lua_pushinteger(lua, (lua_Integer)end);
    return 2;
}

static int find_plain(lua_State *lua, text subject, text wanted) {
    size_t from = start_at(lua, 3, subject.length);
    if (from > subject.length) return give_nil(lua);
    const char *found = memmem(subject.bytes + from, subject.length - from, wanted.bytes, wanted.length);
    size_t at = found ? (size_t)(found - subject.bytes) : subject.length;
    rules_charge(lua, (at - from + wanted.length) / BYTES_A_STEP);
    return found ? push_span(lua, at, at + wanted.length) : give_nil(lua);
}

static int find(lua_State *lua) {
    text subject = text_at(lua, 1), wanted = text_at(lua, 2);
    if (lua_toboolean(lua, 4) || strcspn(wanted.bytes, "^$*+?.([%-") == wanted.length)
        return find_plain(lua, subject, wanted);
    const pattern *found = search(lua, subject);
    if (!found) return give_nil(lua);
    push_span(lua, found->whole.begin, found->whole.end);
    return 2 + (found->capture_count ? push_captures(lua, subject, found) : 0);
}

static int match(lua_State *lua) {
    text subject = text_at(lua, 1);
    const pattern *found = search(lua, subject);
    return found ? push_captures(lua, subject, found) : give_nil(lua);
}

// The upvalues of a gmatch.
enum { SUBJECT = 1, PATTERN, NEXT_START, LAST_END };

static int next_match(lua_State *lua) {
    text subject = text_at(lua, lua_upvalueindex(SUBJECT));
    pattern *found = lua_touserdata(lua, lua_upvalueindex(PATTERN));
    if (!pattern_search(lua, found, subject.bytes, subject.length,
                        (size_t)lua_tointeger(lua, lua_upvalueindex(NEXT_START)),
                        (size_t)lua_tointeger(lua, lua_upvalueindex(LAST_END))))
        return 0;
    lua_pushinteger(lua, (lua_Integer)found->whole.end);
    lua_copy(lua, -1, lua_upvalueindex(NEXT_START));
    lua_copy(lua, -1, lua_upvalueindex(LAST_END));
    return push_captures(lua, subject, found);
}

static int match_each(lua_State *lua) {
    text subject = text_at(lua, 1), wanted = text_at(lua, 2);
    size_t from = start_at(lua, 3, subject.length);
    lua_pushvalue(lua, 1);
    pattern_compile(lua, wanted.bytes, wanted.length, false);
    lua_pushinteger(lua, (lua_Integer)from);
    lua_pushinteger(lua, -1);
    lua_pushcclosure(lua, next_match, LAST_END);
    return 1;
}

enum { REPLACEMENT = 3 };

static void add_expansion(lua_State *lua, text subject, const pattern *found, luaL_Buffer *out) {
    text form = text_at(lua, REPLACEMENT);
    rules_charge(lua, form.length);
    for (size_t i = 0; i < form.length; i++) {
        if (form.bytes[i] != '%' || form.bytes[++i] == '%') {
            luaL_addchar(out, form.bytes[i]);
            continue;
        }
        int number = form.bytes[i] - '0';
        if (number < 0 || number > 9 || number > ORR_MAX(found->capture_count, 1))
            rules_raise(lua, "invalid use of '%%' in replacement string");
        push_capture(lua, subject,
                     number && found->capture_count ? &found->captures[number - 1] : &found->whole);
        luaL_addvalue(out);
        rules_charge(lua, 1);
    }
}

static void add_replacement(lua_State *lua, text subject, const pattern *found, luaL_Buffer *out) {
    if (lua_isstring(lua, REPLACEMENT)) {
        add_expansion(lua, subject, found, out);
        return;
    }
    if (lua_isfunction(lua, REPLACEMENT)) {
        lua_pushvalue(lua, REPLACEMENT);
        lua_call(lua, push_captures(lua, subject, found), 1);
    } else {
        push_capture(lua, subject, found->capture_count ? &found->captures[0] : &found->whole);
        lua_gettable(lua, REPLACEMENT);
    }
    if (!lua_toboolean(lua, -1)) {
        lua_pop(lua, 1);
        push_capture(lua, subject, &found->whole);
    }
    if (!lua_isstring(lua, -1)) rules_raise(lua, "invalid replacement value (a %s)", luaL_typename(lua, -1));
    luaL_addvalue(out);
}

static int substitute(lua_State *lua) {
    text subject = text_at(lua, 1), wanted = text_at(lua, 2);
    luaL_argexpected(lua,
                     lua_isstring(lua, REPLACEMENT) || lua_isfunction(lua, REPLACEMENT) ||
                         lua_istable(lua, REPLACEMENT),
                     REPLACEMENT, "string/function/table");
    lua_Integer most = luaL_optinteger(lua, 4, LUA_MAXINTEGER), count = 0;
    pattern *found = pattern_compile(lua, wanted.bytes, wanted.length, true);
    if (found->anchored) most = ORR_MIN(most, 1);
    luaL_Buffer out;
    luaL_buffinit(lua, &out);
    size_t done = 0;
    for (; count < most &&
           pattern_search(lua, found, subject.bytes, subject.length, done, count ? done : SIZE_MAX);
         count++) {
        rules_charge(lua, 1);
        luaL_addlstring(&out, subject.bytes + done, found->whole.begin - done);
        add_replacement(lua, subject, found, &out);
        done = found->whole.end;
    }
    luaL_addlstring(&out, subject.bytes + done, subject.length - done);
    luaL_pushresult(&out);
    lua_pushinteger(lua, count);
    return 2;
}

static int repeat(lua_State *lua) {
    size_t gap = 0, piece = text_at(lua, 1).length;
    lua_Integer count = luaL_checkinteger(lua, 2);
    luaL_optlstring(lua, 3, "", &gap);
    if (count > 0 && (double)(piece + gap) * (double)count - (double)gap > MAX_STRING_BYTES)
        rules_stop(lua, ORR_LIMIT, "a string is too long; the limit is %d bytes", MAX_STRING_BYTES);
    if (piece + gap > 0) return rules_call_original(lua);
    lua_pushliteral(lua, "");
    return 1;
}

static int format(lua_State *lua) {
    text form = text_at(lua, 1);
    for (size_t i = 0; i < form.length; i++) {
        if (form.bytes[i] != '%') continue;
        i += 1 + strspn(form.bytes + i + 1, "-+ #0123456789.");
        luaL_argcheck(lua, form.bytes[i] != 'p', 1, "'%p' would differ from run to run");
    }
    for (int i = 2; i <= lua_gettop(lua); i++) {
        if (lua_istable(lua, i) || lua_isfunction(lua, i) || lua_isuserdata(lua, i))
            rules_push_text(lua, i, NULL);
        else if (lua_type(lua, i) == LUA_TNUMBER && isnan(lua_tonumber(lua, i)))
            lua_pushnumber(lua, NAN);
        else
            continue;
        lua_replace(lua, i);
    }
    return rules_call_original(lua);
}

// These two cost what they give, however long the string.
static int slice(lua_State *lua) {
    int results = lua_tocfunction(lua, lua_upvalueindex(1))(lua);
    rules_charge(lua, (uint64_t)results);
    return results;
}

void rules_open_strings(lua_State *lua) {
    static const luaL_Reg ours[] = {
        {"find", find}, {"gmatch", match_each}, {"gsub", substitute}, {"match", match}, {0}};
    static const luaL_Reg wrappers[] = {
        {"byte", slice}, {"sub", slice}, {"format", format}, {"rep", repeat}, {0}};
    luaL_setfuncs(lua, ours, 0);
    rules_adopt(lua, luaopen_string, ORR_WORDS("char", "len", "lower", "reverse", "upper"), wrappers);
    // A string's methods must be these too.
    lua_pushliteral(lua, "");
    lua_getmetatable(lua, -1);
    lua_pushvalue(lua, -3);
    lua_setfield(lua, -2, "__index");
    lua_pop(lua, 2);
}
