// Making a world from a scene. Bodies stream in one at a time, so memory does not depend on their number.
#include "formats/scene.h"

#include "base/error.h"
#include "formats/json.h"
#include "formats/obj.h"
#include "schema/fields.h"
#include "schema/schema.h"
#include "schema/text.h"

enum { SCENE_FORMAT = 1 };

typedef struct loader {
    orr_bundle *bundle;
    orr_world *world;
    bool started; // on the bodies
    bool blamed;  // the error is in another file, and already says where
    // Agents whose steering names a body that comes later in the file.
    ORR_ARRAY(orr_id) waiting;
    orr_buffer waiting_defs;    // packed, one for each
    orr_indices target_offsets; // one for each of their behaviours
} loader;

typedef struct scene_keys {
    uint32_t format;
    const orr_value *bodies;
} scene_keys;

static const orr_field scene_fields[] = {
    {ORR_FIELD("format", orr_whole, scene_keys, format), ORR_RANGE(SCENE_FORMAT, SCENE_FORMAT)},
    {ORR_FIELD("bodies", orr_unread, scene_keys, bodies)},
};

static const orr_table scene_table = {"a scene", ORR_ROWS(scene_keys, scene_fields),
                                      .later_keys =
                                          ORR_WORDS("map", "rules", "params", "light", "materials")};

static bool configure(loader *self, const orr_value *scene, orr_reading *reading) {
    const orr_value *format = orr_value_get(scene, "format");
    if (format && format->type == ORR_NUMBER && format->number > SCENE_FORMAT)
        return orr_refuse(reading, format->offset, ORR_UNSUPPORTED,
                          "\"format\" is %g, which needs a later release than %s; expected %d",
                          format->number, ORR_RELEASE, SCENE_FORMAT);
    scene_keys keys;
    orr_settings settings;
    orr_binding bindings[] = {{.table = &scene_table, .object = &keys},
                              {.table = &orr_settings_table, .object = &settings}};
    if (!orr_read_bindings(scene, bindings, ORR_COUNT_OF(bindings), reading)) return false;
    if (keys.bodies && keys.bodies->type != ORR_LIST)
        return orr_refuse_value(&scene_fields[1], keys.bodies, "a list, [...]", reading);
    return orr_world_configure(self->world, &settings, reading->error);
}

// Reads the OBJ that a body's "mesh" or "model" names, unless that has been done.
static bool load_obj(loader *self, const orr_value *name, bool solid, orr_reading *reading) {
    orr_bundle_file *file = orr_bundle_find(self->bundle, name->text);
    reading->offset = name->offset;
    if (!file)
        return orr_fail(reading->error, ORR_NOT_FOUND, "the file %s is missing", orr_quote(name->text).text);
    if (solid ? file->solid : file->loaded) return true;
    orr_source source;
    orr_obj mesh = {0};
    bool good = orr_bundle_read(self->bundle, file, &source, reading->error);
    if (good) {
        good = orr_obj_read(&source, &mesh, reading->error);
        self->blamed = !good;
    }
    orr_buffer_free(&source.bytes);
    orr_mesh_def def = orr_obj_mesh_def(&mesh);
    good = good && (!solid || orr_world_add_mesh(self->world, name->text, &def, reading->error));
    orr_obj_free(&mesh);
    file->loaded = true;
    file->solid = solid;
    return good;
}

static bool add_waiting_agent(loader *self, orr_body_def def, const orr_value *body, orr_error *error) {
    orr_pack_body(&def, &self->waiting_defs);
    def.agent.steer = (orr_steering){0};
    orr_id id = orr_world_add(self->world, &def, error);
    *ORR_APPEND(&self->waiting) = id;
    const orr_value *steer = orr_value_get(orr_value_get(body, "agent"), "steer");
    for (const orr_value *behaviour = steer->first; behaviour; behaviour = behaviour->next) {
        const orr_value *target = orr_value_get(behaviour, "target");
        *ORR_APPEND(&self->target_offsets) = (target ? target : behaviour)->offset;
    }
    return id != 0;
}

static bool take_body(void *user, const orr_value *body, const orr_value *so_far, orr_reading *reading) {
    loader *self = user;
    // A fault in the keys above the bodies is the first that its author should hear of.
    if (!self->started && !configure(self, so_far, reading)) return false;
    self->started = true;
    orr_body_def def;
    if (!orr_read_struct(&orr_body_table, body, &def, reading)) return false;
    if (def.shape.type == ORR_MESH && !load_obj(self, orr_value_get(body, "mesh"), true, reading))
        return false;
    if (def.model && !load_obj(self, orr_value_get(body, "model"), false, reading)) return false;
    if (orr_world_add(self->world, &def, reading->error)) return true;
    bool name_taken = def.name && orr_world_find(self->world, def.name);
    reading->offset = (name_taken ? orr_value_get(body, "name") : body)->offset;
    return reading->error->status == ORR_NOT_FOUND && def.agent.steer.count > 0 &&
           add_waiting_agent(self, def, body, reading->error);
}

// The list grows by a behaviour at a time, so that a refusal points at its own target.
static bool steer_waiting_agents(loader *self, orr_reading *reading) {
    orr_bytes defs = orr_buffer_bytes(&self->waiting_defs);
    const uint32_t *offset = self->target_offsets.items;
    for (uint32_t i = 0; i < self->waiting.count; i++) {
        orr_arena_reset(reading->arena);
        orr_body_def def;
        if (!orr_unpack_body(&defs, reading->arena, &def, reading->error)) return false;
        for (orr_steering some = {def.agent.steer.behaviours, 1}; some.count <= def.agent.steer.count;
             some.count++) {
            reading->offset = *offset++;
            if (!orr_world_steer(self->world, self->waiting.items[i], some, reading->error)) return false;
        }
    }
    return true;
}

static bool read_scene(loader *self, const orr_source *source, orr_error *error) {
    orr_arena arena = {0};
    orr_reading reading = {.arena = &arena, .error = error};
    orr_json_stream bodies = {"bodies", take_body, self};
    const orr_value *scene = orr_json_read(source, 0, source->bytes.size, &bodies, &reading);
    bool good = scene && configure(self, scene, &reading) && steer_waiting_agents(self, &reading);
    if (!good && !self->blamed) orr_blame(source, reading.offset, error);
    orr_arena_free(&arena);
    return good;
}

orr_world *orr_scene_load(orr_bundle *bundle, orr_error *error) {
    loader self = {.bundle = bundle, .world = orr_world_create()};
    orr_error cause = {0};
    orr_source source;
    bool good = orr_bundle_read(bundle, bundle->files.items[0], &source, &cause) &&
                orr_json_prepare(&source, &cause) && read_scene(&self, &source, &cause);
    orr_buffer_free(&source.bytes);
    orr_buffer_free(&self.waiting_defs);
    ORR_RELEASE_ARRAY(&self.waiting);
    ORR_RELEASE_ARRAY(&self.target_offsets);
    if (good) return self.world;
    if (error) *error = cause;
    orr_world_destroy(self.world);
    return NULL;
}

orr_world *orr_scene_open(const char *path, orr_error *error) {
    if (!path) {
        orr_fail(error, ORR_INVALID, "the scene's path is NULL");
        return NULL;
    }
    orr_bundle bundle = {0};
    orr_bundle_open(&bundle, path);
    orr_world *world = orr_scene_load(&bundle, error);
    orr_bundle_free(&bundle);
    return world;
}
