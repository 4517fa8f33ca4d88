// The broad phase: keeping the three trees, and searching them for pairs.
//
// The resting tree is never refitted, so sleepers and scenery cost nothing. The moving tree is refitted every
// tick. What is new or has just woken goes into the small fresh tree, which is rebuilt whenever it changes.
// A shape that falls asleep stays where it is until enough others have done so.
#include "physics/broad.h"

#include "physics/cast.h"
#include "physics/physics.h"
#include "physics/shapes.h"
#include "physics/workspace.h"

enum { REFIT_GRAIN = 32, PAIRS_GRAIN = 1 };

// A large moving tree is sorted afresh over several ticks, with this effort for each shape in each.
enum { LARGE_TREE = 4096, EFFORT_EACH_TICK = 2 };

// More pairs of dynamic shapes than this means a pile-up. A dense heap has about seven for each shape.
enum { PAIRS_EACH = 12, SPARE_PAIRS = 2048 };

// What a rebuild costs for each shape, in ticks of that shape being in the wrong tree.
static const float rebuild_cost = 3, resting_rebuild_cost = 4;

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
    *home = (orr_home){ORR_NO_PLACE, ORR_UNFILED};
}

// Takes the arrivals as entries. A stirred shape may have been removed since, or be listed twice.
static void take_arrivals(orr_physics *physics) {
    for (uint32_t at = 0; at < physics->arrivals.count; at++) {
        uint32_t shape = physics->arrivals.items[at];
        orr_home home = physics->shapes.home[shape];
        if (!shape || (home.tier == ORR_UNFILED ? home.place != at : home.tier != ORR_RESTING)) continue;
        orr_unfile_shape(physics, shape);
        const orr_bounds *bounds = &physics->shapes.bounds[shape];
        vec3s centre = glms_vec3_center(bounds->low, bounds->high);
        *ORR_APPEND(&physics->work->sorter.entries) = (orr_tree_entry){{centre.x, centre.y, centre.z}, shape};
    }
    physics->arrivals.count = 0;
}

static void list_tier(const orr_physics *physics, orr_tier tier, orr_tree_entries *entries) {
    const orr_tree *tree = &physics->trees[tier];
    for (uint32_t place = 0; place < tree->items.count; place++) {
        uint32_t shape = tree->items.items[place];
        if (!shape) continue;
        const orr_node *leaf = &tree->nodes.items[place / ORR_FANOUT];
        orr_tree_entry *entry = ORR_APPEND(entries);
        entry->item = shape;
        for (int axis = 0; axis < 3; axis++)
            entry->centre[axis] =
                (leaf->low[axis][place % ORR_FANOUT] + leaf->high[axis][place % ORR_FANOUT]) / 2;
    }
}

static void refit(orr_physics *physics, orr_tier tier) {
    orr_tree_job job = {physics, tier};
    ORR_RUN_KERNEL(physics->host, orr_refit_kernel, &job, orr_tree_twigs(&physics->trees[tier]), REFIT_GRAIN);
    orr_tree_fit_branches(&physics->trees[tier], 2);
}

// An entry of shape 0 makes a hole.
static void install(orr_physics *physics, orr_tier tier, const orr_tree_entries *sorted) {
    orr_tree_build(&physics->trees[tier], sorted);
    physics->tallies.holes[tier] = physics->trees[tier].items.count;
    for (uint32_t place = 0; place < sorted->count; place++) {
        physics->shapes.home[sorted->items[place].item] = (orr_home){place, (uint8_t)tier};
        physics->tallies.holes[tier] -= sorted->items[place].item != 0;
    }
    refit(physics, tier);
    if (tier != ORR_MOVING) return;
    physics->tallies.moving_waste = 0;
    physics->tallies.sprawl_when_built = orr_tree_sprawl(&physics->trees[tier]);
}

static void build(orr_physics *physics, orr_tier tier, orr_sorter *sorter) {
    orr_sorter_start(sorter);
    orr_sorter_advance(sorter, physics->host, UINT64_MAX);
    install(physics, tier, &sorter->entries);
    sorter->entries.count = 0;
}

// Everything afresh, each shape in the tree where it belongs. The arrivals are in the sorter.
static void rebuild_all(orr_physics *physics) {
    orr_tree_entries *awake = &physics->work->sorter.entries, *resting = &physics->work->next_moving.entries;
    for (orr_tier tier = ORR_RESTING; tier < ORR_TIER_END; tier++) list_tier(physics, tier, awake);
    uint32_t count = awake->count;
    awake->count = resting->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        orr_tree_entry entry = awake->items[i];
        orr_tree_entries *own = physics->shapes.tag[entry.item].flags & ORR_SHAPE_AWAKE ? awake : resting;
        *ORR_APPEND(own) = entry;
    }
    build(physics, ORR_RESTING, &physics->work->next_moving);
    build(physics, ORR_MOVING, &physics->work->sorter);
    build(physics, ORR_FRESH, &physics->work->sorter);
    physics->tallies.resting_waste = 0;
}

// The entries were listed some ticks ago. Those that have gone since become holes, and shapes that have come
// since go to the fresh tree.
static void install_next_moving(orr_physics *physics) {
    orr_workspace *work = physics->work;
    orr_tree_entries *sorted = &work->next_moving.entries;
    orr_home *homes = physics->shapes.home;
    for (uint32_t i = 0; i < sorted->count; i++) {
        uint32_t shape = sorted->items[i].item;
        if (shape < physics->shapes.slots.end && homes[shape].tier >= ORR_MOVING)
            physics->trees[homes[shape].tier].items.items[homes[shape].place] = 0;
        else
            sorted->items[i].item = 0;
    }
    list_tier(physics, ORR_MOVING, &work->sorter.entries);
    list_tier(physics, ORR_FRESH, &work->sorter.entries);
    install(physics, ORR_MOVING, sorted);
    build(physics, ORR_FRESH, &work->sorter);
    sorted->count = 0;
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
    tallies->moving_waste += (float)(filed_in(physics, ORR_FRESH) + 3 * physics->work->sorter.entries.count) +
                             holes_in(physics, ORR_MOVING) +
                             w_positive(growth) * (float)filed_in(physics, ORR_MOVING);
}

// So that each thread keeps to one part of a small world. A large one's list stays in the order of memory,
// and so does a lone thread's: a daemon's match finds its data out of the cache at each tick.
static void list_awake_in_tree_order(orr_physics *physics) {
    const orr_indices *shapes = &physics->trees[ORR_MOVING].items;
    uint32_t *awake = physics->awake_bodies.items, listed = 0;
    for (uint32_t i = 0; i < shapes->count; i++) {
        uint32_t slot = physics->shapes.tag[shapes->items[i]].body, at = physics->bodies.body[slot].awake_at;
        if (at <= listed) continue;
        physics->bodies.body[awake[at - 1] = awake[listed]].awake_at = at;
        physics->bodies.body[awake[listed] = slot].awake_at = listed + 1;
        listed++;
    }
}

// Gives whether it has brought the moving and fresh trees up to date.
static bool rebuild_moving(orr_physics *physics) {
    orr_sorter *arrivals = &physics->work->sorter, *next = &physics->work->next_moving;
    uint32_t moving = filed_in(physics, ORR_MOVING),
             fresh = filed_in(physics, ORR_FRESH) + arrivals->entries.count;
    bool at_once = moving < LARGE_TREE || fresh > moving;
    if (!next->entries.count) {
        if (physics->tallies.moving_waste <= rebuild_cost * (float)moving) return false;
        for (orr_tier tier = ORR_MOVING; tier <= ORR_FRESH; tier++)
            list_tier(physics, tier, at_once ? &arrivals->entries : &next->entries);
        if (at_once) {
            build(physics, ORR_MOVING, arrivals);
            build(physics, ORR_FRESH, arrivals);
            if (physics->host->workers > 1 && filed_in(physics, ORR_MOVING) < LARGE_TREE)
                list_awake_in_tree_order(physics);
            return true;
        }
        orr_sorter_start(next);
    }
    if (next->unsorted.count) {
        orr_sorter_advance(next, physics->host, (uint64_t)next->entries.count * EFFORT_EACH_TICK);
        return false;
    }
    install_next_moving(physics);
    return true;
}

static void update_trees(orr_physics *physics) {
    orr_sorter *arrivals = &physics->work->sorter;
    take_arrivals(physics);
    add_up_waste(physics);
    if (physics->tallies.resting_waste > resting_rebuild_cost * (float)filed_in(physics, ORR_RESTING)) {
        rebuild_all(physics);
    } else if (!rebuild_moving(physics)) {
        refit(physics, ORR_MOVING);
        if (arrivals->entries.count) {
            list_tier(physics, ORR_FRESH, &arrivals->entries);
            build(physics, ORR_FRESH, arrivals);
        } else {
            refit(physics, ORR_FRESH);
        }
    }
}

void orr_refresh_trees(orr_physics *physics) {
    if (physics->tallies.placed) return;
    orr_place_shapes(physics, &physics->awake_bodies);
    update_trees(physics);
    physics->tallies.placed = true;
}

void orr_rebuild_trees(orr_physics *physics) {
    orr_place_shapes(physics, &physics->awake_bodies);
    take_arrivals(physics);
    rebuild_all(physics);
    physics->tallies.placed = true;
}

void orr_search_shapes(const orr_physics *physics, const orr_search *search) {
    for (int tier = ORR_RESTING; tier < ORR_TIER_END; tier++) orr_tree_search(&physics->trees[tier], search);
}

orr_search orr_search_along(const orr_physics *physics, uint32_t shape, void (*visit)(void *, uint32_t),
                            void *context) {
    const orr_solid *solid = &physics->shapes.solid[shape];
    const orr_sweep *sweep = &physics->shapes.sweep[shape];
    vec3s half = glms_vec3_adds(orr_solid_half(solid), sweep->swing + sweep->skin + ORR_THINNEST_SKIN);
    return (orr_search){solid->centre, half, sweep->travel, NULL, visit, context};
}

typedef struct late_pair {
    orr_pairs *list;
    orr_pair pair;
} late_pair;

static void add_feature(void *context, uint32_t shape, uint32_t feature) {
    (void)shape;
    late_pair *late = context;
    late->pair.feature = feature;
    *ORR_APPEND(late->list) = late->pair;
}

void orr_add_late_pair(const orr_physics *physics, orr_pair_kind kind, orr_pair pair,
                       const orr_search *search) {
    orr_search own = *search;
    own.context = &(late_pair){&physics->work->pairs[kind], pair};
    orr_each_feature(physics, pair.shape[0], &own, add_feature);
}

// In the workers' order, which is roughly the tree's.
static void collect_finds(orr_workspace *work) {
    for (uint32_t worker = 0; worker < work->finds.count; worker++) {
        for (int kind = 0; kind < ORR_PAIR_KIND_COUNT; kind++) {
            orr_pairs *all = &work->pairs[kind], *own = &work->finds.items[worker].pairs[kind];
            if (!own->count) continue;
            ORR_RESERVE(all, (size_t)all->count + own->count);
            memcpy(&all->items[all->count], own->items, own->count * sizeof *own->items);
            all->count += own->count;
            own->count = 0;
        }
    }
}

// False if it gave up at more than `most` pairs of dynamic shapes.
static bool search_for_pairs(orr_physics *physics, uint32_t most) {
    orr_workspace *work = physics->work;
    while (work->finds.count + 1 < physics->host->workers) *ORR_APPEND(&work->finds) = (orr_finds){0};
    for (int kind = 0; kind < ORR_PAIR_KIND_COUNT; kind++) work->pairs[kind].count = 0;
    orr_tree_job job = {physics, ORR_MOVING, .most_pairs = most};
    for (; job.tier <= ORR_FRESH; job.tier++)
        ORR_RUN_KERNEL(physics->host, orr_pairs_kernel, &job, orr_tree_twigs(&physics->trees[job.tier]),
                       PAIRS_GRAIN);
    collect_finds(work);
    return job.pairs <= most;
}

void orr_find_pairs(orr_physics *physics) {
    physics->tallies.placed = false; // steering may have changed velocities, and so the sweeps
    orr_refresh_trees(physics);
    physics->tallies.dropped_overlaps = 0;
    if (search_for_pairs(physics, PAIRS_EACH * physics->tallies.awake_shapes + SPARE_PAIRS)) return;
    orr_hide_pileups(physics);
    search_for_pairs(physics, UINT32_MAX);
    orr_pair_pileups(physics);
}
