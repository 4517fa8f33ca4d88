// Embedding liborrery: drop a crate, hear it land, aim a ray at it, then roll the world back.
#include <orrery.h>
#include <stdio.h>

int main(void) {
    orr_world *world = orr_world_create(), *checkpoint = orr_world_create();
    orr_body_def floor = orr_default_body(), crate = orr_default_body();
    floor.shape = (orr_shape){ORR_PLANE, .plane = {0, 1, 0, 0}};
    floor.motion = ORR_STATIC;
    crate.shape = (orr_shape){ORR_BOX, .half_extents = {0.5F, 0.5F, 0.5F}};
    crate.position[1] = 3;
    orr_error error;
    if (!orr_world_add(world, &floor, &error) || !orr_world_add(world, &crate, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    orr_world_copy(checkpoint, world);

    for (int round = 0; round < 2; round++) {
        while (orr_world_tick(world) < 120) {
            orr_world_step(world, NULL, 0, NULL);
            size_t count;
            for (const orr_event *event = orr_world_events(world, &count); count--; event++)
                if (event->type == ORR_CONTACT_BEGIN)
                    printf("tick %d: landed with %.0f N s\n", (int)event->tick, event->impulse);
        }
        orr_hit hit;
        orr_world_cast(world, &(orr_probe){.origin = {0, 10, 0}, .travel = {0, -20, 0}}, 1, &hit, NULL);
        printf("a ray meets body %d at y = %.2f\n", (int)hit.body, hit.point[1]);
        printf("hash %016llx\n", (unsigned long long)orr_world_hash(world));
        orr_world_copy(world, checkpoint); // the second round is the same, bit for bit
    }
    orr_world_destroy(checkpoint);
    orr_world_destroy(world);
    return 0;
}
