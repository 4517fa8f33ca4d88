// One turn of the script, between two ticks: which hooks run, in what order, and with what.
#include "rules/host.h"
#include "schema/packed.h"
#include "schema/text.h"

#include <math.h>

// Players bring their own steps, so that no flood of theirs can use up the script's.
enum { STEPS_A_MESSAGE = 1000, STEPS_AN_INPUT_BYTE = 16 };

// A name that is further from every hook is taken for the script's own.
enum { SLIP_EDITS = 2 };

_Static_assert(HOOK_COUNT <= 32, "each hook has a bit of `hooks`");

static const char *push_hook_name(lua_State *lua, int hook) {
    static const char *const names[ON_EVENT_TYPE] = {"start", "tick", "join", "leave", "input", "event"};
    return lua_pushfstring(lua, "on_%s",
                           hook < ON_EVENT_TYPE ? names[hook]
                                                : orr_event_name((orr_event_type)(hook - ON_EVENT_TYPE)));
}

static void note_entry(lua_State *lua, int function) {
    lua_pushvalue(lua, function);
    rules_pop_to_slot(lua, SLOT_ENTRY);
}

// The name and the function are on top.
static void warn_if_misspelt(lua_State *lua) {
    orr_guess guess = {.wrong = lua_tostring(lua, -2)};
    note_entry(lua, -1);
    luaL_checkstack(lua, HOOK_COUNT + 1, NULL);
    for (int hook = 0; hook < HOOK_COUNT; hook++) orr_guess_offer(&guess, push_hook_name(lua, hook));
    if (guess.nearest && guess.edits <= SLIP_EDITS && strcmp(guess.nearest, guess.wrong) != 0)
        rules_warn(
            rules_of(lua), rules_entry(lua),
            lua_pushfstring(lua, "`%s` is not a hook; the nearest is `%s`", guess.wrong, guess.nearest));
}

void rules_find_hooks(lua_State *lua) {
    rules_push_slot(lua, SLOT_GLOBALS);
    int globals = lua_gettop(lua), names = globals + 1;
    for (int hook = 0; hook < HOOK_COUNT; hook++, lua_settop(lua, globals)) {
        const char *name = push_hook_name(lua, hook);
        if (lua_getfield(lua, globals, name) == LUA_TNIL) continue;
        if (!lua_isfunction(lua, -1))
            rules_raise(lua, "`%s` is a %s; expected a function", name, luaL_typename(lua, -1));
        rules_of(lua)->hooks |= 1U << (unsigned)hook;
        rules_pop_to_slot(lua, SLOT_HOOKS + hook);
    }
    lua_Integer count = rules_list_keys(lua, globals);
    for (lua_Integer i = 1; i <= count; i++, lua_settop(lua, names)) {
        if (lua_rawgeti(lua, names, i) != LUA_TSTRING || strncmp(lua_tostring(lua, -1), "on", 2) != 0)
            continue;
        if (lua_getfield(lua, globals, lua_tostring(lua, -1)) == LUA_TFUNCTION) warn_if_misspelt(lua);
    }
    lua_pushnil(lua);
    rules_pop_to_slot(lua, SLOT_ENTRY);
    lua_settop(lua, globals - 1);
}

static bool has_hook(const orr_rules *rules, int hook) {
    return rules->hooks & (1U << (unsigned)hook);
}

static bool push_hook(lua_State *lua, int hook) {
    return has_hook(rules_of(lua), hook) && rules_push_slot(lua, SLOT_HOOKS + hook);
}

void rules_call(lua_State *lua, int arguments, int results) {
    rules_of(lua)->called = true;
    note_entry(lua, -arguments - 1);
    lua_call(lua, arguments, results);
    rules_check_locals(lua);
}

static void pack_event(const orr_event *event, orr_writer *writer) {
    orr_write_number(writer, event->type);
    orr_open_map(writer);
    orr_write_string(orr_key(writer, "event"), orr_event_name(event->type));
    if (event->a) orr_write_number(orr_key(writer, "a"), (double)event->a);
    if (event->b) orr_write_number(orr_key(writer, "b"), (double)event->b);
    if (event->part_a) orr_write_string(orr_key(writer, "part_a"), event->part_a);
    if (event->part_b) orr_write_string(orr_key(writer, "part_b"), event->part_b);
    if (event->type == ORR_CONTACT_BEGIN || event->type == ORR_HIT) {
        orr_write_doubles(orr_key(writer, "point"), event->point, 3);
        orr_write_floats(orr_key(writer, "normal"), event->normal, 3);
    }
    if (event->type == ORR_CONTACT_BEGIN) orr_write_number(orr_key(writer, "impulse"), event->impulse);
    if (event->type == ORR_HIT) orr_write_number(orr_key(writer, "speed"), event->speed);
    if (event->name)
        orr_write_string(orr_key(writer, event->type == ORR_EMIT ? "name" : "animation"), event->name);
    if (event->data.size) orr_write_packed(orr_key(writer, "data"), event->data);
    orr_close(writer);
}

void rules_pack_events(const orr_rules *rules, orr_buffer *out) {
    size_t count = 0;
    const orr_event *events = rules->hooks >> ON_EVENT ? orr_world_events(rules->world, &count) : NULL;
    for (size_t i = 0; i < count; i++)
        if (has_hook(rules, ON_EVENT) || has_hook(rules, ON_EVENT_TYPE + (int)events[i].type))
            pack_event(&events[i], &(orr_writer){&orr_packed, out});
}

// They come from the saved state even in a match that never stopped, so a resumed one cannot differ.
static void tell_events(lua_State *lua) {
    const orr_rules *rules = rules_of(lua);
    if (rules->events_at >= rules->state.size) return;
    orr_bytes events = {rules->state.data + rules->events_at, rules->state.size - rules->events_at};
    while (events.size > 0) {
        const orr_value *type = rules_unpack(lua, &events);
        bool known = type->type == ORR_NUMBER && type->number >= 0 && type->number < ORR_EVENT_TYPE_COUNT;
        int hooks[] = {known ? ON_EVENT_TYPE + (int)type->number : ON_EVENT, ON_EVENT};
        rules_push_report(lua, rules_unpack(lua, &events));
        lua_Integer tick = (lua_Integer)orr_world_tick(rules->world);
        lua_pushinteger(lua, tick);
        lua_setfield(lua, -2, "tick");
        for (size_t i = 0; known && i < ORR_COUNT_OF(hooks); i++) {
            if (!push_hook(lua, hooks[i])) continue;
            lua_pushvalue(lua, -2);
            rules_call(lua, 1, 0);
        }
        lua_pop(lua, 1);
    }
}

// Two numbers from -1 to 1, whatever was sent.
static void read_axes(const orr_value *list, double axes[2]) {
    const orr_value *item = list && list->type == ORR_LIST && list->count == 2 ? list->first : NULL;
    for (int i = 0; i < 2; i++, item = item ? item->next : NULL)
        axes[i] =
            item && item->type == ORR_NUMBER && isfinite(item->number) ? fmax(-1, fmin(1, item->number)) : 0;
}

static void push_buttons(lua_State *lua, const orr_value *sent) {
    static const char *const names[] = {"a", "b", "c", "d"};
    lua_createtable(lua, 0, ORR_COUNT_OF(names));
    for (size_t i = 0; i < ORR_COUNT_OF(names); i++) {
        const orr_value *button = orr_value_get(sent, names[i]);
        lua_pushboolean(lua, button && button->type == ORR_BOOL && button->boolean);
        lua_setfield(lua, -2, names[i]);
    }
}

static void push_input(lua_State *lua, rules_message message) {
    const orr_value *data = message.data.size ? rules_unpack(lua, &message.data) : &(orr_value){ORR_NULL};
    double move[2], stick[2], now = (double)orr_world_tick(rules_of(lua)->world);
    read_axes(orr_value_get(data, "move"), move);
    read_axes(orr_value_get(data, "stick"), stick);
    double excess = fmax(1, sqrt(move[0] * move[0] + move[1] * move[1]));
    lua_createtable(lua, 0, 5);
    rules_push_vector(lua, move[0] / excess, 0, move[1] / excess);
    lua_setfield(lua, -2, "move");
    rules_push_vector(lua, stick[0], stick[1], 0);
    lua_setfield(lua, -2, "stick");
    push_buttons(lua, orr_value_get(data, "buttons"));
    lua_setfield(lua, -2, "buttons");
    rules_push_value(
        lua, &(orr_value){ORR_NUMBER, .number = message.seen > 0 && message.seen < now ? message.seen : now});
    lua_setfield(lua, -2, "seen");
    rules_push_value(lua, data);
    lua_setfield(lua, -2, "data");
}

static int call_on_input(lua_State *lua) {
    const rules_message *message = lua_touserdata(lua, 1);
    rules_push_slot(lua, SLOT_HOOKS + ON_INPUT);
    lua_pushstring(lua, message->player);
    push_input(lua, *message);
    rules_call(lua, 2, 0);
    return 0;
}

// A player chooses what is in an input, so an error here must not end the match.
static void tell_input(lua_State *lua, rules_message *message) {
    orr_rules *rules = rules_of(lua);
    lua_pushcfunction(lua, rules_locate_error);
    lua_pushcfunction(lua, call_on_input);
    lua_pushlightuserdata(lua, message);
    if (rules_try(lua, 1, 0, -3)) return;
    rules_warn(rules, rules_entry(lua),
               lua_pushfstring(lua, "an input from %s was cut short by %s", orr_quote(message->player).text,
                               lua_tostring(lua, -1)));
    rules_check_locals(lua);
}

static void tell_message(lua_State *lua, rules_message *message) {
    orr_rules *rules = rules_of(lua);
    rules_push_slot(lua, SLOT_PLAYERS);
    bool is_in = lua_getfield(lua, -1, message->player) != LUA_TNIL;
    if (is_in == (message->hook == ON_JOIN)) return;
    if (message->hook == ON_INPUT) {
        if (has_hook(rules, ON_INPUT)) tell_input(lua, message);
        return;
    }
    if (message->hook == ON_JOIN && !message->team)
        lua_pushboolean(lua, false);
    else
        lua_pushstring(lua, message->team);
    rules_push_ledger_to_change(lua, SLOT_PLAYERS);
    lua_insert(lua, -2);
    lua_setfield(lua, -2, message->player);
    rules->called = true;
    if (!push_hook(lua, message->hook)) return;
    lua_pushstring(lua, message->player);
    lua_pushstring(lua, message->team);
    rules_call(lua, 2, 0);
}

// What a message leaves of its steps is taken back, so that a flood cannot lengthen an endless loop either.
static void tell_messages(lua_State *lua) {
    orr_rules *rules = rules_of(lua);
    for (uint32_t i = 0; i < rules->inbox.count; i++, lua_settop(lua, 0)) {
        rules_message *message = &rules->inbox.items[i];
        int64_t before = rules->budget.steps_left;
        rules_grant(rules, STEPS_A_MESSAGE + STEPS_AN_INPUT_BYTE * (int64_t)message->data.size);
        tell_message(lua, message);
        rules_grant(rules, ORR_MIN(before - rules->budget.steps_left, 0));
    }
}

int rules_take_turn(lua_State *lua) {
    orr_rules *rules = rules_of(lua);
    rules->called = !rules->counters.started;
    rules->counters.started = true;
    if (rules->called && push_hook(lua, ON_START)) rules_call(lua, 0, 0);
    tell_events(lua);
    tell_messages(lua);
    rules_run_timers(lua);
    if (push_hook(lua, ON_TICK)) {
        lua_pushnumber(lua, 1 / orr_world_settings(rules->world).tick_rate);
        rules_call(lua, 1, 0);
    }
    rules_run_controllers(lua);
    if (rules->scored) rules_publish_scores(lua);
    if (rules->called) rules_save(lua);
    return 0;
}
