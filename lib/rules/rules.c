// A game's rules. No scene can name a script yet, so every game is one with no rules.
#include "rules/rules.h"

void orr_rules_destroy(orr_rules *rules) {
    (void)rules;
}

uint64_t orr_rules_hash(const orr_rules *rules) {
    (void)rules;
    return 0;
}

void orr_rules_join(orr_rules *rules, const char *player, const char *team) {
    (void)rules, (void)player, (void)team;
}

void orr_rules_leave(orr_rules *rules, const char *player) {
    (void)rules, (void)player;
}

void orr_rules_input(orr_rules *rules, const char *player, orr_bytes data, uint64_t seen) {
    (void)rules, (void)player, (void)data, (void)seen;
}

const orr_command *orr_rules_decide(orr_rules *rules, size_t *count) {
    (void)rules;
    *count = 0;
    return NULL;
}

void orr_rules_observe(orr_rules *rules, const orr_outcome *outcomes) {
    (void)rules, (void)outcomes;
}

const orr_error *orr_rules_fault(const orr_rules *rules) {
    (void)rules;
    return NULL;
}

const char *orr_rules_next_note(orr_rules *rules) {
    (void)rules;
    return NULL;
}

orr_bytes orr_rules_state(const orr_rules *rules) {
    (void)rules;
    return (orr_bytes){0};
}

orr_bytes orr_rules_changes(orr_rules *rules) {
    return orr_rules_state(rules);
}

bool orr_rules_restore(orr_rules *rules, orr_bytes state, const orr_bytes *changes, size_t count,
                       orr_error *error) {
    (void)rules, (void)state, (void)changes, (void)count, (void)error;
    return true;
}
