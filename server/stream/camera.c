// Copying a world's poses and events into frames.
#include "server/stream/camera.h"

#include "match/inspect.h"
#include "orrery/poses.h"
#include "server/stream/labels.h"
#include "server/stream/sight.h"

enum { BATCH = 64 };

struct camera {
    labeller labels;
    frame_events events;
    orr_arena scratch;
    size_t warm_cursor; // in the world's poses
    bool warm;
};

camera *camera_create(void) {
    return orr_alloc(sizeof(camera));
}

void camera_destroy(camera *self) {
    if (!self) return;
    labeller_free(&self->labels);
    frame_events_free(&self->events);
    orr_arena_free(&self->scratch);
    orr_free(self);
}

void camera_note_events(camera *self, const orr_world *world, uint32_t types) {
    size_t count = 0;
    const orr_event *events = orr_world_events(world, &count);
    if (!count || !types) return;
    event_sight sight = event_sight_of(world);
    for (size_t i = 0; i < count; i++) {
        if (!(types >> events[i].type & 1U)) continue;
        orr_names audiences[2];
        event_audiences(&sight, &events[i], audiences);
        frame_events_add(&self->events, &events[i], audiences);
    }
    event_sight_free(&sight);
}

static void hand_over_events(camera *self, frame *to) {
    to->events = self->events;
    self->events = (frame_events){0};
}

frame *camera_shed_events(camera *self, size_t bytes) {
    if (self->events.bytes <= bytes) return NULL;
    frame *shed = frame_create();
    shed->only_events = true;
    hand_over_events(self, shed);
    return shed;
}

static bool same_text(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

// All that the pose alone does not say: of a body that is new or has changed, or is a car, or has states.
static void look_closer(camera *self, const orr_world *world, const orr_pose *pose, known_body *known,
                        frame_row *row) {
    orr_body_state body;
    orr_world_body(world, pose->id, &body);
    row->heading = body.agent.heading;
    memcpy(row->controls, body.agent.controls, sizeof row->controls);
    const frame_label *old = known->label;
    const frame_def *def = old && known->def_version == pose->definition_revision ? old->def : NULL;
    if (def && known->details_version == pose->props_revision && same_text(old->state, body.agent.state) &&
        same_text(old->animation, body.animation))
        return;
    if (!def) {
        orr_body_def described;
        orr_arena_reset(&self->scratch);
        orr_world_describe(world, pose->id, &self->scratch, &described);
        def = labeller_def(&self->labels, &described);
    }
    frame_label label = {.def = def,
                         .name = body.name,
                         .state = body.agent.state,
                         .animation = body.animation,
                         .props = body.props};
    *known = (known_body){pose->id, pose->definition_revision, pose->props_revision,
                          labeller_label(&self->labels, &label)};
}

static void add_bones(frame *to, const orr_world *world, const orr_pose *pose, const frame_label *label) {
    orr_part_pose bones[ORR_MAX_PARTS];
    size_t count = orr_world_bones(world, pose->id, bones, ORR_MAX_PARTS);
    for (size_t i = 0; i < ORR_MIN(count, (size_t)ORR_MAX_PARTS); i++) {
        frame_row *row = ORR_APPEND(&to->rows);
        *row = (frame_row){.sample = {.id = pose->id, .part = (uint16_t)(i + 1)}, .label = label};
        for (int axis = 0; axis < 3; axis++) row->sample.position[axis] = bones[i].position[axis];
        memcpy(row->sample.rotation, bones[i].rotation, sizeof bones[i].rotation);
    }
}

static void add_body(camera *self, frame *to, const orr_world *world, const orr_pose *pose) {
    frame_row *row = ORR_APPEND(&to->rows);
    orr_sample *sample = &row->sample;
    sample->id = pose->id;
    memcpy(sample->position, pose->position, sizeof pose->position);
    memcpy(sample->rotation, pose->rotation, sizeof pose->rotation);
    memcpy(sample->velocity, pose->velocity, sizeof pose->velocity);
    memcpy(sample->angular_velocity, pose->angular_velocity, sizeof pose->angular_velocity);
    sample->teleported_at = pose->teleported_at;
    sample->part = 0;
    sample->asleep = pose->flags & ORR_POSE_ASLEEP;
    sample->grounded = pose->flags & ORR_POSE_GROUNDED;
    row->heading = row->controls[0] = row->controls[1] = row->controls[2] = 0;
    known_body *known = labeller_next(&self->labels, pose->id);
    if (!known->label || known->def_version != pose->definition_revision ||
        known->details_version != pose->props_revision || pose->flags & ORR_POSE_BUSY)
        look_closer(self, world, pose, known, row);
    row->label = known->label;
    if (pose->flags & ORR_POSE_RIG) add_bones(to, world, pose, known->label);
}

bool camera_warm_up(camera *self, const orr_world *world, size_t bodies) {
    orr_pose poses[BATCH];
    for (size_t done = 0; done < bodies && !self->warm; done += BATCH) {
        size_t count = orr_world_poses(world, &self->warm_cursor, poses, BATCH);
        self->warm = count < BATCH;
        for (size_t i = 0; i < count; i++) {
            known_body *known = labeller_ahead(&self->labels, poses[i].id);
            if (known) look_closer(self, world, &poses[i], known, &(frame_row){0});
        }
    }
    return self->warm;
}

frame *camera_capture(camera *self, const orr_world *world) {
    self->warm = true;
    frame *made = labeller_begin(&self->labels, orr_world_counts(world).bodies);
    orr_pose poses[BATCH];
    for (size_t cursor = 0, count; (count = orr_world_poses(world, &cursor, poses, BATCH));)
        for (size_t i = 0; i < count; i++) add_body(self, made, world, &poses[i]);
    labeller_end(&self->labels);
    hand_over_events(self, made);

    orr_settings settings = orr_world_settings(world);
    size_t bytes = 0;
    made->tick = orr_world_tick(world);
    made->hash = orr_world_hash(world);
    made->tick_rate = settings.tick_rate;
    memcpy(made->gravity, settings.gravity, sizeof made->gravity);
    made->props = keep_data(&made->arena, orr_world_props(world), &bytes);
    made->ended = orr_world_ended(world, &made->result);
    made->result = keep_data(&made->arena, made->result, &bytes);
    made->hides = orr_world_hidden_count(world) > 0;
    return made;
}
