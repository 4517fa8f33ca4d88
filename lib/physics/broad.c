// The broad phase: keeping the three trees, and searching them for pairs.
//
// The resting tree is never refitted, so sleepers and scenery cost nothing. The moving tree is refitted every
// tick. What is new or has just woken goes into the small fresh tree, which is rebuilt whenever it changes.
// A shape that falls asleep stays where it is until enough others have done so.
#include "physics/broad.h"

#include "physics/physics.h"
#include "physics/shapes.h"
#include "physics/workspace.h"

enum { REFIT_GRAIN = 256, PAIRS_GRAIN = 16 };

// What a rebuild costs for each shape, in ticks of that shape being in the wrong tree.
static const float rebuild_cost = 2, resting_rebuild_cost = 4;

void orr_file_shape(orr_physics *physics, uint32_t shape) {
    physics->shapes.home[shape] = (orr_home){physics->arrivals.count, ORR_UNFILED};
    *ORR_APPEND(&physics->arrivals) = shape;
}

void orr_stir_shape(orr_physics *physics, uint32_t shape) {
    if (physics->shapes.home[shape].tier == ORR_RESTING) *ORR_APPEND(&physics->arrivals) = shape;
}

void orr_unfile_shape(orr_physics *physics, uint32_t shape) {
    orr_home *home = &physics->shapes.home[shape];
    if (home->tier == ORR_UNFILED) {
        physics->arrivals.items[home->place] = 0;
    } else {
        orr_tree *tree = &physics->trees[home->tier];
        tree->items.items[home->place] = 0;
        orr_tree_set(tree, home->place, &ORR_EMPTY_BOUNDS);
        physics->tallies.holes[home->tier]++;
    }
    *home = (orr_home){ORR_NONE, ORR_UNFILED};
}

static void add_entry(orr_physics *physics, uint32_t shape) {
    const orr_bounds *bounds = &physics->shapes.bounds[shape];
    vec3s centre = glms_vec3_center(bounds->low, bounds->high);
    *ORR_APPEND(&physics->work->entries) = (orr_tree_entry){{centre.x, centre.y, centre.z}, shape};
}

// Takes the arrivals as entries. A stirred shape may have been removed since, or be listed twice.
static void take_arrivals(orr_physics *physics) {
    for (uint32_t at = 0; at < physics->arrivals.count; at++) {
        uint32_t shape = physics->arrivals.items[at];
        orr_home home = physics->shapes.home[shape];
        if (!shape || (home.tier == ORR_UNFILED ? home.place != at : home.tier != ORR_RESTING)) continue;
        orr_unfile_shape(physics, shape);
        add_entry(physics, shape);
    }
    physics->arrivals.count = 0;
}

static void take_tier(orr_physics *physics, orr_tier tier) {
    orr_tree *tree = &physics->trees[tier];
    for (uint32_t place = 0; place < tree->items.count; place++)
        if (tree->items.items[place]) add_entry(physics, tree->items.items[place]);
    orr_tree_build(tree, &(orr_tree_entries){0});
    physics->tallies.holes[tier] = 0;
}

static void refit(orr_physics *physics, orr_tier tier) {
    orr_tree_job job = {physics, tier};
    ORR_RUN_KERNEL(physics->host, orr_refit_kernel, &job, orr_tree_leaves(&physics->trees[tier]),
                   REFIT_GRAIN);
    orr_tree_fit_branches(&physics->trees[tier]);
}

static void build(orr_physics *physics, orr_tier tier, orr_tree_entries *entries) {
    orr_tree_build(&physics->trees[tier], entries);
    for (uint32_t place = 0; place < entries->count; place++)
        physics->shapes.home[entries->items[place].item] = (orr_home){place, (uint8_t)tier};
    physics->tallies.holes[tier] = physics->trees[tier].items.count - entries->count;
    refit(physics, tier);
}

// Builds the resting tree from the entries that rest, and leaves the others.
static void build_resting(orr_physics *physics, orr_tree_entries *entries) {
    uint32_t awake = 0;
    for (uint32_t i = 0; i < entries->count; i++) {
        orr_tree_entry entry = entries->items[i];
        if (!(physics->shapes.tag[entry.item].flags & ORR_SHAPE_AWAKE)) continue;
        entries->items[i] = entries->items[awake];
        entries->items[awake++] = entry;
    }
    if (entries->count > awake)
        build(physics, ORR_RESTING, &(orr_tree_entries){entries->items + awake, entries->count - awake, 0});
    entries->count = awake;
}

static uint32_t filed_in(const orr_physics *physics, orr_tier tier) {
    return physics->trees[tier].items.count - physics->tallies.holes[tier];
}

// Holes up to a leaf's worth are only the last leaf's padding.
static float holes_in(const orr_physics *physics, orr_tier tier) {
    return w_positive((float)physics->tallies.holes[tier] - ORR_FANOUT);
}

static void add_up_waste(orr_physics *physics) {
    orr_tallies *tallies = &physics->tallies;
    uint32_t misplaced =
        orr_slots_used(&physics->shapes.slots) - tallies->awake_shapes - filed_in(physics, ORR_RESTING);
    tallies->resting_waste += (float)misplaced + holes_in(physics, ORR_RESTING) / 16;
    float growth = orr_tree_sprawl(&physics->trees[ORR_MOVING]) * w_inverse(tallies->sprawl_when_built) - 1;
    tallies->moving_waste += (float)(filed_in(physics, ORR_FRESH) + 3 * physics->work->entries.count) +
                             holes_in(physics, ORR_MOVING) +
                             w_positive(growth) * (float)filed_in(physics, ORR_MOVING);
}

static void update_trees(orr_physics *physics) {
    orr_tallies *tallies = &physics->tallies;
    orr_tree_entries *entries = &physics->work->entries;
    entries->count = 0;
    ORR_RESERVE(entries, physics->shapes.slots.end);
    take_arrivals(physics);
    add_up_waste(physics);
    bool all = tallies->resting_waste > resting_rebuild_cost * (float)filed_in(physics, ORR_RESTING);
    if (!all && tallies->moving_waste <= rebuild_cost * (float)filed_in(physics, ORR_MOVING)) {
        refit(physics, ORR_MOVING);
        if (entries->count) take_tier(physics, ORR_FRESH);
        entries->count ? build(physics, ORR_FRESH, entries) : refit(physics, ORR_FRESH);
        return;
    }
    take_tier(physics, ORR_MOVING);
    take_tier(physics, ORR_FRESH);
    if (all) {
        take_tier(physics, ORR_RESTING);
        build_resting(physics, entries);
        tallies->resting_waste = 0;
    }
    build(physics, ORR_MOVING, entries);
    tallies->moving_waste = 0;
    tallies->sprawl_when_built = orr_tree_sprawl(&physics->trees[ORR_MOVING]);
}

void orr_refresh_trees(orr_physics *physics) {
    if (physics->tallies.placed) return;
    orr_place_shapes(physics, &physics->awake_bodies);
    update_trees(physics);
    physics->tallies.placed = true;
}

void orr_search_shapes(const orr_physics *physics, const orr_search *search) {
    for (int tier = ORR_RESTING; tier < ORR_TIER_END; tier++) orr_tree_search(&physics->trees[tier], search);
}

// False if a list was too short. Its count is then what it needs, and it has grown to that.
static bool search_for_pairs(orr_physics *physics) {
    orr_pairs *lists = physics->work->pairs;
    for (int kind = 0; kind < ORR_PAIR_KIND_COUNT; kind++) lists[kind].count = 0;
    for (orr_tree_job job = {physics, ORR_MOVING}; job.tier <= ORR_FRESH; job.tier++)
        ORR_RUN_KERNEL(physics->host, orr_pairs_kernel, &job, orr_tree_leaves(&physics->trees[job.tier]),
                       PAIRS_GRAIN);
    bool fitted = true;
    for (int kind = 0; kind < ORR_PAIR_KIND_COUNT; kind++) {
        uint32_t wanted = lists[kind].count;
        if (wanted <= lists[kind].capacity) continue;
        lists[kind].count = 0;
        ORR_RESERVE(&lists[kind], wanted);
        fitted = false;
    }
    return fitted;
}

void orr_find_pairs(orr_physics *physics) {
    physics->tallies.placed = false; // steering may have changed velocities, and so the sweeps
    orr_refresh_trees(physics);
    while (!search_for_pairs(physics)) continue;
}
