// Finding the triangles of a mesh that a shape may meet.
#include "physics/kernels/boxes.h"

#include "physics/shapes.h"

// A box with rounded edges, in the mesh's frame and units. It holds all that the narrow phase could make a
// contact with, and fits a shape that rests on the mesh far better than its bounds do.
typedef struct wide_sleeve {
    wide3 centre, half;
    wide_axes axes, sizes; // the second are the first's absolute values
    wide radius;
} wide_sleeve;

W_INLINE wide3 splat(vec3s v) {
    return w3_all(v.x, v.y, v.z);
}

W_INLINE wide_sleeve sleeve_of(const orr_physics *physics, orr_pair pair, float scale) {
    const orr_solid *solid = &physics->shapes.solid[pair.shape[1]];
    const orr_sweep *sweep = &physics->shapes.sweep[pair.shape[1]];
    vec3s centre = orr_between(&physics->shapes.solid[pair.shape[0]].centre, &solid->centre);
    wide3 halfway = w3_scale(splat(sweep->travel), w_all(orr_horizon(&physics->settings) / 2));
    float rounding = 1e-4F + 2e-6F * glms_vec3_norm(centre);
    float margin = sweep->swing + sweep->skin + physics->shapes.sweep[pair.shape[0]].skin + rounding;
    // A box's gap is measured along one axis at a time, so its margin has corners.
    float square = physics->shapes.tag[pair.shape[1]].type == ORR_BOX ? margin : 0;
    versors turn = solid->rotation;
    wide_axes axes = w_axes_of((wide4){w3_all(turn.x, turn.y, turn.z), w_all(turn.w)});
    wide3 half = w3_add(splat(glms_vec3_adds(solid->half, square)), w3_abs(w_into_frame(&axes, halfway)));
    wide shrink = w_all(1 / scale);
    return (wide_sleeve){w3_scale(w3_add(splat(centre), halfway), shrink),
                         w3_scale(half, shrink),
                         axes,
                         {w3_abs(axes.x), w3_abs(axes.y), w3_abs(axes.z)},
                         (solid->radius + margin - square) * shrink};
}

// A bit for each child of the node that may reach into it.
W_INLINE uint32_t within_sleeve(const orr_node *node, const wide_sleeve *sleeve) {
    uint32_t bits = 0;
    W_UNROLL for (uint32_t first = 0; first < ORR_FANOUT; first += ORR_LANES) {
        wide3 low = {w_load(&node->low[0][first]), w_load(&node->low[1][first]),
                     w_load(&node->low[2][first])};
        wide3 high = {w_load(&node->high[0][first]), w_load(&node->high[1][first]),
                      w_load(&node->high[2][first])};
        wide3 half = w3_scale(w3_sub(high, low), w_all(0.5F));
        wide3 apart = w3_abs(w_into_frame(&sleeve->axes, w3_sub(w3_add(low, half), sleeve->centre)));
        wide3 room = w3_along(sleeve->half, w_into_frame(&sleeve->sizes, half), w_all(1.00001F));
        wide3 gap = w3_max(w3_sub(apart, room), w3_zero());
        bits |= w_bits(w3_dot(gap, gap) <= sleeve->radius * sleeve->radius) << first;
    }
    return bits;
}

// The shape's bounds, as an upright mesh sees them. False if they are a poor fit for what the shape may meet.
static bool bounds_in_mesh(const orr_physics *physics, orr_pair pair, float scale, wide_box *box) {
    const orr_solid *mesh = &physics->shapes.solid[pair.shape[0]];
    const orr_bounds *bounds = &physics->shapes.bounds[pair.shape[1]];
    bool slow = glms_vec3_norm(physics->shapes.sweep[pair.shape[1]].travel) <=
                physics->shapes.tag[pair.shape[1]].size;
    if (!slow || mesh->rotation.x != 0 || mesh->rotation.y != 0 || mesh->rotation.z != 0) return false;
    vec3s centre = orr_between(&(orr_point){0}, &mesh->centre);
    W_UNROLL for (int axis = 0; axis < 3; axis++) {
        float at = centre.raw[axis],
              slack =
                  ORR_THINNEST_SKIN + 1e-6F * (__builtin_fabsf(at) + __builtin_fabsf(bounds->low.raw[axis]));
        box->low[axis] = w_all((bounds->low.raw[axis] - at - slack) / scale);
        box->high[axis] = w_all((bounds->high.raw[axis] - at + slack) / scale);
    }
    return true;
}

W_INLINE void add_leaf(const uint32_t *items, uint32_t met, orr_pair pair, orr_pairs *list) {
    ORR_RESERVE(list, (size_t)list->count + ORR_FANOUT);
    orr_pair *next = &list->items[list->count];
    ORR_EACH_BIT(item, met) *next++ = (orr_pair){{pair.shape[0], pair.shape[1]}, items[item] - 1};
    list->count = (uint32_t)(next - list->items);
}

// `sleeve` may be NULL.
W_INLINE void add_within(const orr_tree *tree, const wide_box *box, const wide_sleeve *sleeve, orr_pair pair,
                         orr_pairs *list) {
    // Where the search has got to on each level: the node, and its children that are still to be entered.
    uint32_t nodes[ORR_TREE_LEVELS], left[ORR_TREE_LEVELS], level = tree->levels - 1;
    nodes[level] = 0;
    left[level] = overlapping(&tree->nodes.items[tree->level_start[level]], box);
    while (level < tree->levels) {
        if (!left[level]) {
            level++;
            continue;
        }
        uint32_t child = nodes[level] * ORR_FANOUT + (uint32_t)__builtin_ctz(left[level]);
        left[level] &= left[level] - 1;
        const orr_node *node = &tree->nodes.items[tree->level_start[level - 1] + child];
        uint32_t met = overlapping(node, box);
        if (level > 1)
            nodes[--level] = child, left[level] = met;
        else if (met)
            add_leaf(&tree->items.items[(size_t)child * ORR_FANOUT],
                     sleeve ? met & within_sleeve(node, sleeve) : met, pair, list);
    }
}

typedef struct finding {
    orr_pair pair;
    orr_pairs *list;
} finding;

static void add_triangle(void *context, uint32_t item) {
    const finding *found = context;
    add_leaf(&item, 1, found->pair, found->list);
}

void ORR_KERNEL(orr_pair_triangles)(const orr_physics *physics, orr_pair_kind kind, orr_pair pair,
                                    orr_pairs *list) {
    float scale;
    const orr_mesh *mesh = orr_mesh_of(physics, pair.shape[0], &scale);
    wide_box box;
    if (bounds_in_mesh(physics, pair, scale, &box)) {
        // A sensor is tested along the path that it really takes, which is not yet known.
        wide_sleeve sleeve = sleeve_of(physics, pair, scale);
        add_within(&mesh->tree, &box, kind == ORR_SENSOR_PAIR ? NULL : &sleeve, pair, list);
        return;
    }
    finding found = {pair, list};
    orr_search search = orr_search_along(physics, pair.shape[1], add_triangle, &found);
    orr_search_mesh(physics, pair.shape[0], &search);
}
