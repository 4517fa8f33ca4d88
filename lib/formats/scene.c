// Making a world from a scene. Bodies stream in one at a time, so memory does not depend on their number.
#include "formats/scene.h"

#include "base/error.h"
#include "formats/json.h"
#include "formats/loader.h"
#include "match/world.h"
#include "schema/text.h"

enum { SCENE_FORMAT = 1 };

// A target that was not in the world when its agent was read.
typedef struct late_target {
    orr_body_ref body;
    uint32_t offset;
} late_target;

// The scene's animations may come after its bodies.
typedef struct late_animation {
    orr_id body;
    orr_mention animation;
} late_animation;

typedef struct loader {
    orr_loader files;
    bool started; // on the bodies
    // Agents whose steering names a body that comes later in the file.
    ORR_ARRAY(orr_id) waiting;
    orr_buffer waiting_defs; // packed, one for each
    ORR_ARRAY(late_target) late_targets;
    ORR_ARRAY(late_animation) late_animations;
    orr_arena late_names;
} loader;

typedef struct scene_keys {
    uint32_t format;
    const orr_value *bodies, *animations;
    orr_preload_keys preload;
    const char *map, *rules, *schema;
    orr_bytes params, props;
} scene_keys;

#define KEY(member, type) ORR_FIELD(#member, type, scene_keys, member)

static const orr_field scene_fields[] = {
    {KEY(format, orr_whole), ORR_RANGE(SCENE_FORMAT, SCENE_FORMAT)},
    {KEY(bodies, orr_unread), .table = &orr_body_table},
    {KEY(map, orr_label)},
    {KEY(rules, orr_label)},
    {KEY(params, orr_any_map)},
    {KEY(props, orr_any_map)},
    {KEY(animations, orr_unread_animations), .table = &orr_animation_table},
    {KEY(preload, orr_nested), .table = &orr_preload_table},
    {ORR_FIELD("$schema", orr_label, scene_keys, schema)}, // for editors
};

static const orr_table scene_table = {"a scene", ORR_ROWS(scene_keys, scene_fields)};

const orr_table *const orr_scene_tables[] = {&scene_table, &orr_settings_table, &orr_look_table, NULL};

static bool configure(const loader *self, const orr_value *scene, scene_keys *keys, orr_reading *reading) {
    const orr_value *format = orr_value_get(scene, "format");
    if (format && format->type == ORR_NUMBER && format->number > SCENE_FORMAT)
        return orr_refuse(reading, format->offset, ORR_UNSUPPORTED,
                          "\"format\" is %g, which needs a later release than %s; expected %d",
                          format->number, ORR_RELEASE, SCENE_FORMAT);
    orr_settings settings;
    orr_binding bindings[] = {{.table = &scene_table, .object = keys},
                              {.table = &orr_settings_table, .object = &settings},
                              {.table = &orr_look_table, .object = &self->files.scene->look}};
    if (!orr_read_bindings(scene, bindings, ORR_COUNT_OF(bindings), reading)) return false;
    if (keys->bodies && keys->bodies->type != ORR_LIST)
        return orr_refuse_value(&scene_fields[1], keys->bodies, "a list, [...]", reading);
    orr_world *world = self->files.world;
    orr_heap_set(&world->heap, &world->now.props, keys->props.data, keys->props.size);
    if (self->files.options->has_seed) settings.seed = self->files.options->seed;
    return orr_world_configure(world, &settings, reading->error);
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

static orr_id add_waiting_agent(loader *self, orr_body_def def, const orr_value *body, orr_error *error) {
    orr_pack_body(&def, &self->waiting_defs);
    def.agent = (orr_agent_def){.move = def.agent.move};
    orr_id id = orr_world_add(self->files.world, &def, error);
    *ORR_APPEND(&self->waiting) = id;
    note_targets(self, orr_value_get(body, "agent"));
    return id;
}

static orr_id add_body(loader *self, const orr_body_def *def, const orr_value *body, orr_reading *reading) {
    orr_id id = orr_world_add(self->files.world, def, reading->error);
    if (id) return id;
    bool name_taken = def->name && orr_world_find(self->files.world, def->name);
    reading->offset = (name_taken ? orr_value_get(body, "name") : body)->offset;
    bool may_wait = reading->error->status == ORR_NOT_FOUND && def->agent.move != ORR_NO_AGENT;
    return may_wait ? add_waiting_agent(self, *def, body, reading->error) : 0;
}

static bool take_body(void *user, const orr_value *body, const orr_value *so_far, orr_reading *reading) {
    loader *self = user;
    orr_loader *files = &self->files;
    // A fault in the keys above the bodies is the first that its author should hear of.
    if (!self->started && !configure(self, so_far, &(scene_keys){0}, reading)) return false;
    self->started = true;
    orr_body_def def;
    if (!orr_read_struct(&orr_body_table, body, &def, reading) ||
        (def.shape.type == ORR_MESH && !orr_load_mesh(files, orr_value_get(body, "mesh"), reading)) ||
        (def.shape.type == ORR_RIG && !orr_load_rig(files, orr_value_get(body, "rig"), reading)) ||
        (def.model && !orr_load_model(files, orr_value_get(body, "model"), reading)))
        return false;
    if (def.material || def.shape.part_count || def.bone_materials.size) orr_note_materials(files, body);
    const char *animation = orr_arena_string(&self->late_names, def.animation);
    def.animation = NULL;
    orr_id id = add_body(self, &def, body, reading);
    if (animation)
        *ORR_APPEND(&self->late_animations) =
            (late_animation){id, {animation, orr_value_get(body, "animation")->offset}};
    return id != 0;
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

static bool steer_waiting_agents(const loader *self, orr_reading *reading) {
    orr_world *world = self->files.world;
    for (uint32_t i = 0; i < self->late_targets.count; i++)
        if (!check_late_target(world, &self->late_targets.items[i], reading)) return false;
    orr_bytes defs = orr_buffer_bytes(&self->waiting_defs);
    orr_arena arena = {0};
    bool good = true;
    for (uint32_t i = 0; good && i < self->waiting.count; i++) {
        orr_arena_reset(&arena);
        orr_body_def def;
        good = orr_unpack_body(&defs, &arena, &def, reading->error) &&
               orr_world_set_agent(world, self->waiting.items[i], &def.agent, reading->error);
    }
    orr_arena_free(&arena);
    return good;
}

static bool start_animations(const loader *self, orr_reading *reading) {
    for (uint32_t i = 0; i < self->late_animations.count; i++) {
        const late_animation *late = &self->late_animations.items[i];
        reading->offset = late->animation.offset;
        if (!orr_begin_with_animation(self->files.world, late->body, late->animation.name, reading->error))
            return false;
    }
    return true;
}

static bool take_params(const orr_loader *self, orr_bytes own, orr_reading *reading) {
    orr_buffer merged = {0};
    bool good = orr_merge_props(own, self->options->params, &merged, reading->error);
    self->scene->params = (orr_bytes){orr_arena_copy(reading->arena, merged.data, merged.size), merged.size};
    orr_buffer_free(&merged);
    return good;
}

static bool load_script(orr_loader *self, const orr_value *name, orr_reading *reading) {
    orr_source *script = &self->scene->script;
    if (!orr_read_named_file(self, name, script, reading)) return false;
    script->name = orr_arena_string(reading->arena, script->name);
    script->notes = NULL; // the scene may move
    self->blamed = !orr_source_decode(script, reading->error);
    return !self->blamed;
}

// All that is read here lasts as long as the scene does. The bodies are not among it.
static bool read_scene(loader *self, const orr_source *source, bool with_script, orr_error *error) {
    orr_loader *files = &self->files;
    orr_reading reading = {.arena = &files->scene->arena, .error = error};
    orr_json_stream bodies = {"bodies", take_body, self};
    scene_keys keys = {0};
    const orr_value *scene = orr_json_read(source, 0, source->bytes.size, &bodies, &reading);
    bool good =
        scene && configure(self, scene, &keys, &reading) && take_params(files, keys.params, &reading) &&
        orr_load_map(files, orr_value_get(scene, "map"), &reading) && steer_waiting_agents(self, &reading) &&
        orr_preload(files, orr_value_get(scene, "preload"), &reading) &&
        orr_load_animations(files, keys.animations, &reading) && start_animations(self, &reading) &&
        orr_finish_look(files, orr_value_get(scene, "materials"), &reading) &&
        (!keys.rules || !with_script || load_script(files, orr_value_get(scene, "rules"), &reading));
    files->scene->rules = keys.rules;
    if (!good && !files->blamed) orr_blame(source, reading.offset, error);
    return good;
}

static void free_notes(loader *self) {
    orr_free_look_notes(&self->files);
    orr_buffer_free(&self->waiting_defs);
    ORR_RELEASE_ARRAY(&self->waiting);
    ORR_RELEASE_ARRAY(&self->late_targets);
    ORR_RELEASE_ARRAY(&self->late_animations);
    orr_arena_free(&self->late_names);
}

orr_world *orr_scene_load_with(orr_bundle *bundle, const orr_scene_options *options, orr_scene *scene,
                               orr_error *error) {
    ORR_EXACT_FLOATS;
    static const orr_scene_options as_written = {0};
    orr_scene unwanted = {0};
    if (scene) *scene = unwanted;
    loader self = {{bundle, options ? options : &as_written, scene ? scene : &unwanted, orr_world_create()}};
    for (uint32_t i = 0; i < bundle->files.count; i++) bundle->files.items[i]->uses = 0;
    orr_error cause = {0};
    orr_source source;
    bool good = orr_bundle_read(bundle, bundle->files.items[0], &source, &cause) &&
                orr_json_prepare(&source, &cause) && read_scene(&self, &source, scene != NULL, &cause);
    orr_buffer_free(&source.bytes);
    free_notes(&self);
    orr_scene_free(&unwanted);
    if (good) orr_world_tidy(self.files.world);
    if (good) return self.files.world;
    if (error) *error = cause;
    orr_world_destroy(self.files.world);
    return NULL;
}

orr_world *orr_scene_load(orr_bundle *bundle, orr_error *error) {
    return orr_scene_load_with(bundle, NULL, NULL, error);
}

void orr_scene_free(orr_scene *scene) {
    for (uint32_t i = 0; i < scene->assets.count; i++) orr_buffer_free(&scene->assets.items[i].bytes);
    ORR_RELEASE_ARRAY(&scene->assets);
    ORR_RELEASE_ARRAY(&scene->notes);
    orr_buffer_free(&scene->script.bytes);
    orr_arena_free(&scene->arena);
    *scene = (orr_scene){0};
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
