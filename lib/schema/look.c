// The keys of a scene's light and materials.
#include "schema/look.h"

#include "base/error.h"
#include "schema/fields.h"
#include "schema/text.h"

#define BRIGHTEST 16

// A colour is one number for a grey, or red, green and blue, and then alpha if it is not opaque.
static bool read_color(const orr_field *field, const orr_value *value, void *member, orr_reading *reading) {
    float *color = member;
    orr_field channels = {.key = field->key, .type = &orr_floats, ORR_RANGE(0, 1), .one_for_all = true};
    channels.size = value->type == ORR_LIST && value->count == 4 ? sizeof(float[4]) : sizeof(float[3]);
    color[3] = 1;
    return orr_floats.read(&channels, value, color, reading) ||
           orr_refuse_value(field, value, "a colour: [r, g, b] or [r, g, b, a], each from 0 to 1", reading);
}

static void write_color(const orr_field *field, const void *member, orr_writer *writer) {
    (void)field;
    orr_write_floats(writer, member, 4);
}

static const orr_field_type color_type = {.read = read_color,
                                          .write = write_color,
                                          .schema = "{'type':['number','array'],'items':{'type':'number'}}"};

static bool read_paint(const orr_field *field, const orr_value *value, void *member, orr_reading *reading) {
    orr_paint *paint = member;
    if (value->type == ORR_NULL) return true;
    if (value->type != ORR_STRING) return paint->has_color = read_color(field, value, paint->color, reading);
    paint->image = value->text;
    return orr_label.check(field, &paint->image, reading->error);
}

static void write_paint(const orr_field *field, const void *member, orr_writer *writer) {
    const orr_paint *paint = member;
    if (paint->image)
        orr_write_string(writer, paint->image);
    else
        write_color(field, paint->color, writer);
}

static bool is_unpainted(const void *member) {
    const orr_paint *paint = member;
    return !paint->image && !paint->has_color;
}

static const orr_field_type paint_type = {.read = read_paint,
                                          .write = write_paint,
                                          .is_empty = is_unpainted,
                                          .schema = "{'type':['number','array','string','null']}"};

#define LIGHT_COLOR(owner, member)                                                                           \
    ORR_FIELD(#member, orr_floats, owner, member), ORR_RANGE(0, BRIGHTEST), .one_for_all = true

static const orr_field material_fields[] = {
    {ORR_FIELD("color", color_type, orr_material, color), .given_at = offsetof(orr_material, has_color)},
    {ORR_FIELD("base", paint_type, orr_material, base)},
    {ORR_FIELD("dark", paint_type, orr_material, dark)},
    {ORR_FIELD("detail", paint_type, orr_material, detail)},
    {LIGHT_COLOR(orr_material, ambient), .given_at = offsetof(orr_material, has_ambient)},
    {ORR_FIELD("tile", orr_floats, orr_material, tile), ORR_RANGE(ORR_MIN_SIZE, ORR_MAX_DISTANCE),
     .zero_is_none = true},
};

static const orr_table material_table = {"a material", ORR_ROWS(orr_material, material_fields)};

static int compare_materials(const void *left, const void *right) {
    return strcmp(((const orr_material *)left)->name, ((const orr_material *)right)->name);
}

void orr_sort_materials(orr_material *items, uint32_t count) {
    orr_sort(items, count, sizeof *items, compare_materials);
}

const orr_material *orr_find_material(const orr_materials *materials, const char *name) {
    for (uint32_t low = 0, high = materials->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        int order = strcmp(materials->items[middle].name, name);
        if (order == 0) return &materials->items[middle];
        *(order < 0 ? &low : &high) = middle + (order < 0);
    }
    return NULL;
}

static bool read_material(const orr_value *item, orr_material *material, orr_reading *reading) {
    reading->offset = item->key_offset;
    if (!orr_label.check(&(orr_field){.key = "a material's name"}, &item->key, reading->error)) return false;
    bool good = item->type == ORR_MAP
                    ? orr_read_struct(&material_table, item, material, reading)
                    : read_color(&(orr_field){.key = item->key}, item, material->color, reading);
    material->has_color |= item->type != ORR_MAP;
    material->name = item->key;
    return good;
}

static bool refuse_repeat(const orr_value *map, const char *name, orr_reading *reading) {
    const orr_value *again = orr_value_get(map, name)->next;
    while (strcmp(again->key, name) != 0) again = again->next;
    return orr_refuse(reading, again->key_offset, ORR_INVALID,
                      "the material %s is given twice; expected it once", orr_quote(name).text);
}

static bool read_materials(const orr_field *field, const orr_value *value, void *member,
                           orr_reading *reading) {
    if (value->type != ORR_MAP)
        return orr_refuse_value(field, value, "a map from names to materials", reading);
    if (value->count > ORR_MAX_MATERIALS)
        return orr_fail(reading->error, ORR_LIMIT, "\"%s\" has %u items; the limit is %d", field->key,
                        value->count, ORR_MAX_MATERIALS);
    orr_material *items = orr_arena_alloc(reading->arena, value->count * sizeof *items), *next = items;
    for (const orr_value *item = value->first; item; item = item->next)
        if (!read_material(item, next++, reading)) return false;
    orr_sort_materials(items, value->count);
    for (uint32_t i = 1; i < value->count; i++)
        if (compare_materials(&items[i - 1], &items[i]) == 0)
            return refuse_repeat(value, items[i].name, reading);
    *(orr_materials *)member = (orr_materials){items, value->count};
    return true;
}

static void write_materials(const orr_field *field, const void *member, orr_writer *writer) {
    (void)field;
    const orr_materials *materials = member;
    orr_open_map(writer);
    for (uint32_t i = 0; i < materials->count; i++)
        orr_write_struct(&material_table, &materials->items[i], orr_key(writer, materials->items[i].name));
    orr_close(writer);
}

static const orr_field_type materials_type = {
    .read = read_materials,
    .write = write_materials,
    .schema = "{'type':'object','additionalProperties':{'anyOf':[@,{'type':['number','array']}]}}"};

static const orr_look defaults = {
    .light = {{0.3F, 0.3F, 0.3F}, {0.9F, 0.9F, 0.9F}, {-0.65F, -0.72F, -0.15F}, .shadows = true}};

static const orr_field light_fields[] = {
    {LIGHT_COLOR(orr_light, ambient)},
    {LIGHT_COLOR(orr_light, diffuse)},
    {ORR_FIELD("direction", orr_floats, orr_light, direction), ORR_WITHIN(1000), .min_length = 0.001},
    {ORR_FIELD("shadows", orr_bools, orr_light, shadows)},
};

static const orr_table light_table = {"the light", ORR_ROWS(orr_light, light_fields),
                                      .defaults = &defaults.light};

static const orr_field look_fields[] = {
    {ORR_FIELD("light", orr_nested, orr_look, light), .table = &light_table},
    {ORR_FIELD("materials", materials_type, orr_look, materials), .table = &material_table},
};

const orr_table orr_look_table = {"a look", ORR_ROWS(orr_look, look_fields), .defaults = &defaults,
                                  .skips_unknown_keys = true};

void orr_write_look_entries(const orr_look *look, orr_writer *writer) {
    orr_open_map(orr_key(writer, "light"));
    for (const orr_field *field = light_fields; field < light_fields + ORR_COUNT_OF(light_fields); field++)
        field->type->write(field, (const char *)&look->light + field->at, orr_key(writer, field->key));
    orr_close(writer);
    write_materials(NULL, &look->materials, orr_key(writer, "materials"));
}
