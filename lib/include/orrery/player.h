// Players: which bodies are theirs, what they may see, and what they may command.
#pragma once

#include "orrery/world.h"

// Someone who looks at a world. Either name may be NULL. Where a pointer to one is NULL, nothing is hidden.
typedef struct orr_audience {
    const char *player, *team;
} orr_audience;

// Whether a `visible_to` or an emit's `to` takes them in: it is empty, or names the player or the team.
ORR_API bool orr_audience_is_among(const orr_audience *audience, orr_names names);
// Whether the body exists, and is theirs or visible to them.
ORR_API bool orr_world_shows(const orr_world *world, orr_id id, const orr_audience *audience);
// How many bodies have a `visible_to`.
ORR_API uint32_t orr_world_hidden_count(const orr_world *world);

// Returns how many bodies have this `owner`, and stores the first `capacity` of them in id order.
ORR_API size_t orr_world_find_owned(const orr_world *world, const char *owner, orr_id *ids, size_t capacity);

// Whether a player may give a command that has been checked for form: it steers or drives a body of the
// player's own, within that body's limits, and names only targets that the player can see. A refusal is
// ORR_FORBIDDEN or ORR_NOT_FOUND, and says of a hidden body exactly what it says of one that does not exist.
ORR_API bool orr_world_permits(const orr_world *world, const orr_audience *player, const orr_command *command,
                               orr_error *error);
// The command that leaves an agent idle. False if the body is no agent.
ORR_API bool orr_world_idle_command(const orr_world *world, orr_id id, orr_command *command);
