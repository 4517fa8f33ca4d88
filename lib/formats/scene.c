// Making a world from a scene. Bodies stream in one at a time, so memory does not depend on their number.
#include "formats/scene.h"

#include "base/error.h"
#include "formats/json.h"
#include "formats/map.h"
#include "formats/obj.h"
#include "schema/fields.h"
#include "schema/schema.h"
#include "schema/text.h"

enum { SCENE_FORMAT = 1 };

// A target that was not in the world when its agent was read.
typedef struct late_target {
    orr_body_ref body;
    uint32_t offset;
} late_target;

typedef struct loader {
    orr_bundle *bundle;
    orr_world *world;
    bool started; // on the bodies
    bool blamed;  // the error is in another file, and already says where
    // Agents whose steering names a body that comes later in the file.
    ORR_ARRAY(orr_id) waiting;
    orr_buffer waiting_defs; // packed, one for each
    ORR_ARRAY(late_target) late_targets;
    orr_arena late_names;
} loader;

typedef struct scene_keys {
    uint32_t format;
    const orr_value *bodies;
    const char *map;
} scene_keys;

static const orr_field scene_fields[] = {
    {ORR_FIELD("format", orr_whole, scene_keys, format), ORR_RANGE(SCENE_FORMAT, SCENE_FORMAT)},
    {ORR_FIELD("bodies", orr_unread, scene_keys, bodies)},
    {ORR_FIELD("map", orr_label, scene_keys, map)},
};

static const orr_table scene_table = {"a scene", ORR_ROWS(scene_keys, scene_fields),
                                      .later_keys = ORR_WORDS("rules", "params", "light", "materials")};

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

static orr_bundle_file *find_file(const loader *self, const orr_value *name, orr_reading *reading) {
    orr_bundle_file *file = orr_bundle_find(self->bundle, name->text);
    reading->offset = name->offset;
    if (!file) orr_fail(reading->error, ORR_NOT_FOUND, "the file %s is missing", orr_quote(name->text).text);
    return file;
}

static bool load_map(loader *self, const orr_value *name, orr_reading *reading) {
    if (!name || name->type != ORR_STRING) return true;
    orr_bundle_file *file = find_file(self, name, reading);
    orr_source source = {0};
    orr_map map = {0};
    bool good = file && orr_bundle_read(self->bundle, file, &source, reading->error);
    if (good) {
        good = orr_map_read(&source, &map, reading->error);
        self->blamed = !good;
    }
    orr_map_def def = orr_map_def_of(&map);
    good = good && orr_world_add_map(self->world, &def, reading->error);
    orr_buffer_free(&source.bytes);
    orr_map_free(&map);
    return good;
}

// Reads the OBJ that a body's "mesh" or "model" names, unless that has been done.
static bool load_obj(loader *self, const orr_value *name, bool solid, orr_reading *reading) {
    orr_bundle_file *file = find_file(self, name, reading);
    if (!file) return false;
    if (file->uses & (solid ? 2U : 1U)) return true;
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
    file->uses |= solid ? 3 : 1;
    return good;
}

// Notes where each target is written, so that one that never comes can be pointed at.
static void note_targets(loader *self, const orr_value *value) {
    bool is_target = value->key && (strcmp(value->key, "target") == 0 || strcmp(value->key, "other") == 0);
    if (is_target && value->type == ORR_NUMBER)
        *ORR_APPEND(&self->late_targets) = (late_target){{.id = (orr_id)value->number}, value->offset};
    if (is_target && value->type == ORR_STRING && strcmp(value->text, ORR_NOTICED) != 0)
        *ORR_APPEND(&self->late_targets) =
            (late_target){{.name = orr_arena_string(&self->late_names, value->text)}, value->offset};
    if (value->type != ORR_LIST && value->type != ORR_MAP) return;
    for (const orr_value *item = value->first; item; item = item->next) note_targets(self, item);
}

static bool add_waiting_agent(loader *self, orr_body_def def, const orr_value *body, orr_error *error) {
    orr_pack_body(&def, &self->waiting_defs);
    def.agent = (orr_agent_def){.move = def.agent.move};
    orr_id id = orr_world_add(self->world, &def, error);
    *ORR_APPEND(&self->waiting) = id;
    note_targets(self, orr_value_get(body, "agent"));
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
    return reading->error->status == ORR_NOT_FOUND && def.agent.move != ORR_NO_AGENT &&
           add_waiting_agent(self, def, body, reading->error);
}

static bool check_late_target(const orr_world *world, const late_target *target, orr_reading *reading) {
    orr_body_state body;
    const char *name = target->body.name;
    if (orr_world_body(world, name ? orr_world_find(world, name) : target->body.id, &body)) return true;
    reading->offset = target->offset;
    if (!name)
        return orr_fail(reading->error, ORR_NOT_FOUND, "there is no body %llu",
                        (unsigned long long)target->body.id);
    orr_guess guess = {.wrong = name};
    for (size_t at = 0; orr_world_next(world, &at, &body);)
        if (body.name) orr_guess_offer(&guess, body.name);
    return orr_fail(reading->error, ORR_NOT_FOUND, "there is no body named %s%s%s", orr_quote(name).text,
                    guess.nearest ? "; the nearest name is " : "",
                    guess.nearest ? orr_quote(guess.nearest).text : "");
}

static bool steer_waiting_agents(loader *self, orr_reading *reading) {
    for (uint32_t i = 0; i < self->late_targets.count; i++)
        if (!check_late_target(self->world, &self->late_targets.items[i], reading)) return false;
    orr_bytes defs = orr_buffer_bytes(&self->waiting_defs);
    for (uint32_t i = 0; i < self->waiting.count; i++) {
        orr_arena_reset(reading->arena);
        orr_body_def def;
        if (!orr_unpack_body(&defs, reading->arena, &def, reading->error) ||
            !orr_world_set_agent(self->world, self->waiting.items[i], &def.agent, reading->error))
            return false;
    }
    return true;
}

static bool read_scene(loader *self, const orr_source *source, orr_error *error) {
    orr_arena arena = {0};
    orr_reading reading = {.arena = &arena, .error = error};
    orr_json_stream bodies = {"bodies", take_body, self};
    const orr_value *scene = orr_json_read(source, 0, source->bytes.size, &bodies, &reading);
    bool good = scene && configure(self, scene, &reading) &&
                load_map(self, orr_value_get(scene, "map"), &reading) && steer_waiting_agents(self, &reading);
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
    ORR_RELEASE_ARRAY(&self.late_targets);
    orr_arena_free(&self.late_names);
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
