// Ear clipping, in the coordinate plane that the face is most nearly parallel to.
#include "formats/polygon.h"

#include <math.h>

static const float *position_of(const orr_corner *corner, const float *positions) {
    return positions + 3 * (size_t)corner->position;
}

// Adds twice the triangle's area, as a vector along its normal.
static void add_area(const float *a, const float *b, const float *c, double area[3]) {
    for (int axis = 0; axis < 3; axis++) {
        int u = (axis + 1) % 3, v = (axis + 2) % 3;
        area[axis] +=
            ((double)b[u] - a[u]) * ((double)c[v] - a[v]) - ((double)b[v] - a[v]) * ((double)c[u] - a[u]);
    }
}

// Links the corners in a ring, and flattens them so that it runs anticlockwise.
static void flatten(orr_corner *corners, uint32_t count, const float *positions) {
    double area[3] = {0};
    for (uint32_t i = 2; i < count; i++)
        add_area(position_of(corners, positions), position_of(&corners[i - 1], positions),
                 position_of(&corners[i], positions), area);
    int axis = fabs(area[1]) > fabs(area[0]);
    if (fabs(area[2]) > fabs(area[axis])) axis = 2;
    for (uint32_t i = 0; i < count; i++) {
        const float *position = position_of(&corners[i], positions);
        corners[i].x = position[(axis + 1) % 3] * (area[axis] < 0 ? -1.0 : 1.0);
        corners[i].y = position[(axis + 2) % 3];
        corners[i].dented = false;
        corners[i].previous = (i ? i : count) - 1;
        corners[i].next = i + 1 < count ? i + 1 : 0;
    }
}

static double turn(const orr_corner *a, const orr_corner *b, const orr_corner *c) {
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static bool coincide(const orr_corner *a, const orr_corner *b) {
    return a->x == b->x && a->y == b->y;
}

// Only a corner that is not convex can spoil an ear. `dents` starts the list of all that have ever been so.
static void find_convexity(orr_corner *corners, orr_corner *corner, uint32_t *dents) {
    corner->convex = turn(&corners[corner->previous], corner, &corners[corner->next]) > 0;
    if (corner->convex || corner->dented) return;
    corner->dented = true;
    corner->next_dent = *dents;
    *dents = (uint32_t)(corner - corners);
}

// An ear can be cut off: it is convex, and its triangle holds no other part of the outline.
static void find_ear(orr_corner *corners, orr_corner *tip, uint32_t dents) {
    const orr_corner *before = &corners[tip->previous], *after = &corners[tip->next];
    tip->ear = tip->convex;
    for (; tip->ear && dents != ORR_NONE; dents = corners[dents].next_dent) {
        const orr_corner *other = &corners[dents];
        // A face with a hole runs along a slit to it and back, and so has corners that coincide.
        if (other->convex || coincide(other, before) || coincide(other, tip) || coincide(other, after))
            continue;
        tip->ear =
            turn(before, tip, other) < 0 || turn(tip, after, other) < 0 || turn(after, before, other) < 0;
    }
    if (coincide(before, tip) || coincide(tip, after)) tip->ear = true;
}

// An outline that crosses itself may have no ear. Then any corner will do.
static orr_corner *next_ear(orr_corner *corners, orr_corner *start) {
    orr_corner *corner = start;
    while (!corner->ear && &corners[corner->next] != start) corner = &corners[corner->next];
    return corner;
}

static void offer(const orr_corner *a, const orr_corner *b, const orr_corner *c, const float *positions,
                  orr_take_triangle take, void *user) {
    double area[3] = {0};
    add_area(position_of(a, positions), position_of(b, positions), position_of(c, positions), area);
    if (area[0] != 0 || area[1] != 0 || area[2] != 0) take(user, a, b, c);
}

void orr_cut_polygon(orr_corner *corners, uint32_t count, const float *positions, orr_take_triangle take,
                     void *user) {
    if (count == 3) {
        offer(&corners[0], &corners[1], &corners[2], positions, take, user);
        return;
    }
    flatten(corners, count, positions);
    uint32_t dents = ORR_NONE;
    for (uint32_t i = 0; i < count; i++) find_convexity(corners, &corners[i], &dents);
    for (uint32_t i = 0; i < count; i++) find_ear(corners, &corners[i], dents);
    // Starting at the second corner splits a quad from its first to its third, as modelling tools draw it.
    orr_corner *start = &corners[1];
    for (; count >= 3; count--) {
        orr_corner *tip = next_ear(corners, start), *before = &corners[tip->previous],
                   *after = &corners[tip->next];
        offer(before, tip, after, positions, take, user);
        before->next = tip->next;
        after->previous = tip->previous;
        tip->convex = true; // so that it spoils nothing now that it has gone
        start = after;
        if (count <= 4) continue;
        find_convexity(corners, before, &dents);
        find_convexity(corners, after, &dents);
        find_ear(corners, before, dents);
        find_ear(corners, after, dents);
    }
}
