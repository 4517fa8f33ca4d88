// `orrery path`: the shortest length for each problem of a MovingAI list, by the planner's own search.
#include "ai/grid.h"
#include "formats/map.h"
#include "server/output.h"

#include <uv.h>

typedef struct solver {
    orr_map map;
    orr_problems problems;
    orr_grid land, water; // water cannot be entered from land, so a path keeps to the one that it starts on
    orr_jump_search search;
    ORR_ARRAY(double) lengths; // negative where there is no path
    double ms_mean;
} solver;

static bool read_files(solver *self, const char *const *paths, orr_error *error) {
    orr_source map = {.name = paths[0]}, list = {.name = paths[1]};
    bool good = orr_read_file(map.name, &map.bytes, error) && orr_map_read(&map, &self->map, error) &&
                orr_read_file(list.name, &list.bytes, error) &&
                orr_problems_read(&list, &self->map, &self->problems, error);
    orr_buffer_free(&map.bytes);
    orr_buffer_free(&list.bytes);
    return good;
}

static void draw_grids(solver *self) {
    const orr_map *map = &self->map;
    orr_grid_reset(&self->land, (int32_t)map->width, (int32_t)map->height);
    orr_grid_reset(&self->water, (int32_t)map->width, (int32_t)map->height);
    for (uint32_t cell = 0; cell < map->blocked.count; cell++) {
        orr_spot spot = {(int32_t)(cell % map->width), (int32_t)(cell / map->width)};
        if (map->blocked.items[cell]) orr_grid_block(&self->land, spot);
        if (!map->water.items[cell]) orr_grid_block(&self->water, spot);
    }
}

static double solve(solver *self, const orr_problem *problem) {
    orr_spot start = {(int32_t)problem->start[0], (int32_t)problem->start[1]};
    orr_spot goal = {(int32_t)problem->goal[0], (int32_t)problem->goal[1]};
    const orr_grid *grid = orr_is_open(&self->water, start) ? &self->water : &self->land;
    if (orr_is_same_spot(start, goal)) return 0;
    if (!orr_is_open(grid, start) || !orr_is_open(grid, goal)) return -1;
    orr_begin_search(&self->search, start, goal);
    orr_advance_search(&self->search, grid, UINT64_MAX);
    return self->search.found ? orr_found_length(&self->search) : -1;
}

static void solve_all(solver *self) {
    draw_grids(self);
    uint64_t started_ns = uv_hrtime();
    for (uint32_t i = 0; i < self->problems.count; i++)
        *ORR_APPEND(&self->lengths) = solve(self, &self->problems.items[i]);
    self->ms_mean = (double)(uv_hrtime() - started_ns) / 1e6 / ORR_MAX(self->problems.count, 1);
}

static void print_json(const solver *self) {
    json_result result;
    orr_writer *writer = result_open(&result);
    orr_open_list(orr_key(writer, "lengths"));
    for (uint32_t i = 0; i < self->lengths.count; i++) {
        if (self->lengths.items[i] < 0)
            orr_write_null(writer);
        else
            orr_write_number(writer, self->lengths.items[i]);
    }
    orr_close(writer);
    orr_write_number(orr_key(writer, "ms_mean"), self->ms_mean);
    result_print(&result);
}

static void print_text(const solver *self) {
    for (uint32_t i = 0; i < self->lengths.count; i++) {
        if (self->lengths.items[i] < 0)
            puts("unreachable");
        else
            printf("%.8f\n", self->lengths.items[i]);
    }
}

static exit_status path_main(const void *options, const char *const *operands) {
    const bool *json = options;
    solver self = {0};
    orr_error error;
    bool good = read_files(&self, operands, &error);
    if (good) {
        solve_all(&self);
        (*json ? print_json : print_text)(&self);
    }
    orr_map_free(&self.map);
    orr_grid_free(&self.land);
    orr_grid_free(&self.water);
    orr_search_free(&self.search);
    ORR_RELEASE_ARRAY(&self.problems);
    ORR_RELEASE_ARRAY(&self.lengths);
    return good ? EXIT_DONE : refuse(&error);
}

const subcommand path_subcommand = {
    .name = "path",
    .operands = "MAP SCEN",
    .summary = "Find the shortest length of each problem in a MovingAI list",
    .groups = FLAG_GROUPS({json_flags}),
    .options_size = sizeof(bool),
    .run = path_main,
};
