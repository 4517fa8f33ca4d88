// Refitting a tree's leaves, and finding the pairs whose bounds overlap, a leaf of eight shapes at a time.
#define ORR_AT_MOST_8_LANES
#include "physics/broad.h"
#include "physics/cast.h"
#include "physics/shapes.h"
#include "physics/workspace.h"

void ORR_KERNEL(orr_refit_kernel)(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const orr_tree_job *job = context;
    orr_tree *tree = &job->physics->trees[job->tier];
    for (uint32_t place = begin * ORR_FANOUT; place < end * ORR_FANOUT; place += ORR_LANES) {
        orr_node *leaf = &tree->nodes.items[place / ORR_FANOUT];
        wide3 low = W_GATHER(job->physics->shapes.bounds, low, &tree->items.items[place]).v;
        wide3 high = W_GATHER(job->physics->shapes.bounds, high, &tree->items.items[place]).v;
        wide lows[3] = {low.x, low.y, low.z}, highs[3] = {high.x, high.y, high.z};
        W_UNROLL for (int axis = 0; axis < 3; axis++) {
            w_store(&leaf->low[axis][place % ORR_FANOUT], lows[axis]);
            w_store(&leaf->high[axis][place % ORR_FANOUT], highs[axis]);
        }
    }
}

enum { HELD_PAIRS = 128, HELD_OVERLAPS = 1024 };

// Pairs are held here and handed over in runs, so that threads seldom meet at the shared lists.
typedef struct finder {
    orr_physics *physics;
    uint32_t overlap_count;
    uint32_t overlaps[HELD_OVERLAPS][2];
    uint32_t held_count[ORR_PAIR_KIND_COUNT];
    orr_pair held[ORR_PAIR_KIND_COUNT][HELD_PAIRS];
} finder;

static void hand_over(finder *found, orr_pair_kind kind) {
    orr_pairs *list = &found->physics->work->pairs[kind];
    uint32_t count = found->held_count[kind];
    if (!count) return;
    uint32_t at = orr_claim(&list->count, count);
    if (at + count <= list->capacity) memcpy(&list->items[at], found->held[kind], count * sizeof(orr_pair));
    found->held_count[kind] = 0;
}

W_INLINE void hold(finder *found, orr_pair_kind kind, orr_pair pair) {
    found->held[kind][found->held_count[kind]++] = pair;
    if (found->held_count[kind] == HELD_PAIRS) hand_over(found, kind);
}

typedef struct mesh_pair {
    finder *found;
    orr_pair_kind kind;
    orr_pair pair;
} mesh_pair;

static void hold_triangle(void *context, uint32_t item) {
    mesh_pair *meeting = context;
    meeting->pair.feature = item - 1;
    hold(meeting->found, meeting->kind, meeting->pair);
}

static void hold_triangles(finder *found, orr_pair_kind kind, orr_pair pair) {
    const orr_physics *physics = found->physics;
    const orr_solid *solid = &physics->shapes.solid[pair.shape[1]];
    const orr_sweep *sweep = &physics->shapes.sweep[pair.shape[1]];
    float padding = sweep->swing + sweep->skin + physics->shapes.sweep[pair.shape[0]].skin;
    orr_search search = {.centre = solid->centre,
                         .half = glms_vec3_adds(orr_solid_half(solid), padding),
                         .travel = sweep->travel,
                         .visit = hold_triangle,
                         .context = &(mesh_pair){found, kind, pair}};
    orr_search_mesh(physics, pair.shape[0], &search);
}

static void classify_overlaps(finder *found) {
    for (uint32_t i = 0; i < found->overlap_count; i++) {
        orr_pair pair = {{found->overlaps[i][0], found->overlaps[i][1]}, 0};
        orr_pair_kind kind = orr_classify_pair(found->physics, &pair);
        if (kind == ORR_PAIR_KIND_COUNT) continue;
        if (found->physics->shapes.tag[pair.shape[0]].type == ORR_MESH)
            hold_triangles(found, kind, pair);
        else
            hold(found, kind, pair);
    }
    found->overlap_count = 0;
}

typedef struct wide_box {
    wide low[3], high[3];
} wide_box;

W_INLINE wide_box box_of_child(const orr_node *node, uint32_t child) {
    wide_box box;
    W_UNROLL for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = w_all(node->low[axis][child]);
        box.high[axis] = w_all(node->high[axis][child]);
    }
    return box;
}

// A bit for each child of the node that the box overlaps.
W_INLINE uint32_t overlapping(const orr_node *node, const wide_box *box) {
    uint32_t bits = 0;
    W_UNROLL for (uint32_t first = 0; first < ORR_FANOUT; first += ORR_LANES) {
        wmask met =
            (w_load(&node->low[0][first]) <= box->high[0]) & (w_load(&node->high[0][first]) >= box->low[0]);
        W_UNROLL for (int axis = 1; axis < 3; axis++) met &=
            (w_load(&node->low[axis][first]) <= box->high[axis]) &
            (w_load(&node->high[axis][first]) >= box->low[axis]);
        bits |= w_bits(met) << first;
    }
    return bits;
}

typedef struct leaf {
    const orr_node *node;
    const uint32_t *shapes;
} leaf;

static leaf leaf_of(const orr_tree *tree, uint32_t index) {
    return (leaf){&tree->nodes.items[index], &tree->items.items[(size_t)index * ORR_FANOUT]};
}

// Pairs the `candidates` of one leaf with the shapes of another, or with the later shapes of itself.
W_INLINE void meet_leaves(finder *found, leaf own, uint32_t candidates, leaf other) {
    uint64_t met = 0;
    ORR_EACH_BIT(child, candidates) {
        wide_box box = box_of_child(own.node, child);
        met |= (uint64_t)overlapping(other.node, &box) << child * ORR_FANOUT;
    }
    if (own.node == other.node) met &= UINT64_C(0x0080c0e0f0f8fcfe);
    if (found->overlap_count > HELD_OVERLAPS - ORR_FANOUT * ORR_FANOUT) classify_overlaps(found);
    for (; met; met &= met - 1) {
        uint32_t bit = (uint32_t)__builtin_ctzll(met), *overlap = found->overlaps[found->overlap_count++];
        overlap[0] = own.shapes[bit / ORR_FANOUT];
        overlap[1] = other.shapes[bit % ORR_FANOUT];
    }
}

// Meets the leaves of `tree` from `first` on that the box of the leaf `own` overlaps.
static void meet_tree(finder *found, leaf own, const wide_box *box, const orr_tree *tree, uint32_t first) {
    if (first >= orr_tree_leaves(tree)) return;
    if (tree->levels == 1) {
        if (overlapping(tree->nodes.items, box))
            meet_leaves(found, own, (1U << ORR_FANOUT) - 1, leaf_of(tree, 0));
        return;
    }
    struct {
        uint32_t level, index;
    } stack[ORR_TREE_LEVELS * ORR_FANOUT];
    uint32_t depth = 1;
    stack[0].level = tree->levels - 1;
    stack[0].index = 0;
    while (depth--) {
        uint32_t level = stack[depth].level, eldest = stack[depth].index * ORR_FANOUT;
        const orr_node *node = &tree->nodes.items[tree->level_start[level] + stack[depth].index];
        uint32_t earliest = first >> 3 * (level - 1); // the child of this level that holds the leaf `first`
        uint32_t children = overlapping(node, box) & ~0U << (ORR_MAX(earliest, eldest) - eldest);
        ORR_EACH_BIT(child, children) {
            if (level > 1) {
                stack[depth].level = level - 1;
                stack[depth++].index = eldest + child;
                continue;
            }
            wide_box other = box_of_child(node, child);
            meet_leaves(found, own, overlapping(own.node, &other), leaf_of(tree, eldest + child));
        }
    }
}

// Each leaf meets itself, the later leaves of its tree, and the trees of earlier tiers: every pair once.
void ORR_KERNEL(orr_pairs_kernel)(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const orr_tree_job *job = context;
    const orr_tree *trees = job->physics->trees;
    finder found;
    found.physics = job->physics;
    found.overlap_count = 0;
    memset(found.held_count, 0, sizeof found.held_count);
    for (uint32_t index = begin; index < end; index++) {
        leaf own = leaf_of(&trees[job->tier], index);
        orr_bounds all = orr_node_bounds(own.node);
        wide_box box = {{w_all(all.low.x), w_all(all.low.y), w_all(all.low.z)},
                        {w_all(all.high.x), w_all(all.high.y), w_all(all.high.z)}};
        for (orr_tier tier = ORR_RESTING; tier <= job->tier; tier++)
            meet_tree(&found, own, &box, &trees[tier], tier == job->tier ? index : 0);
    }
    classify_overlaps(&found);
    for (int kind = 0; kind < ORR_PAIR_KIND_COUNT; kind++) hand_over(&found, kind);
}
