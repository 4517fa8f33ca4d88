// Placing each body's pieces around the eye.
#include "viewers/d3d11/scenery.h"

#include "base/error.h"
#include "proto/codec.h"

#include <math.h>

#define LEVEL_ENOUGH 0.99F
#define SHALLOWEST_LIGHT (-0.1F)
#define PLANE_REACH_IN_HEIGHTS 4000

// A few bytes from a server can ask for any number of pieces, as a mesh of many groups on many bodies.
enum { MOST_PIECES = 1 << 22 };

typedef struct cached_outfit {
    outfit outfit;
    uint64_t serial, revision;
    uint32_t coarseness;
} cached_outfit;

void scenery_open(scenery *scene) {
    *scene = (scenery){0};
    assets_open(&scene->store);
    scenery_set_look(scene, &(orr_value){.type = ORR_MAP}, NULL);
}

void scenery_close(scenery *scene) {
    for (uint32_t i = 0; i < scene->outfits.count; i++)
        ORR_RELEASE_ARRAY(&scene->outfits.items[i].outfit.pieces);
    ORR_RELEASE_ARRAY(&scene->outfits);
    picture_free(&scene->frame);
    assets_close(&scene->store);
    orr_arena_free(&scene->look_arena);
}

// The look's names point into the tree that it is read from, so that is copied first.
bool scenery_set_look(scenery *scene, const orr_value *look, orr_error *error) {
    if (!look) return orr_fail(error, ORR_INVALID, "the answer has no look");
    orr_buffer bytes = {0};
    orr_write_value(&(orr_writer){.encoding = &orr_msgpack, .out = &bytes}, look);
    orr_arena arena = {0};
    orr_reading reading = {&arena, error};
    const orr_value *copy = orr_msgpack_read(&(orr_bytes){bytes.data, bytes.size}, &reading);
    orr_table table = orr_look_table;
    table.skips_unknown_keys = true;
    orr_look read;
    bool good = copy && orr_read_struct(&table, copy, &read, &reading);
    orr_buffer_free(&bytes);
    orr_arena_free(good ? &scene->look_arena : &arena);
    if (!good) return false;
    scene->look = read;
    scene->look_arena = arena;
    scene->store.revision++;
    return true;
}

static const outfit *outfit_of(scenery *scene, const orr_definition *definition, uint32_t body_count) {
    while (scene->outfits.count <= definition->slot) *ORR_APPEND(&scene->outfits) = (cached_outfit){0};
    cached_outfit *cached = &scene->outfits.items[definition->slot];
    uint32_t coarseness = (body_count > 1000) + (body_count > 10000);
    if (cached->serial == definition->serial && cached->revision == scene->store.revision &&
        cached->coarseness == coarseness)
        return &cached->outfit;
    outfit_make(&cached->outfit, definition, &(wardrobe){&scene->look, &scene->store, coarseness});
    *cached = (cached_outfit){cached->outfit, definition->serial, scene->store.revision, coarseness};
    if (scene->frame.edition != scene->store.edition) picture_clear(&scene->frame, scene->store.edition);
    for (uint32_t i = 0; i < cached->outfit.pieces.count; i++)
        cached->outfit.pieces.items[i].batch =
            picture_batch(&scene->frame, &cached->outfit.pieces.items[i].key);
    return &cached->outfit;
}

static versors quaternion(const float xyzw[4]) {
    return (versors){{xyzw[0], xyzw[1], xyzw[2], xyzw[3]}};
}

static vec3s narrowed(const double xyz[3]) {
    return (vec3s){{(float)xyz[0], (float)xyz[1], (float)xyz[2]}};
}

static vec3s from_eye(const double point[3], const double eye[3]) {
    return narrowed((double[]){point[0] - eye[0], point[1] - eye[1], point[2] - eye[2]});
}

static instance *add_instance(picture *frame, uint32_t batch_index, const piece *from, vec3s position,
                              versors rotation) {
    instance *added = ORR_APPEND(&frame->batches.items[batch_index].instances);
    *added = from->drawn;
    orr_put_vec3(added->position, position);
    memcpy(added->rotation, rotation.raw, sizeof added->rotation);
    return added;
}

// `rows_end` is past the rows of its parts that move.
static void place_body(picture *frame, const outfit *worn, const orr_posed *body, const orr_posed *rows_end,
                       const double eye[3]) {
    vec3s origin = from_eye(body->position, eye);
    versors turn = quaternion(body->rotation);
    const orr_posed *row = body + 1;
    for (uint32_t i = 0; i < worn->pieces.count; i++) {
        const piece *each = &worn->pieces.items[i];
        while (row < rows_end && row->part < each->part) row++;
        bool moves = row < rows_end && row->part == each->part;
        vec3s offset = moves ? narrowed(row->position) : orr_vec3(each->drawn.position);
        versors own_turn = quaternion(moves ? row->rotation : each->drawn.rotation);
        instance *added = each->part ? add_instance(frame, each->batch, each,
                                                    glms_vec3_add(origin, orr_rotate(turn, offset)),
                                                    glms_quat_mul(turn, own_turn))
                                     : add_instance(frame, each->batch, each, origin, turn);
        if (!each->tinted_by_id) continue;
        vec4s tint = palette_colour(body->id);
        for (int channel = 0; channel < 3; channel++) added->colour[channel] *= tint.raw[channel];
    }
}

// A point p goes to p - direction * (its height above the ground) / (normal . direction).
static void cast_shadows(picture *frame, vec3s normal, float eye_height) {
    vec3s direction = orr_vec3(frame->light_direction);
    float slope = glms_vec3_dot(normal, direction);
    frame->has_shadows = slope < SHALLOWEST_LIGHT;
    vec4s height = glms_vec4(normal, eye_height);
    for (int column = 0; column < 4 && frame->has_shadows; column++)
        for (int row = 0; row < 3; row++)
            frame->flatten.raw[column][row] -= direction.raw[row] * height.raw[column] / slope;
}

// The square is centred under the eye, to the nearest whole tile, so that its coordinates need no offset.
static void place_plane(scenery *scene, const piece *square, const orr_posed *body, const double eye[3],
                        bool *has_ground) {
    const float *equation = body->definition->shape.plane;
    float length = glms_vec3_norm(orr_vec3(equation));
    vec3s normal = orr_rotate(quaternion(body->rotation), glms_vec3_divs(orr_vec3(equation), length));
    vec3s hint = fabsf(normal.x) > 0.9F ? GLMS_ZUP : GLMS_XUP;
    vec3s u = glms_vec3_normalize(orr_along(hint, normal, -glms_vec3_dot(hint, normal))),
          v = glms_vec3_cross(u, normal);
    double height = along(normal, eye) - along(normal, body->position) + equation[3] / length;
    double tile = 1 / (double)square->drawn.uv_scale;
    vec3s centre = glms_vec3_scale(normal, (float)-height);
    centre =
        orr_along(orr_along(centre, u, -remainder(along(u, eye), tile)), v, -remainder(along(v, eye), tile));

    batch_key key = square->key;
    if (!*has_ground && key.layer == PLANE_LAYER && normal.y > LEVEL_ENOUGH) {
        *has_ground = true;
        key.layer = GROUND_LAYER;
        if (scene->look.light.shadows) cast_shadows(&scene->frame, normal, (float)height);
    }
    instance *added = add_instance(&scene->frame, picture_batch(&scene->frame, &key), square, centre,
                                   glms_mat3_quat((mat3s){.col = {u, normal, v}}));
    added->size[0] = added->size[2] = (float)(PLANE_REACH_IN_HEIGHTS * fabs(height) + tile);
    added->uv_scale *= added->size[0];
}

const picture *scenery_draw(scenery *scene, orr_client_view world, const camera *view, double aspect) {
    picture *frame = &scene->frame;
    picture_clear(frame, scene->store.edition);
    frame->to_clip = camera_to_clip(view, aspect);
    frame->lens = camera_lens(view, aspect);
    orr_put_vec3(frame->light_direction, glms_vec3_normalize(orr_vec3(scene->look.light.direction)));
    memcpy(frame->diffuse, scene->look.light.diffuse, sizeof frame->diffuse);
    frame->has_shadows = false;
    frame->flatten = glms_mat4_identity();
    frame->meshes = scene->store.meshes.items;
    frame->images = scene->store.images.items;

    double eye[3];
    camera_eye(view, eye);
    bool has_ground = false;
    uint32_t i = 0;
    for (uint32_t next = 1, drawn = 0; i < world.count && drawn < MOST_PIECES; i = next++) {
        while (next < world.count && world.items[next].part) next++;
        const orr_posed *body = &world.items[i];
        const outfit *worn = outfit_of(scene, body->definition, world.body_count);
        drawn += worn->pieces.count;
        if (worn->is_plane)
            place_plane(scene, worn->pieces.items, body, eye, &has_ground);
        else
            place_body(frame, worn, body, world.items + next, eye);
    }
    scene->rows_drawn = i;
    return frame;
}

// A round shape has no mesh here: it takes an upright cube.
static void add_corners(framing *points, const mesh *shape, const instance *placed, const double eye[3]) {
    bool round = !shape;
    for (unsigned corner = 0; corner < 8; corner++) {
        vec3s local;
        for (unsigned i = 0; i < 3; i++) {
            bool high = corner >> i & 1U;
            local.raw[i] = round ? (high ? 1 : -1) * (placed->size[i] + placed->half_length)
                                 : (high ? shape->most[i] : shape->least[i]) * placed->size[i];
        }
        framing_add(points, eye,
                    glms_vec3_add(orr_vec3(placed->position),
                                  round ? local : orr_rotate(quaternion(placed->rotation), local)));
    }
}

camera scenery_framing(scenery *scene, orr_client_view world, const camera *view, double aspect) {
    const picture *frame = scenery_draw(scene, world, view, aspect);
    framing points = framing_start(aspect);
    double eye[3];
    camera_eye(view, eye);
    for (uint32_t i = 0; i < frame->batches.count; i++) {
        const batch *each = &frame->batches.items[i];
        uint32_t shape = each->key.mesh;
        for (uint32_t j = 0; shape != PLANE_MESH && j < each->instances.count; j++)
            add_corners(&points,
                        shape >= SPHERE_MESH && shape < BUILT_IN_MESHES ? NULL : &frame->meshes[shape],
                        &each->instances.items[j], eye);
    }
    return framing_camera(&points);
}

// How far along the unit ray, which starts at `from` in the body's frame, its extent begins; or infinity.
static float distance_to(const outfit *worn, vec3s from, vec3s ray) {
    if (worn->radius > 0) {
        float nearest = -glms_vec3_dot(from, ray), missed = glms_vec3_norm(orr_along(from, ray, nearest));
        return nearest > 0 && missed < worn->radius
                   ? nearest - sqrtf(worn->radius * worn->radius - missed * missed)
                   : INFINITY;
    }
    float enters = 0, leaves = INFINITY;
    for (int i = 0; i < 3; i++) {
        float low = (worn->least[i] - from.raw[i]) / ray.raw[i],
              high = (worn->most[i] - from.raw[i]) / ray.raw[i];
        enters = fmaxf(enters, fminf(low, high));
        leaves = fminf(leaves, fmaxf(low, high));
    }
    return enters <= leaves ? enters : INFINITY;
}

orr_id scenery_pick(scenery *scene, orr_client_view world, const camera *view, vec3s ray) {
    double eye[3];
    camera_eye(view, eye);
    ray = glms_vec3_normalize(ray);
    orr_id picked = 0;
    float nearest = INFINITY;
    for (uint32_t i = 0; i < ORR_MIN(world.count, scene->rows_drawn); i++) {
        const orr_posed *body = &world.items[i];
        if (!body->definition || body->definition->motion == ORR_STATIC) continue;
        const outfit *worn = outfit_of(scene, body->definition, world.body_count);
        if (!worn->pieces.count) continue;
        versors turn = quaternion(body->rotation);
        float distance =
            distance_to(worn, orr_unrotate(turn, from_eye(eye, body->position)), orr_unrotate(turn, ray));
        if (distance < nearest) picked = body->id;
        nearest = fminf(nearest, distance);
    }
    return picked;
}
