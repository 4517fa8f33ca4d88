// Drawing the static bodies on a grid. Everything comes down to thick lines in the XZ plane.
#include "ai/chart.h"

#include "physics/cast.h"
#include "physics/shapes.h"

enum {
    MOST_NODES = 1 << 22,
    MOST_NODES_ON_A_SIDE = 1 << 14,
    BOX_TRIANGLES = 12,
    FEATURE_WORK = 6,
    ROW_WORK = 2
};

// Nodes lie on the middle and the edges of a map's cells, so an agent fits any gap that is wide enough.
static const float map_spacing = 0.5F, finest_spacing = 0.0625F;
static const float slack = 0.002F; // lets an agent through a gap of just its own width

static int32_t clamp_whole(double value, int32_t low, int32_t high) {
    return (int32_t)ORR_MAX(low, ORR_MIN(value, high));
}

orr_spot orr_spot_near(const orr_chart *chart, double x, double z) {
    return (orr_spot){clamp_whole((x - chart->left) / chart->spacing + 0.5, 0, chart->grid.width - 1),
                      clamp_whole((z - chart->top) / chart->spacing + 0.5, 0, chart->grid.height - 1)};
}

// Laying out

// For all but a plane. The broad phase's bounds will not do, since they depend on how it is tuned.
static orr_bounds bounds_of(const orr_physics *physics, uint32_t shape) {
    const orr_solid *solid = &physics->shapes.solid[shape];
    vec3s centre = orr_between(&(orr_point){0}, &solid->centre), half = orr_solid_half(solid);
    if (physics->shapes.tag[shape].type == ORR_MESH) {
        float scale;
        const orr_bounds *own = &orr_mesh_of(physics, shape, &scale)->bounds;
        centre = orr_along(centre, orr_rotate(solid->rotation, glms_vec3_center(own->low, own->high)), scale);
        half =
            orr_turned_half(solid->rotation, glms_vec3_scale(glms_vec3_sub(own->high, own->low), scale / 2));
    }
    return (orr_bounds){.low = glms_vec3_sub(centre, half), .high = glms_vec3_add(centre, half)};
}

static int compare_shapes(const void *left, const void *right) {
    return ORR_COMPARE(((const orr_scenery_shape *)left)->order, ((const orr_scenery_shape *)right)->order);
}

// Gives their bounds.
static orr_bounds list_shapes(orr_chart *chart, const orr_physics *physics) {
    const orr_chart_key *key = &chart->key;
    orr_bounds all = ORR_EMPTY_BOUNDS;
    chart->shapes.count = 0;
    for (uint32_t body = 1; body < physics->bodies.slots.end; body++) {
        if (physics->bodies.body[body].motion != ORR_STATIC) continue;
        ORR_EACH_SHAPE(shape, physics, body) {
            const orr_shape_tag *tag = &physics->shapes.tag[shape];
            if (tag->flags & ORR_SHAPE_TRIGGER || !(tag->layer & key->mask) || !(tag->mask & key->layer))
                continue;
            if (tag->type != ORR_PLANE) {
                orr_bounds own = bounds_of(physics, shape);
                if (own.high.y <= key->low || own.low.y >= key->high) continue;
                all = (orr_bounds){.low = glms_vec3_minv(all.low, own.low),
                                   .high = glms_vec3_maxv(all.high, own.high)};
            }
            *ORR_APPEND(&chart->shapes) = (orr_scenery_shape){tag->order, shape};
        }
    }
    ORR_SORT(&chart->shapes, compare_shapes);
    return all.low.x <= all.high.x ? all : (orr_bounds){0};
}

// With room to walk round everything, and as finely as the agent's size calls for and the limits allow.
static orr_spot fit_to(orr_chart *chart, orr_bounds all) {
    chart->spacing = finest_spacing;
    while ((chart->spacing < map_spacing ? 2 : 8) * chart->spacing <= chart->key.radius) chart->spacing *= 2;
    for (;;) {
        double spacing = chart->spacing, margin = chart->key.radius + 3 * spacing;
        chart->left = (double)(int64_t)((all.low.x - margin) / spacing) * spacing;
        chart->top = (double)(int64_t)((all.low.z - margin) / spacing) * spacing;
        double width = (all.high.x + margin - chart->left) / spacing,
               height = (all.high.z + margin - chart->top) / spacing;
        if (width * height <= MOST_NODES && ORR_MAX(width, height) <= MOST_NODES_ON_A_SIDE)
            return (orr_spot){(int32_t)width + 1, (int32_t)height + 1};
        chart->spacing *= 2;
    }
}

void orr_begin_chart(orr_chart *chart, const orr_physics *physics, orr_chart_key key,
                     const uint32_t map_size[2]) {
    chart->key = key;
    chart->work = chart->next_shape = chart->next_feature = 0;
    orr_bounds all = list_shapes(chart, physics);
    chart->left = chart->top = chart->spacing = map_spacing;
    orr_spot size = map_size[0] ? (orr_spot){2 * (int32_t)map_size[0] - 1, 2 * (int32_t)map_size[1] - 1}
                                : fit_to(chart, all);
    orr_grid_reset(&chart->grid, size.x, size.z);
}

// Drawing. X and Z are measured from the first node, and Y from the world's origin.

// Blocks the nodes that are too near a line. It is never so thin that a step could cross it.
static void draw_line(orr_chart *chart, vec3s from, vec3s to, float thickness) {
    float scale = 1 / chart->spacing, reach = w_max((thickness + chart->key.radius - slack) * scale, 0.51F);
    float x = from.x * scale, z = from.z * scale, dx = to.x * scale - x, dz = to.z * scale - z;
    float inverse = w_inverse(dx * dx + dz * dz), per_row = w_sign(dz) * w_inverse(w_abs(dz));
    int32_t last_row = clamp_whole(z + w_positive(dz) + reach, -1, chart->grid.height - 1);
    for (int32_t row = clamp_whole(z + w_min(dz, 0) - reach + 1, 0, chart->grid.height); row <= last_row;
         row++) {
        // The stretch of the line that is within reach of this row.
        float down = (float)row - z, first = 0, second = dx;
        if (w_abs(dz) > 1e-3F) {
            first = dx * w_clamp((down - reach) * per_row, 0, 1);
            second = dx * w_clamp((down + reach) * per_row, 0, 1);
        }
        orr_spot spot = {clamp_whole(x + w_min(first, second) - reach + 1, 0, chart->grid.width), row};
        int32_t last = clamp_whole(x + w_max(first, second) + reach, -1, chart->grid.width - 1);
        chart->work += ROW_WORK + (uint32_t)ORR_MAX(last - spot.x + 1, 0) / 2;
        for (; spot.x <= last; spot.x++) {
            if (!orr_is_open(&chart->grid, spot)) continue;
            float across = (float)spot.x - x, along = w_clamp((across * dx + down * dz) * inverse, 0, 1);
            float off_x = across - along * dx, off_z = down - along * dz;
            if (off_x * off_x + off_z * off_z < reach * reach) orr_grid_block(&chart->grid, spot);
        }
    }
}

// Keeps the part of a polygon whose Y, times `sign`, is at least that of `height`. It may gain a corner.
static int clip(const vec3s *corners, int count, float height, float sign, vec3s *kept) {
    int kept_count = 0;
    for (int i = 0; i < count; i++) {
        vec3s from = corners[i], to = corners[(i + 1) % count];
        float above = (from.y - height) * sign, next_above = (to.y - height) * sign;
        if (above >= 0) kept[kept_count++] = from;
        if ((above >= 0) != (next_above >= 0))
            kept[kept_count++] = orr_along(from, glms_vec3_sub(to, from), above / (above - next_above));
    }
    return kept_count;
}

static void draw_triangle(orr_chart *chart, const vec3s corners[3]) {
    vec3s normal =
        glms_vec3_cross(glms_vec3_sub(corners[1], corners[0]), glms_vec3_sub(corners[2], corners[0]));
    if (w_abs(normal.y) >= chart->key.ground_cosine * glms_vec3_norm(normal)) return;
    vec3s upper[6], band[12];
    int count = clip(upper, clip(corners, 3, chart->key.low, 1, upper), chart->key.high, -1, band);
    for (int i = 0; i < count; i++) draw_line(chart, band[i], band[(i + 1) % count], 0);
}

static void draw_box_triangle(orr_chart *chart, const orr_solid *solid, vec3s centre, uint32_t triangle) {
    uint32_t axis = triangle / 4;
    vec3s corners[3];
    for (uint32_t i = 0; i < 3; i++) {
        vec3s corner = solid->half;
        corner.raw[axis] *= triangle & 2 ? -1 : 1;
        corner.raw[(axis + 1) % 3] *= (i == 1) != (triangle & 1) ? -1 : 1;
        corner.raw[(axis + 2) % 3] *= (i == 2) != (triangle & 1) ? -1 : 1;
        corners[i] = glms_vec3_add(centre, orr_rotate(solid->rotation, corner));
    }
    draw_triangle(chart, corners);
}

// As thick as it is where it comes nearest to the agent's heights.
static void draw_round(orr_chart *chart, const orr_solid *solid, vec3s centre) {
    vec3s half = orr_rotate(solid->rotation, solid->half);
    float clear = w_positive(w_max(chart->key.low - centre.y, centre.y - chart->key.high) - w_abs(half.y));
    float thickness = w_sqrt(w_positive(solid->radius * solid->radius - clear * clear));
    draw_line(chart, glms_vec3_sub(centre, half), glms_vec3_add(centre, half), thickness);
}

// Where it crosses the middle of the agent's heights, from one side of the chart to the other.
static void draw_plane(orr_chart *chart, vec3s normal, vec3s point) {
    float level = normal.x * normal.x + normal.z * normal.z;
    if (normal.y >= chart->key.ground_cosine || level < 0.01F) return;
    vec3s start = {{0, (chart->key.low + chart->key.high) / 2, 0}}, along = {{-normal.z, 0, normal.x}};
    start = orr_along(start, (vec3s){{normal.x, 0, normal.z}},
                      glms_vec3_dot(glms_vec3_sub(point, start), normal) / level);
    float length = (float)(chart->grid.width + chart->grid.height) * chart->spacing / w_sqrt(level);
    draw_line(chart, orr_along(start, along, -length), orr_along(start, along, length), 0);
}

// Gives how many features the shape has.
static uint32_t draw_feature(orr_chart *chart, const orr_physics *physics, uint32_t shape, uint32_t feature) {
    const orr_solid *solid = &physics->shapes.solid[shape];
    orr_point origin = {chart->left, 0, chart->top, 0};
    vec3s centre = orr_between(&origin, &solid->centre), corners[3];
    switch (physics->shapes.tag[shape].type) {
    case ORR_MESH: {
        orr_placed_mesh placed = orr_place_mesh(physics, shape, &origin);
        orr_triangle_corners(&placed, feature, corners);
        draw_triangle(chart, corners);
        return placed.mesh->def.triangle_count;
    }
    case ORR_BOX: draw_box_triangle(chart, solid, centre, feature); return BOX_TRIANGLES;
    case ORR_PLANE: draw_plane(chart, orr_rotate(solid->rotation, solid->half), centre); return 1;
    default: draw_round(chart, solid, centre); return 1;
    }
}

bool orr_advance_chart(orr_chart *chart, const orr_physics *physics, uint64_t until) {
    while (chart->next_shape < chart->shapes.count && chart->work < until) {
        chart->work += FEATURE_WORK;
        uint32_t features =
            draw_feature(chart, physics, chart->shapes.items[chart->next_shape].shape, chart->next_feature);
        chart->next_feature = (chart->next_feature + 1) % features;
        chart->next_shape += !chart->next_feature;
    }
    return chart->next_shape == chart->shapes.count;
}

void orr_chart_copy(orr_chart *to, const orr_chart *from) {
    orr_grid_copy(&to->grid, &from->grid);
    ORR_ASSIGN(&to->shapes, &from->shapes);
    orr_chart own = *to;
    *to = *from;
    to->grid = own.grid;
    to->shapes = own.shapes;
}

void orr_chart_free(orr_chart *chart) {
    orr_grid_free(&chart->grid);
    ORR_RELEASE_ARRAY(&chart->shapes);
}
