// How a scene looks: its light and its materials. None of it reaches the simulation.
#pragma once

#include "schema/table.h"

enum { ORR_MAX_MATERIALS = 4096 };

typedef struct orr_light {
    float ambient[3], diffuse[3];
    float direction[3]; // in which the light travels; not of unit length
    bool shadows;
} orr_light;

// An image, or else one colour all over, or else neither: then a viewer uses its own.
typedef struct orr_paint {
    const char *image;
    float color[4];
    bool has_color;
} orr_paint;

typedef struct orr_material {
    const char *name;
    float color[4]; // multiplies the base map
    orr_paint base, dark, detail;
    float ambient[3];
    float tile; // metres to one repeat of the maps, or 0 if it is not given
    bool has_color, has_ambient;
} orr_material;

typedef struct orr_materials {
    const orr_material *items; // sorted by name
    uint32_t count;
} orr_materials;

typedef struct orr_look {
    orr_light light;
    orr_materials materials;
} orr_look;

// The keys `light` and `materials`, for a scene's reader and for a viewer's.
extern const orr_table orr_look_table;

// Writes both keys into a map that is open: all of the light, and of a material only what it has.
// Colours come out as lists: three numbers for light, and four for the rest.
void orr_write_look_entries(const orr_look *look, orr_writer *writer);

// Or NULL.
const orr_material *orr_find_material(const orr_materials *materials, const char *name);
void orr_sort_materials(orr_material *items, uint32_t count);
