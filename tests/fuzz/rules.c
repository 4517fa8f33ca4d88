// The fuzz target for the rules' saved state, which a resumed match takes from its recording.
#include "tests/fuzz/fuzz.h"

#include "rules/rules.h"

static bool read_script(void *user, const char *name, orr_bytes *text, orr_error *error) {
    (void)user, (void)name, (void)error;
    *text = project_file(YARD "game.lua");
    return true;
}

static orr_rules *make_rules(orr_world *world) {
    orr_error error;
    orr_rules *rules = orr_rules_create(&(orr_rules_def){world, "game.lua", .read = read_script}, &error);
    REQUIRE_OK(rules, error);
    return rules;
}

static void play(orr_rules *rules, orr_world *world, const char *newcomer) {
    size_t count = 0;
    orr_rules_join(rules, newcomer, "red");
    const orr_command *commands = orr_rules_decide(rules, &count);
    orr_world_step(world, commands, count, NULL);
    orr_rules_observe(rules, NULL);
}

static bool take_rules_state(orr_bytes input) {
    orr_world *world = yard_at(0);
    orr_rules *rules = make_rules(world);
    orr_error error = {0};
    bool good = orr_rules_restore(rules, input, &error) || refused(&error);
    if (good) {
        orr_rules_leave(rules, "ann");
        play(rules, world, "cy");
        play(rules, world, "ann");
        good = !orr_rules_fault(rules) || refused(orr_rules_fault(rules));
    }
    orr_rules_destroy(rules);
    return good;
}

static void sow_rules_states(seed_sink *plant) {
    enum { TICKS = 3 };
    orr_world *world = yard_at(0);
    orr_rules *rules = make_rules(world);
    orr_buffer states[TICKS] = {0};
    for (int tick = 0; tick < TICKS; tick++) {
        play(rules, world, tick ? "bob" : "ann");
        REQUIRE_OK(!orr_rules_fault(rules), *orr_rules_fault(rules));
        orr_buffer_append(&states[tick], orr_rules_state(rules).data, orr_rules_state(rules).size);
    }
    orr_rules_destroy(rules);
    for (int tick = 0; tick < TICKS; tick++) {
        plant(orr_buffer_bytes(&states[tick]));
        orr_buffer_free(&states[tick]);
    }
}

const fuzz_target rules_target = {"rules", take_rules_state, sow_rules_states, FORM_BYTES,
                                  (const char *const[]){"\x03\x02", "\005\003ann", "\x06\x09", "\x08\x01",
                                                        "\x09\x01", "\xff\xff\xff\xff\x0f", NULL}};
