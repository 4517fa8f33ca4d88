// The keys of a rig, an animation and a bone's pose.
#include "schema/rig.h"

#include "base/error.h"
#include "schema/fields.h"
#include "schema/text.h"

static bool read_parts(const orr_field *field, const orr_value *value, void *member, orr_reading *reading) {
    orr_part_set *set = member;
    set->all = value->type == ORR_BOOL && value->boolean;
    return value->type == ORR_BOOL || orr_labels.read(field, value, &set->names, reading);
}

static bool check_parts(const orr_field *field, const void *member, orr_error *error) {
    const orr_part_set *set = member;
    return set->all || orr_labels.check(field, &set->names, error);
}

static void write_parts(const orr_field *field, const void *member, orr_writer *writer) {
    const orr_part_set *set = member;
    if (set->all)
        orr_write_bool(writer, true);
    else
        orr_labels.write(field, &set->names, writer);
}

static bool has_no_parts(const void *member) {
    const orr_part_set *set = member;
    return !set->all && !set->names.count;
}

const orr_field_type orr_parts = {read_parts, check_parts, write_parts, has_no_parts,
                                  "{'type':['boolean','string','array','null'],'items':{'type':'string'}}"};

static const char *rig_conflict(const void *object, orr_error *error) {
    const orr_rig_def *rig = object;
    for (const orr_part *bone = rig->bones; bone < rig->bones + rig->bone_count; bone++) {
        if (bone->shape.type != ORR_BOX || !bone->name) {
            orr_fail(error, ORR_INVALID, "bone %d is not a box with a name", (int)(bone - rig->bones) + 1);
            return "bones";
        }
        for (const orr_part *earlier = rig->bones; earlier < bone; earlier++) {
            if (strcmp(earlier->name, bone->name) != 0) continue;
            orr_fail(error, ORR_INVALID, "two bones are named %s", orr_quote(bone->name).text);
            return "bones";
        }
    }
    return NULL;
}

static const orr_field rig_fields[] = {{ORR_FIELD("bones", orr_list, orr_rig_def, bones),
                                        .required = ORR_ALWAYS, ORR_RANGE(1, ORR_MAX_PARTS),
                                        .table = &orr_part_table}};

const orr_table orr_rig_table = {"a rig", ORR_ROWS(orr_rig_def, rig_fields), .conflict = rig_conflict};

#define SECONDS ORR_RANGE(0, ORR_LONGEST_ANIMATION)

static const orr_field swing_fields[] = {
    {ORR_FIELD("hit", orr_parts, orr_swing, hit), .required = ORR_ALWAYS},
    {ORR_FIELD("from", orr_floats, orr_swing, from), SECONDS},
    {ORR_FIELD("until", orr_floats, orr_swing, until), SECONDS, .required = ORR_ALWAYS},
};

static const orr_table swing_table = {"a swing", ORR_ROWS(orr_swing, swing_fields)};

#define ANIMATION(member, type) ORR_FIELD(#member, type, orr_animation_def, member)

static const orr_field animation_fields[] = {
    {ANIMATION(frames, orr_labels), .required = ORR_ALWAYS, .max = ORR_MAX_FRAMES},
    {ANIMATION(seconds, orr_floats), ORR_RANGE(0.001, ORR_LONGEST_ANIMATION), .required = ORR_ALWAYS},
    {ANIMATION(loop, orr_bools)},
    {ANIMATION(then, orr_label)},
    {ANIMATION(blend, orr_floats), SECONDS},
    {ORR_FIELD("swings", orr_list, orr_animation_def, swings), ORR_RANGE(0, ORR_MAX_SWINGS),
     .table = &swing_table},
};

static const char *animation_conflict(const void *object, orr_error *error) {
    const orr_animation_def *animation = object;
    if (animation->loop && animation->then) {
        orr_fail(error, ORR_INVALID,
                 "an animation that loops never ends; expected \"loop\" or \"then\", not both");
        return "then";
    }
    float free_from = 0;
    for (uint32_t i = 0; i < animation->swing_count; i++) {
        const orr_swing *swing = &animation->swings[i];
        if (swing->from < free_from || swing->until <= swing->from || swing->until > animation->seconds) {
            orr_fail(error, ORR_INVALID,
                     "swing %u is from %g until %g; expected a span of time between %g and %g s", i + 1,
                     swing->from, swing->until, free_from, animation->seconds);
            return "swings";
        }
        free_from = swing->until;
    }
    return NULL;
}

const orr_table orr_animation_table = {"an animation", ORR_ROWS(orr_animation_def, animation_fields),
                                       .conflict = animation_conflict};

static const orr_field pose_fields[] = {
    {ORR_FIELD("name", orr_label, orr_bone_pose, name), .required = ORR_ALWAYS},
    {ORR_FIELD("position", orr_floats, orr_bone_pose, position), ORR_WITHIN(ORR_MAX_DISTANCE),
     .given_at = offsetof(orr_bone_pose, has_position)},
    {ORR_FIELD("rotation", orr_floats, orr_bone_pose, rotation), ORR_ROTATION,
     .given_at = offsetof(orr_bone_pose, has_rotation)},
};

const orr_table orr_bone_pose_table = {"a bone's pose", ORR_ROWS(orr_bone_pose, pose_fields)};
