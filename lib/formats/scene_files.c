// The files that a scene names: its map, meshes, models, rigs and the frames of its animations.
#include "base/error.h"
#include "formats/loader.h"
#include "formats/map.h"
#include "formats/rig.h"
#include "match/actors.h"
#include "schema/fields.h"
#include "schema/rig.h"
#include "schema/text.h"

bool orr_read_named_file(orr_loader *self, const orr_value *name, orr_source *source, orr_reading *reading) {
    orr_bundle_file *file = orr_bundle_find(self->bundle, name->text);
    reading->offset = name->offset;
    if (!file)
        return orr_fail(reading->error, ORR_NOT_FOUND, "the file %s is missing", orr_quote(name->text).text);
    bool good = orr_bundle_read(self->bundle, file, source, reading->error);
    source->notes = &self->scene->notes;
    return good;
}

// Marks the file as used so, and gives the uses that it had before.
static uint32_t use(const orr_loader *self, const orr_value *name, uint32_t uses) {
    orr_bundle_file *file = orr_bundle_find(self->bundle, name->text);
    uint32_t before = file ? file->uses : 0;
    if (file) file->uses |= uses;
    return before;
}

// A reader's error says where in its own file the fault is.
static bool parsed(orr_loader *self, bool good) {
    self->blamed = !good;
    return good;
}

bool orr_load_map(orr_loader *self, const orr_value *name, orr_reading *reading) {
    if (!name || name->type != ORR_STRING) return true;
    orr_source source = {0};
    orr_map map = {0};
    bool good = orr_read_named_file(self, name, &source, reading) &&
                parsed(self, orr_map_read(&source, &map, reading->error));
    orr_map_def def = orr_map_def_of(&map);
    if (good && !(good = orr_world_add_map(self->world, &def, reading->error))) {
        orr_error cause = *reading->error;
        orr_fail(reading->error, cause.status, "the map's walls cannot be built: %s", cause.message);
    }
    orr_buffer_free(&source.bytes);
    orr_map_free(&map);
    return good;
}

static bool load_obj(orr_loader *self, const orr_value *name, uint32_t uses, orr_reading *reading) {
    uint32_t before = use(self, name, uses);
    if ((before & uses) == uses) return true;
    orr_source source = {0};
    orr_obj obj = {0};
    bool good = orr_read_named_file(self, name, &source, reading) &&
                parsed(self, orr_obj_read(&source, &obj, reading->error));
    orr_buffer_free(&source.bytes);
    orr_mesh_def def = orr_obj_mesh_def(&obj);
    good =
        good && (!(uses & ORR_AS_MESH) || orr_world_add_mesh(self->world, name->text, &def, reading->error));
    if (!self->options->model_encoding) orr_obj_free_geometry(&obj);
    if (good && !(before & ORR_AS_MODEL))
        *ORR_APPEND(&self->models) = (orr_named_obj){orr_arena_string(&self->scene->arena, name->text), obj};
    else
        orr_obj_free(&obj);
    return good;
}

bool orr_load_model(orr_loader *self, const orr_value *name, orr_reading *reading) {
    return load_obj(self, name, ORR_AS_MODEL, reading);
}

bool orr_load_mesh(orr_loader *self, const orr_value *name, orr_reading *reading) {
    return load_obj(self, name, ORR_AS_MODEL | ORR_AS_MESH, reading);
}

bool orr_load_rig(orr_loader *self, const orr_value *name, orr_reading *reading) {
    if (use(self, name, ORR_AS_RIG) & ORR_AS_RIG) return true;
    orr_source source = {0};
    orr_arena arena = {0};
    orr_rig_def rig;
    bool good = orr_read_named_file(self, name, &source, reading) &&
                parsed(self, orr_rig_read(&source, &arena, &rig, reading->error)) &&
                orr_world_add_rig(self->world, name->text, &rig, reading->error);
    orr_buffer_free(&source.bytes);
    orr_arena_free(&arena);
    return good;
}

typedef bool file_loader(orr_loader *self, const orr_value *name, orr_reading *reading);

// `names` has been read as an orr_labels: it is one name, a list of them, null or absent.
static bool load_each(orr_loader *self, const orr_value *names, file_loader *load, orr_reading *reading) {
    if (names && names->type == ORR_STRING) return load(self, names, reading);
    for (const orr_value *name = names && names->count ? names->first : NULL; name; name = name->next)
        if (!load(self, name, reading)) return false;
    return true;
}

static const orr_field preload_fields[] = {
    {ORR_FIELD("meshes", orr_labels, orr_preload_keys, meshes)},
    {ORR_FIELD("models", orr_labels, orr_preload_keys, models)},
    {ORR_FIELD("rigs", orr_labels, orr_preload_keys, rigs)},
};

const orr_table orr_preload_table = {"\"preload\"", ORR_ROWS(orr_preload_keys, preload_fields)};

bool orr_preload(orr_loader *self, const orr_value *preload, orr_reading *reading) {
    return load_each(self, orr_value_get(preload, "meshes"), orr_load_mesh, reading) &&
           load_each(self, orr_value_get(preload, "models"), orr_load_model, reading) &&
           load_each(self, orr_value_get(preload, "rigs"), orr_load_rig, reading);
}

static bool read_animations(const orr_field *field, const orr_value *value, void *member,
                            orr_reading *reading) {
    if (value->type == ORR_MAP && value->count > ORR_MAX_ANIMATIONS)
        return orr_fail(reading->error, ORR_LIMIT, "\"%s\" has %u items; the limit is %d", field->key,
                        value->count, ORR_MAX_ANIMATIONS);
    return value->type == ORR_MAP ? orr_unread.read(field, value, member, reading)
                                  : orr_refuse_value(field, value, "a map from names to animations", reading);
}

const orr_field_type orr_unread_animations = {read_animations,
                                              .schema = "{'type':'object','additionalProperties':@}"};

static bool check_sequel(const orr_value *animations, const orr_value *then, orr_reading *reading) {
    if (!then || then->type != ORR_STRING || orr_value_get(animations, then->text)) return true;
    orr_guess guess = {.wrong = then->text};
    for (const orr_value *item = animations->first; item; item = item->next)
        orr_guess_offer(&guess, item->key);
    return orr_refuse(reading, then->offset, ORR_NOT_FOUND,
                      "there is no animation %s; the nearest name is %s", orr_quote(then->text).text,
                      orr_quote(guess.nearest).text);
}

bool orr_load_animations(orr_loader *self, const orr_value *animations, orr_reading *reading) {
    for (const orr_value *item = animations ? animations->first : NULL; item; item = item->next) {
        orr_animation_def def;
        if (!orr_read_struct(&orr_animation_table, item, &def, reading) ||
            !load_each(self, orr_value_get(item, "frames"), orr_load_rig, reading) ||
            !check_sequel(animations, orr_value_get(item, "then"), reading))
            return false;
        reading->offset = item->key_offset;
        if (!orr_world_add_animation(self->world, item->key, &def, reading->error)) return false;
    }
    return true;
}
