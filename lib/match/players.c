// What a player may see, and what it may command.
#include "base/error.h"
#include "match/world.h"
#include "schema/text.h"

// What a player's behaviours may ask for. Locomotion holds speed, acceleration and turning to the body's own.
static const float farthest_look = 50; // metres, since the cost of looking around grows with its square
static const float highest_priority = 1;

static bool answers_to(const orr_audience *audience, const char *name) {
    return (audience->player && strcmp(audience->player, name) == 0) ||
           (audience->team && strcmp(audience->team, name) == 0);
}

bool orr_audience_is_among(const orr_audience *audience, orr_names names) {
    for (uint32_t i = 0; audience && i < names.count; i++)
        if (answers_to(audience, names.names[i])) return true;
    return !audience || names.count == 0;
}

static bool owns(const orr_world *world, uint32_t slot, const orr_audience *audience) {
    const char *owner = orr_group_of(world, slot, ORR_BY_OWNER);
    return owner && audience->player && strcmp(owner, audience->player) == 0;
}

bool orr_is_shown(const orr_world *world, uint32_t slot, const orr_audience *audience) {
    if (!audience || !orr_labels_of(world, slot)->visible_to || owns(world, slot, audience)) return true;
    orr_bytes names = orr_heap_bytes(&world->heap, orr_labels_of(world, slot)->visible_to);
    for (size_t at = 0; at < names.size; at += strlen((const char *)names.data + at) + 1)
        if (answers_to(audience, (const char *)names.data + at)) return true;
    return false;
}

uint32_t orr_slot_shown(const orr_world *world, orr_body_ref ref, const orr_audience *audience) {
    uint32_t slot = ref.name ? orr_slot_named(world, ref.name) : orr_slot_of(world, ref.id);
    return orr_is_shown(world, slot, audience) ? slot : 0;
}

bool orr_world_shows(const orr_world *world, orr_id id, const orr_audience *audience) {
    return orr_slot_shown(world, (orr_body_ref){.id = id}, audience) != 0;
}

uint32_t orr_world_hidden_count(const orr_world *world) {
    return world->now.hidden_bodies;
}

// The words do not tell a hidden body from one that was removed, or never was.
static uint32_t find_shown(const orr_world *world, orr_body_ref ref, const orr_audience *player,
                           orr_error *error) {
    uint32_t slot = orr_slot_shown(world, ref, player);
    if (slot) return slot;
    if (ref.name)
        return orr_fail(error, ORR_NOT_FOUND, "there is no body named %s", orr_quote(ref.name).text);
    return orr_fail(error, ORR_NOT_FOUND, "there is no body %llu", (unsigned long long)ref.id);
}

static bool permits_target(const orr_world *world, const orr_audience *player, const orr_target *target,
                           orr_error *error) {
    return target->noticed || (!target->body.name && !target->body.id) ||
           find_shown(world, target->body, player, error);
}

static bool permits_behaviour(const orr_world *world, const orr_audience *player, const orr_behaviour *given,
                              orr_error *error) {
    orr_behaviour plain;
    orr_copy_variant(&orr_behaviour_table, &plain, given);
    if (plain.priority > highest_priority)
        return orr_fail(error, ORR_FORBIDDEN, "\"priority\" is %g; expected at most %g from a player",
                        plain.priority, highest_priority);
    if (plain.range > farthest_look && plain.type != ORR_FLEE && plain.type != ORR_EVADE)
        return orr_fail(error, ORR_FORBIDDEN, "\"range\" is %g; expected at most %g from a player",
                        plain.range, farthest_look);
    return permits_target(world, player, &plain.target, error) &&
           permits_target(world, player, &plain.other, error);
}

bool orr_world_permits(const orr_world *world, const orr_audience *player, const orr_command *command,
                       orr_error *error) {
    if (!player) return true;
    if (command->type != ORR_DO_STEER && command->type != ORR_DO_DRIVE)
        return orr_fail(error, ORR_FORBIDDEN,
                        "a player cannot give this command; expected \"steer\" or \"drive\"");
    uint32_t slot = find_shown(world, command->body, player, error);
    if (!slot) return false;
    if (!owns(world, slot, player))
        return orr_fail(error, ORR_FORBIDDEN,
                        "body %llu is not this player's; expected one whose \"owner\" it is",
                        (unsigned long long)world->physics.bodies.body[slot].id);
    for (uint32_t i = 0; command->type == ORR_DO_STEER && i < command->steer.count; i++)
        if (!permits_behaviour(world, player, &command->steer.behaviours[i], error)) return false;
    return true;
}

bool orr_world_idle_command(const orr_world *world, orr_id id, orr_command *command) {
    if (!orr_agent_of(&world->ai, orr_slot_of(world, id))) return false;
    *command = (orr_command){ORR_DO_STEER, .body.id = id};
    return true;
}
