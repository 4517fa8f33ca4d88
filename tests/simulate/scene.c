// A random scene on disk, with its meshes, map and rigs.
#include "author.h"

#include <limits.h>
#include <stdio.h>

typedef struct theme {
    const char *cast;
    uint32_t bodies, ticks; // it has at least half of the bodies
    double side;
} theme;

static const theme small_themes[] = {
    {"$anyone", 40, 240, 12},
    {"$anyone", 12, 400, 4},
    {"($crate|$crate|$crate|$loose|$sensor)", 40, 300, 7},
    {"($actor|$citizen|$citizen|$fixture|$crate)", 24, 300, 12},
    {"($fighter|$fighter|$loose)", 12, 240, 3},
};

// These split work among threads, fill whole batches, and pile bodies on one spot.
static const theme large_themes[] = {
    {"($crate|$crate|$citizen|$anyone)", 400, 20, 28},
    {"($citizen|$citizen|$citizen|$actor)", 600, 10, 90},
    {"($twin|$twin|$twin|$twin|$crate)", 200, 20, 6},
    {"($crate|$crate|$crate|$crate|$loose|$sensor)", 4400, 5, 70},
};

// Seeds take the themes in turn, so that any ROUND_OF_SEEDS in a row have them all.
static const theme *theme_of(uint64_t seed) {
    enum { LARGE_EVERY = ROUND_OF_SEEDS / ORR_COUNT_OF(large_themes) };
    return seed % LARGE_EVERY ? &small_themes[seed % ORR_COUNT_OF(small_themes)]
                              : &large_themes[seed / LARGE_EVERY % ORR_COUNT_OF(large_themes)];
}

static void save(author *self, const char *folder, const char *name) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "wb");
    require(file && fwrite(self->text.data, self->text.size, 1, file) == 1 && fclose(file) == 0, path);
    self->text.size = 0;
}

#define COMPOSE(self, ...)                                                                                   \
    do {                                                                                                     \
        char pattern[256];                                                                                   \
        snprintf(pattern, sizeof pattern, __VA_ARGS__);                                                      \
        compose(self, pattern);                                                                              \
    } while (0)

static void compose_hills(author *self) {
    enum { SIDE = 12 };
    const char *height = roll(&self->rng, 3) ? "<-0.5 0.3>" : "0";
    for (int i = 0; i < SIDE * SIDE; i++)
        COMPOSE(self, "v %d %s %d\n", i % SIDE * 3 - 4, height, i / SIDE * 3 - 4);
    for (int i = 1; i < SIDE * (SIDE - 1); i++)
        if (i % SIDE) COMPOSE(self, "f %d %d %d %d\n", i, i + SIDE, i + SIDE + 1, i + 1);
}

static void compose_map(author *self) {
    uint32_t width = 2 + roll(&self->rng, 24), height = 2 + roll(&self->rng, 24);
    COMPOSE(self, "type octile\nheight %u\nwidth %u\nmap\n(%u..%u (%u..%u .|.|.|.|.|.|.|@)\n)", height, width,
            height, height, width, width);
}

// In centimetres. Each bone is turned about Z.
static void compose_rig(author *self) {
    static const char *const bones[] = {"hip", "arm", "fist"};
    for (size_t i = 0; i < ORR_COUNT_OF(bones); i++) {
        double angle = uniform(&self->rng, -PI, PI), c = cos(angle), s = sin(angle);
        COMPOSE(self, "'%s'\n'<8 40>,<8 40>,<8 40>'\n'<-70 70>,<0 90>,<-70 70>'\n", bones[i]);
        COMPOSE(self, "'%f,%f,0'\n'%f,%f,0'\n'0,0,1'\n", c, s, -s, c);
    }
}

static void write_files(author *self, const char *folder) {
    compose_hills(self);
    save(self, folder, "hills.obj");
    compose(self, "v <0.5 2> 0 0\nv 0 <0.5 2> 0\nv 0 0 <0.5 2>\nv -1 (-1~0|-0.0001) -1\n"
                  "f 1 2 3\nf 1 4 2\nf 2 4 3\nf 3 4 1\n");
    save(self, folder, "rock.obj");
    compose_map(self);
    save(self, folder, "walls.map");
    for (char name[] = "pose0.txt"; name[4] < '3'; name[4]++) compose_rig(self), save(self, folder, name);
}

uint32_t write_scene(author *self, uint64_t seed, const char *folder) {
    static const uint32_t wildness[] = {0, 0, 2, 8, 30};
    static const double corners[] = {0, 0, 0, 0, -50000, ORR_MAX_DISTANCE};
    const theme *plan = theme_of(seed);
    self->rng = (dice){seed << 32U};
    self->wildness = wildness[roll(&self->rng, ORR_COUNT_OF(wildness))];
    // Hundreds of huge bodies would all touch each other, and take minutes.
    if (plan->bodies > 100) self->wildness = plan->bodies < 1000 && self->wildness > 2;
    self->corner = fmin(corners[roll(&self->rng, ORR_COUNT_OF(corners))], ORR_MAX_DISTANCE - plan->side);
    self->side = plan->side;
    self->cast = plan->cast;
    self->scene_bodies = plan->bodies / 2 + roll(&self->rng, plan->bodies / 2);
    write_files(self, folder);
    compose(self, "{$settings\n'bodies':[\n$floor,\n");
    for (uint32_t i = 1; i < self->scene_bodies; i++) compose(self, "$body,\n");
    compose(self, "]}\n");
    save(self, folder, "scene.json");
    return plan->ticks;
}
