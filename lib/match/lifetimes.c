// Removing the bodies whose time is up, and those that have left the world.
#include "match/world.h"

// So that a lifetime of a whole number of ticks does not last one more through rounding.
static const double slack_seconds = 1e-7;

void orr_set_expiry(orr_world *world, uint32_t slot, double expires_at) {
    uint32_t at = orr_labels_of(world, slot)->mortal_at;
    if (at) {
        orr_mortal last = world->mortals.items[--world->mortals.count];
        world->mortals.items[at - 1] = last;
        orr_own_labels(world, last.slot)->mortal_at = at;
        orr_own_labels(world, slot)->mortal_at = 0;
    }
    if (expires_at == 0) return;
    *ORR_APPEND(&world->mortals) = (orr_mortal){expires_at, slot};
    orr_own_labels(world, slot)->mortal_at = world->mortals.count;
}

double orr_expiry_of(const orr_world *world, uint32_t slot) {
    uint32_t at = orr_labels_of(world, slot)->mortal_at;
    return at ? world->mortals.items[at - 1].expires_at : 0;
}

static void doom(orr_world *world, uint32_t slot) {
    *ORR_APPEND(&world->doomed) = (orr_roster_entry){world->physics.bodies.body[slot].id, slot};
}

static int compare_entries(const void *left, const void *right) {
    return ORR_COMPARE(((const orr_roster_entry *)left)->id, ((const orr_roster_entry *)right)->id);
}

void orr_reap(orr_world *world, const orr_indices *strays) {
    double end_of_tick = (double)(world->now.tick + 1) / world->now.settings.tick_rate;
    world->doomed.count = 0;
    for (uint32_t i = 0; i < strays->count; i++) doom(world, strays->items[i]);
    for (uint32_t i = 0; i < world->mortals.count; i++)
        if (world->mortals.items[i].expires_at <= end_of_tick + slack_seconds)
            doom(world, world->mortals.items[i].slot);
    ORR_SORT(&world->doomed, compare_entries);
    const orr_roster_entry *doomed = world->doomed.items;
    for (uint32_t i = 0; i < world->doomed.count; i++)
        if (i == 0 || doomed[i].id != doomed[i - 1].id) orr_remove_body(world, doomed[i].slot);
}
