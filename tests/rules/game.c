// A script on a small scene, stepped in the test's own process.
#include "tests/rules/game.h"

#include "formats/json.h"
#include "orrery/state.h"
#include "schema/packed.h"
#include "schema/schema.h"

static ORR_ARRAY(simulation *) games;

void close_games(void) {
    while (games.count > 0) simulation_close(games.items[--games.count]);
    ORR_RELEASE_ARRAY(&games);
    remove_scratch_folder();
}

static simulation *load(simulation_def def, orr_error *error) {
    simulation *game = orr_arena_alloc(test_arena(), sizeof *game);
    *ORR_APPEND(&games) = game;
    def.recorded = true;
    return simulation_load(game, &def, error) ? game : NULL;
}

static simulation *must_load(simulation_def def) {
    orr_error error;
    simulation *game = load(def, &error);
    cr_assert(game, "%s", error.message);
    return game;
}

static orr_bytes bytes_of(const char *text) {
    return (orr_bytes){(const uint8_t *)text, strlen(text)};
}

static simulation *try_game(const char *keys, const char *script, uint32_t steps, orr_error *error) {
    orr_bundle files = {0};
    orr_bundle_add(&files, "game.json", bytes_of(double_quoted(text_of("{'rules': 'game.lua', %s}", keys))));
    orr_bundle_add(&files, "game.lua", bytes_of(script));
    simulation *game = load((simulation_def){.files = &files, .limits.steps = steps}, error);
    orr_bundle_free(&files);
    return game;
}

simulation *open_game(const char *keys, const char *script) {
    orr_error error;
    simulation *game = try_game(keys, script, 0, &error);
    cr_assert(game, "%s", error.message);
    return game;
}

static orr_bytes packed(const char *json) {
    orr_buffer bytes = {0};
    cr_assert(orr_value_from_json(double_quoted(json), &bytes, NULL), "%s", json);
    return keep_bytes(&bytes);
}

simulation *open_built_in_game(const char *name, const char *params) {
    return must_load((simulation_def){name, .params = packed(params)});
}

simulation *resume_game(const simulation *from) {
    simulation *game =
        must_load((simulation_def){.files = &from->bundle, .params = orr_buffer_bytes(&from->params)});
    orr_buffer saved = {0};
    orr_error error;
    orr_world_save(from->world, ORR_SAVE_ALL, &saved);
    cr_assert(orr_world_restore(game->world, keep_bytes(&saved), &error), "%s", error.message);
    cr_assert(orr_rules_restore(game->rules, orr_rules_state(from->rules), &error), "%s", error.message);
    return game;
}

const char *play_game(simulation *game, unsigned ticks) {
    const char *printed = "";
    for (unsigned i = 0; i < ticks && !orr_world_ended(game->world, NULL); i++) {
        simulation_advance(game, NULL, 0);
        cr_assert(!orr_rules_fault(game->rules), "%s", orr_rules_fault(game->rules)->message);
        for (const char *note; (note = orr_rules_next_note(game->rules));)
            printed = text_of("%s%s;", printed, strstr(note, "warning") ? note : strchr(note, ' ') + 1);
    }
    return printed;
}

void send_input(simulation *game, const char *player, const char *data, double seen) {
    orr_rules_input(game->rules, player, packed(data), seen);
}

void give_command(simulation *game, const char *json) {
    orr_command command;
    orr_error error;
    cr_assert(orr_read_command(from_json(json), &command, NULL, &(orr_reading){test_arena(), &error}), "%s",
              error.message);
    simulation_advance(game, &command, 1);
    cr_assert_eq(game->outcomes.items[game->ruled].error.status, ORR_OK, "%s",
                 game->outcomes.items[game->ruled].error.message);
}

const orr_value *props_of(const simulation *game) {
    orr_bytes props = orr_world_props(game->world);
    return orr_unpack(&props, test_arena(), NULL);
}

const orr_value *result_of(const simulation *game) {
    orr_bytes result;
    cr_assert(orr_world_ended(game->world, &result), "the match goes on");
    return orr_unpack(&result, test_arena(), NULL);
}

const char *printed_by(const char *code) {
    orr_error error;
    simulation *game = try_game("", text_of("function on_start() %s end", code), 100000000, &error);
    cr_assert(game, "%s", error.message);
    return play_game(game, 1);
}

const char *fault_of(const char *script) {
    orr_error error;
    simulation *game = try_game("", script, 0, &error);
    if (!game) return text_of("%s", error.message);
    for (int tick = 0; tick < 3; tick++) simulation_advance(game, NULL, 0);
    const orr_error *fault = orr_rules_fault(game->rules);
    cr_assert(fault, "this did not fail: %s", script);
    cr_expect_str_eq(value_at(result_of(game), "error")->text, fault->message);
    return fault->message;
}
