// What the tests of rigs share.
#include "tests/rigs/support.h"

const char *box_lines(const char *name, v3 half_extents, v3 centre, double yaw) {
    return text_of("\"%s\"\n\"%g,%g,%g\"\n\"%g,%g,%g\"\n\"%g,0,%g\"\n\"0,1,0\"\n\"%g,0,%g\"\n", name,
                   half_extents.x, half_extents.y, half_extents.z, centre.x, centre.y, centre.z, cos(yaw),
                   -sin(yaw), sin(yaw), cos(yaw));
}

void write_boxer(const char *file, v3 fist, double yaw) {
    scratch_file(file, text_of("%s%s", box_lines("trunk", (v3){0.2, 0.2, 0.2}, (v3){0}, 0),
                               box_lines("fist", (v3){0.05, 0.05, 0.05}, fist, yaw)));
}

orr_part_pose bone_of(const orr_world *world, orr_id id, uint32_t bone) {
    orr_part_pose poses[ORR_MAX_PARTS];
    cr_assert_gt(orr_world_bones(world, id, poses, ORR_MAX_PARTS), bone);
    return poses[bone];
}

void expect_hits(orr_world *world, const char *command, int ticks, const char *wanted) {
    const char *list = "";
    for (int tick = 0; tick < ticks; tick++) {
        if (tick == 0 && command)
            step_with(world, command);
        else
            run(world, 1);
        size_t count;
        const orr_event *events = orr_world_events(world, &count);
        for (const orr_event *hit = events; count > 0; hit++, count--)
            if (hit->type == ORR_HIT)
                list = text_of("%s%s%d:%d.%s>%d.%s", list, *list ? " " : "", tick + 1, (int)hit->a,
                               hit->part_a ? hit->part_a : "", (int)hit->b, hit->part_b ? hit->part_b : "");
    }
    cr_expect_str_eq(list, wanted, "the hits are \"%s\", not \"%s\"", list, wanted);
}
