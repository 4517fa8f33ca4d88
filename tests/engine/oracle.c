// The gap is the widest one along any direction. The best direction joins two corners, is square to an edge
// through a corner, or is square to two edges; so all of those are tried.
#include "oracle.h"

hull hull_of(const orr_shape *shape, v3 position, const float rotation[4]) {
    bool box = shape->type == ORR_BOX;
    v3 half = box ? V3(shape->half_extents) : (v3){0, shape->half_length, 0};
    hull made = {.count = box ? 8 : 1 + (shape->type == ORR_CAPSULE), .radius = box ? 0 : shape->radius};
    for (int i = 0; i < made.count; i++) {
        v3 corner = {i & 2 ? half.x : -half.x, i & 1 ? half.y : -half.y, i & 4 ? half.z : -half.z};
        made.corners[i] = v3_add(position, v3_rotate(rotation, corner), 1);
    }
    return made;
}

double overlap_along(const hull *a, const hull *b, v3 direction) {
    double top = -INFINITY, bottom = INFINITY;
    for (int i = 0; i < a->count; i++) top = fmax(top, v3_dot(a->corners[i], direction));
    for (int i = 0; i < b->count; i++) bottom = fmin(bottom, v3_dot(b->corners[i], direction));
    return top - bottom + a->radius + b->radius;
}

static int add_edges(const hull *shape, v3 *edges) {
    const v3 *c = shape->corners;
    if (shape->count > 1) edges[0] = v3_add(c[1], c[0], -1);
    if (shape->count < 3) return shape->count - 1;
    edges[1] = v3_add(c[2], c[0], -1);
    edges[2] = shape->count == 3 ? v3_add(c[2], c[1], -1) : v3_add(c[4], c[0], -1);
    return 3;
}

static double gap_along(const hull *a, const hull *b, v3 direction) {
    double length = v3_length(direction);
    if (length < 1e-9) return -INFINITY;
    return -fmin(overlap_along(a, b, v3_add((v3){0}, direction, 1 / length)),
                 overlap_along(a, b, v3_add((v3){0}, direction, -1 / length)));
}

double exact_gap(const hull *a, const hull *b) {
    v3 edges[6];
    int count = add_edges(a, edges);
    count += add_edges(b, edges + count);
    double widest = -INFINITY;
    for (int i = 0; i < count; i++)
        for (int j = 0; j < i; j++) widest = fmax(widest, gap_along(a, b, v3_cross(edges[i], edges[j])));
    for (int n = 0; n < a->count * b->count; n++) {
        v3 between = v3_add(b->corners[n % b->count], a->corners[n / b->count], -1);
        widest = fmax(widest, gap_along(a, b, between));
        for (int i = 0; i < count; i++)
            widest = fmax(widest, gap_along(a, b, v3_cross(edges[i], v3_cross(between, edges[i]))));
    }
    return widest;
}
