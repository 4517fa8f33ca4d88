// A map's walls, as one static mesh of their tops and of the faces that border open cells.
#include "base/error.h"
#include "match/world.h"

// Longer faces would have large bounds, and be tested against much that they are far from.
enum { LONGEST_FACE = 16 };

static const float wall_height = 2;

typedef struct walls {
    const orr_map_def *map;
    ORR_ARRAY(float) vertices;
    orr_indices triangles;
} walls;

static bool is_blocked(const orr_map_def *map, int64_t column, int64_t row) {
    return column >= 0 && column < map->width && row >= 0 && row < map->height &&
           map->blocked[row * map->width + column];
}

// It faces along cross(first, second).
static void add_quad(walls *self, vec3s corner, vec3s first, vec3s second) {
    static const uint32_t order[] = {0, 1, 3, 0, 3, 2};
    for (size_t i = 0; i < ORR_COUNT_OF(order); i++)
        *ORR_APPEND(&self->triangles) = self->vertices.count / 3 + order[i];
    for (int i = 0; i < 4; i++) {
        vec3s vertex = orr_along(orr_along(corner, first, (float)(i & 1)), second, (float)(i >> 1));
        for (int axis = 0; axis < 3; axis++) *ORR_APPEND(&self->vertices) = vertex.raw[axis];
    }
}

// 1 if the line between two rows (or columns) has a wall only before it here, -1 if only after, or else 0.
static int face_at(const orr_map_def *map, bool along_x, int64_t line, int64_t at) {
    return along_x ? is_blocked(map, at, line - 1) - is_blocked(map, at, line)
                   : is_blocked(map, line - 1, at) - is_blocked(map, line, at);
}

static void add_faces(walls *self, bool along_x) {
    const orr_map_def *map = self->map;
    uint32_t lines = along_x ? map->height : map->width, length = along_x ? map->width : map->height;
    for (uint32_t line = 0; line <= lines; line++) {
        for (uint32_t at = 0, run; at < length; at += run) {
            int face = face_at(map, along_x, line, at);
            for (run = 1;
                 run < LONGEST_FACE && at + run < length && face_at(map, along_x, line, at + run) == face;)
                run++;
            if (!face) continue;
            vec3s corner = {{(float)(along_x ? at : line), 0, (float)(along_x ? line : at)}};
            vec3s along = {{along_x ? (float)run : 0, 0, along_x ? 0 : (float)run}},
                  up = {{0, wall_height, 0}};
            bool along_first = along_x == (face > 0);
            add_quad(self, corner, along_first ? along : up, along_first ? up : along);
        }
    }
}

// The rectangle grows along its row, and then down for as long as the rows below are bare too.
static void add_top(walls *self, bool *bare, uint32_t column, uint32_t row) {
    uint32_t width = self->map->width, columns = 1, rows = 0;
    bare += (size_t)row * width + column;
    if (!*bare) return;
    while (columns < LONGEST_FACE && column + columns < width && bare[columns]) columns++;
    for (; rows < LONGEST_FACE && row + rows < self->map->height && !memchr(&bare[rows * width], 0, columns);
         rows++)
        memset(&bare[rows * width], 0, columns);
    add_quad(self, (vec3s){{(float)column, wall_height, (float)row}}, (vec3s){{0, 0, (float)rows}},
             (vec3s){{(float)columns, 0, 0}});
}

static void add_tops(walls *self) {
    size_t cells = (size_t)self->map->width * self->map->height;
    bool *bare = memcpy(orr_alloc(cells), self->map->blocked, cells);
    for (uint32_t row = 0; row < self->map->height; row++)
        for (uint32_t column = 0; column < self->map->width; column++) add_top(self, bare, column, row);
    orr_free(bare);
}

static bool add_walls(orr_world *world, const orr_map_def *map, orr_error *error) {
    walls self = {.map = map};
    add_faces(&self, true);
    add_faces(&self, false);
    add_tops(&self);
    orr_mesh_def mesh = {self.vertices.items, self.vertices.count / 3, self.triangles.items,
                         self.triangles.count / 3};
    orr_body_def body = orr_default_body();
    body.shape = (orr_shape){.type = ORR_MESH, .mesh = ORR_MAP_MESH};
    body.motion = ORR_STATIC;
    bool good = !mesh.triangle_count ||
                (orr_world_add_mesh(world, ORR_MAP_MESH, &mesh, error) && orr_world_add(world, &body, error));
    ORR_RELEASE_ARRAY(&self.vertices);
    ORR_RELEASE_ARRAY(&self.triangles);
    return good;
}

bool orr_world_add_map(orr_world *world, const orr_map_def *map, orr_error *error) {
    ORR_EXACT_FLOATS;
    if (!map || !map->blocked || !map->width || !map->height)
        return orr_fail(error, ORR_INVALID, "the map has no cells; expected at least one");
    if (map->width > ORR_MAX_MAP_CELLS || map->height > ORR_MAX_MAP_CELLS)
        return orr_fail(error, ORR_LIMIT, "the map is %u by %u; expected at most %d cells a side", map->width,
                        map->height, ORR_MAX_MAP_CELLS);
    if (world->ai.planner.status.map_size[0])
        return orr_fail(error, ORR_CONFLICT, "the world already has a map");
    if (!add_walls(world, map, error)) return false;
    orr_note_map(&world->ai, map->width, map->height);
    return true;
}
