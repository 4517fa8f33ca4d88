// Choosing meshes, maps and colours.
#include "viewers/d3d11/outfit.h"

#include <math.h>

#define DEFAULT_TILE_M 2.0F

typedef struct fitting {
    outfit *made;
    const orr_definition *definition;
    const wardrobe *from;
} fitting;

vec4s palette_colour(uint64_t number) {
    static const uint32_t palette[] = {0xF2643F, 0x3F9BF2, 0xF7BE3B, 0x45C486,
                                       0xA77BF3, 0xF277A8, 0x35C4D4, 0xA5CE4A};
    uint32_t rgb = palette[number % ORR_COUNT_OF(palette)];
    return (vec4s){{(rgb >> 16U) / 255.0F, (rgb >> 8U & 0xffU) / 255.0F, (rgb & 0xffU) / 255.0F, 1}};
}

static vec4s rgba(const float channels[4]) {
    return (vec4s){{channels[0], channels[1], channels[2], channels[3]}};
}

static vec4s default_colour(const orr_definition *definition, bool *tinted_by_id) {
    if (definition->trigger) return (vec4s){{1, 0.8F, 0.25F, 0.25F}};
    if (definition->shape.type == ORR_PLANE) return (vec4s){{0.66F, 0.7F, 0.74F, 1}};
    if (definition->motion == ORR_STATIC) return (vec4s){{0.84F, 0.82F, 0.78F, 1}};
    const char *label = definition->owner ? definition->owner : definition->kind;
    *tinted_by_id = !label;
    if (!label) return GLMS_VEC4_ONE;
    uint64_t sum = 0;
    while (*label) sum += (uint8_t)*label++;
    return palette_colour(sum);
}

static bool is_given(const orr_paint *paint) {
    return paint->image || paint->has_color;
}

// A constant is white, times the instance's colour. Only the base's alpha counts.
static uint32_t map_for(const fitting *fit, const orr_paint *paint, uint32_t absent, bool is_base,
                        vec4s *colour) {
    if (paint->image) {
        uint32_t index = assets_want(fit->from->store, paint->image, false);
        return index == ORR_NONE ? absent : index;
    }
    if (!paint->has_color) return absent;
    for (int i = 0; i < 3 + is_base; i++) colour->raw[i] *= paint->color[i];
    return WHITE;
}

static void paint_piece(const fitting *fit, piece *painted, orr_material material, bool round) {
    bool based = is_given(&material.base);
    if (based && !is_given(&material.dark))
        material.dark = (orr_paint){.color = {1, 1, 1}, .has_color = true};
    if (based && !is_given(&material.detail))
        material.detail = (orr_paint){.color = {0.5F, 0.5F, 0.5F}, .has_color = true};
    vec4s colour = material.has_color ? rgba(material.color)
                   : based            ? GLMS_VEC4_ONE
                                      : default_colour(fit->definition, &painted->tinted_by_id);
    batch_key *key = &painted->key;
    default_map base = !round ? FLAT_BASE : fit->definition->move ? AGENT_BASE : ROUND_BASE;
    key->maps[BASE_MAP] = map_for(fit, &material.base, base, true, &colour);
    key->maps[DARK_MAP] = map_for(fit, &material.dark, round ? ROUND_DARK : FLAT_DARK, false, &colour);
    key->maps[DETAIL_MAP] = map_for(fit, &material.detail, ANY_DETAIL, false, &colour);
    bool translucent = colour.w < 1 || fit->from->store->images.items[key->maps[BASE_MAP]].translucent;
    key->layer = translucent ? TRANSLUCENT_LAYER : key->mesh == PLANE_MESH ? PLANE_LAYER : SOLID_LAYER;
    memcpy(key->ambient, material.has_ambient ? material.ambient : fit->from->look->light.ambient,
           sizeof key->ambient);
    memcpy(painted->drawn.colour, colour.raw, sizeof colour.raw);
}

static const orr_material *named(const fitting *fit, const char *name) {
    return name ? orr_find_material(&fit->from->look->materials, name) : NULL;
}

// `own` is the name that a group or a part gives, or NULL.
static orr_material material_for(const fitting *fit, const char *own) {
    const orr_material *found = named(fit, own);
    if (!found) found = named(fit, fit->definition->material);
    orr_material material = found ? *found : (orr_material){0};
    if (material.tile <= 0) material.tile = DEFAULT_TILE_M;
    return material;
}

static piece *add_piece(const fitting *fit, uint32_t mesh_index, float size) {
    piece *added = ORR_APPEND(&fit->made->pieces);
    *added = (piece){.key = {.mesh = mesh_index},
                     .drawn = {.rotation = {0, 0, 0, 1}, .size = {size, size, size}, .uv_scale = 1}};
    return added;
}

// Gives the radius that bounds it.
static float add_shape(const fitting *fit, const orr_shape *shape, const char *own_material) {
    orr_material material = material_for(fit, own_material);
    bool round = shape->type == ORR_SPHERE || shape->type == ORR_CAPSULE;
    uint32_t round_mesh = (shape->type == ORR_SPHERE ? SPHERE_MESH : CAPSULE_MESH) + fit->from->coarseness;
    piece *added = add_piece(fit,
                             round                    ? round_mesh
                             : shape->type == ORR_BOX ? BOX_MESH
                                                      : PLANE_MESH,
                             shape->radius);
    paint_piece(fit, added, material, round);
    instance *drawn = &added->drawn;
    drawn->half_length = shape->half_length;
    if (round) return shape->radius + shape->half_length;
    drawn->uv_scale = shape->type == ORR_BOX ? 0 : 1 / material.tile;
    for (int i = 0; i < 3 && shape->type == ORR_BOX; i++) {
        drawn->size[i] = shape->half_extents[i];
        drawn->repeats[i] = (float)fmax(1, floor(2.0 * shape->half_extents[i] / material.tile + 0.5));
    }
    return glms_vec3_norm(orr_vec3(drawn->size));
}

static void add_parts(const fitting *fit, const orr_shape *compound) {
    outfit *made = fit->made;
    for (uint32_t i = 0; i < compound->part_count; i++) {
        const orr_part *part = &compound->parts[i];
        float reach = add_shape(fit, &part->shape, part->material) + glms_vec3_norm(orr_vec3(part->position));
        made->radius = fmaxf(made->radius, reach);
        piece *added = &made->pieces.items[i];
        added->part = i + 1;
        memcpy(added->drawn.position, part->position, sizeof part->position);
        memcpy(added->drawn.rotation, orr_unit_rotation(part->rotation).raw, sizeof part->rotation);
    }
}

// False while it has not come.
static bool add_mesh(const fitting *fit, const char *name) {
    uint32_t index = assets_want(fit->from->store, name, true);
    if (index == ORR_NONE) return false;
    const mesh *shape = &fit->from->store->meshes.items[index];
    float scale = fit->definition->scale;
    for (uint32_t i = 0; i < shape->groups.count; i++) {
        orr_material material = material_for(fit, shape->groups.items[i].material);
        piece *added = add_piece(fit, index, scale);
        added->key.group = i;
        added->key.two_sided = true;
        if (shape->groups.items[i].projected) added->drawn.uv_scale = scale / material.tile;
        paint_piece(fit, added, material, false);
    }
    for (int i = 0; i < 3; i++) {
        fit->made->least[i] = shape->least[i] * scale;
        fit->made->most[i] = shape->most[i] * scale;
    }
    return true;
}

void outfit_make(outfit *made, const orr_definition *definition, const wardrobe *from) {
    fitting fit = {made, definition, from};
    const orr_shape *shape = &definition->shape;
    *made = (outfit){.pieces = made->pieces};
    made->pieces.count = 0;
    if (definition->trigger && !named(&fit, definition->material)) return;
    if (definition->model && shape->type != ORR_PLANE && add_mesh(&fit, definition->model)) return;
    switch (shape->type) {
    case ORR_MESH: add_mesh(&fit, shape->mesh); break;
    case ORR_SPHERE:
    case ORR_CAPSULE: made->radius = add_shape(&fit, shape, NULL); break;
    case ORR_BOX:
    case ORR_PLANE:
        add_shape(&fit, shape, NULL);
        made->is_plane = shape->type == ORR_PLANE;
        for (int i = 0; i < 3; i++) made->least[i] = -(made->most[i] = shape->half_extents[i]);
        break;
    default: add_parts(&fit, shape);
    }
}
