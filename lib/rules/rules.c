// The life of a game's rules: loading the script, and taking it from tick to tick.
#include "base/error.h"
#include "base/runner.h"
#include "rules/host.h"
#include "schema/packed.h"

#include <inttypes.h>

// Neither holds up a tick. A state that was saved within one tick's steps must load within these.
enum { LOAD_BUDGETS = 10, RESTORE_BUDGETS = 100 };

static int load_script(lua_State *lua) {
    orr_rules *rules = rules_of(lua);
    luaL_checkstack(lua, 2 * LUA_MINSTACK, NULL);
    rules_open_library(lua);
    rules_push_packed(lua, rules->loading->params);
    lua_setglobal(lua, "params");
    lua_newtable(lua);
    lua_setglobal(lua, "state");
    rules_run_file(lua, rules->loading->name);
    rules_freeze(lua, 1);
    lua_pushnil(lua);
    rules_pop_to_slot(lua, SLOT_ASSIGNED);
    rules_find_hooks(lua);
    // Even the first tick starts from a state that was read back, as a resumed match does.
    rules_save(lua);
    orr_buffer_append(&rules->state, rules->saved.data, rules->saved.size);
    rules_load(lua);
    // What has loaded stays, and what a hook makes dies young.
    lua_gc(lua, LUA_GCGEN, 0, 0);
    return 0;
}

orr_rules *orr_rules_create(const orr_rules_def *def, orr_error *error) {
    ORR_EXACT_FLOATS;
    orr_rules *rules = orr_alloc(sizeof *rules);
    *rules = (orr_rules){.world = def->world, .loading = def, .script.line = 1};
    snprintf(rules->script.file, sizeof rules->script.file, "%s", def->name);
    rules_open_lua(rules, def->limits);
    bool good = rules_run(rules, load_script, LOAD_BUDGETS);
    rules->loading = NULL;
    if (good) return rules;
    if (error) *error = rules->fault;
    orr_rules_destroy(rules);
    return NULL;
}

void orr_rules_destroy(orr_rules *rules) {
    if (!rules) return;
    lua_close(rules->lua);
    nursery_free(&rules->nursery);
    ORR_RELEASE_ARRAY(&rules->locals);
    ORR_RELEASE_ARRAY(&rules->inbox);
    ORR_RELEASE_ARRAY(&rules->commands);
    ORR_RELEASE_ARRAY(&rules->places);
    ORR_RELEASE_ARRAY(&rules->warned);
    ORR_RELEASE_ARRAY(&rules->keys);
    ORR_RELEASE_ARRAY(&rules->tables);
    ORR_RELEASE_ARRAY(&rules->ids);
    orr_index_free(&rules->table_index);
    orr_arena_free(&rules->inbox_arena);
    orr_arena_free(&rules->arena);
    orr_arena_free(&rules->scratch);
    orr_buffer_free(&rules->saved);
    orr_buffer_free(&rules->state);
    orr_buffer_free(&rules->ledger);
    orr_buffer_free(&rules->notes);
    orr_buffer_free(&rules->answer);
    orr_free(rules);
}

uint64_t orr_rules_hash(const orr_rules *rules) {
    return rules ? rules->hash : 0;
}

static void post(orr_rules *rules, rules_message message) {
    if (!rules) return;
    message.player = orr_arena_string(&rules->inbox_arena, message.player);
    message.team = orr_arena_string(&rules->inbox_arena, message.team);
    message.data.data = orr_arena_copy(&rules->inbox_arena, message.data.data, message.data.size);
    *ORR_APPEND(&rules->inbox) = message;
}

void orr_rules_join(orr_rules *rules, const char *player, const char *team) {
    post(rules, (rules_message){ON_JOIN, player, team});
}

void orr_rules_leave(orr_rules *rules, const char *player) {
    post(rules, (rules_message){ON_LEAVE, player});
}

void orr_rules_input(orr_rules *rules, const char *player, orr_bytes data, double seen) {
    post(rules, (rules_message){ON_INPUT, player, .data = data, .seen = seen});
}

static void end_in_failure(orr_rules *rules) {
    rules->answer.size = 0;
    orr_writer writer = {&orr_packed, &rules->answer};
    orr_open_map(&writer);
    orr_write_string(orr_key(&writer, "error"), rules->fault.message);
    orr_close(&writer);
    rules->commands.count = rules->places.count = 0;
    rules->ending = (orr_command){ORR_DO_END, .result = orr_buffer_bytes(&rules->answer)};
    rules->ends = true;
    // A save may have stopped halfway.
    rules->saved.size = 0;
    orr_buffer_append(&rules->saved, rules->state.data, rules->events_at);
}

const orr_command *orr_rules_decide(orr_rules *rules, size_t *count) {
    *count = 0;
    if (!rules) return NULL;
    ORR_EXACT_FLOATS;
    if (rules->gave) orr_arena_reset(&rules->arena);
    rules->commands.count = rules->places.count = 0;
    rules->gave = rules->ends = rules->scored = false;
    rules->body.id = 0;
    if (!orr_world_ended(rules->world, NULL) &&
        (orr_rules_fault(rules) || !rules_run(rules, rules_take_turn, 1)))
        end_in_failure(rules);
    if (rules->ends) *ORR_APPEND(&rules->commands) = rules->ending;
    if (rules->inbox.count) orr_arena_reset(&rules->inbox_arena);
    rules->inbox.count = 0;
    *count = rules->commands.count;
    return rules->commands.items;
}

// Two hooks may well act on a body that one of them removes.
static bool is_harmless(const orr_rules *rules, const orr_command *command, const orr_error *refusal) {
    orr_body_state body;
    return refusal->status == ORR_NOT_FOUND && command->body.id &&
           !orr_world_body(rules->world, command->body.id, &body);
}

void orr_rules_observe(orr_rules *rules, const orr_outcome *outcomes) {
    if (!rules) return;
    for (uint32_t i = 0; outcomes && i < rules->places.count; i++) {
        const orr_error *refusal = &outcomes[i].error;
        if (refusal->status == ORR_OK || is_harmless(rules, &rules->commands.items[i], refusal)) continue;
        char text[sizeof *refusal + 64];
        snprintf(text, sizeof text, "tick %" PRIu64 " refused this command: %s", orr_world_tick(rules->world),
                 refusal->message);
        rules_warn(rules, rules->places.items[i], text);
    }
    rules->state.size = 0;
    orr_buffer_append(&rules->state, rules->saved.data, rules->saved.size);
    rules->events_at = rules->state.size;
    rules_pack_events(rules, &rules->state);
}

orr_bytes orr_rules_state(const orr_rules *rules) {
    return rules ? orr_buffer_bytes(&rules->state) : (orr_bytes){0};
}

bool orr_rules_restore(orr_rules *rules, orr_bytes state, orr_error *error) {
    if (!rules || state.size == 0) return true;
    ORR_EXACT_FLOATS;
    orr_buffer copy = {0};
    orr_buffer_append(&copy, state.data, state.size);
    orr_buffer_free(&rules->state);
    rules->state = copy;
    if (rules_run(rules, rules_load, RESTORE_BUDGETS)) return true;
    return orr_fail(error, rules->fault.status, "%s", rules->fault.message);
}
