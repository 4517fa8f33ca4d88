// The tick of a build that stands for another release. Its air is thick, so all that moves goes another way.
#include "base/memory.h"
#include "orrery/world.h"

// The linker's --wrap gives these their names.
void __real_orr_world_step(orr_world *world, const orr_command *commands, size_t count,
                           orr_outcome *outcomes);
void __wrap_orr_world_step(orr_world *world, const orr_command *commands, size_t count,
                           orr_outcome *outcomes);

void __wrap_orr_world_step(orr_world *world, const orr_command *commands, size_t count,
                           orr_outcome *outcomes) {
    ORR_ARRAY(orr_command) all = {0};
    orr_body_state body;
    for (size_t at = 0; orr_world_next(world, &at, &body);) {
        if (body.asleep) continue;
        orr_command *drag = ORR_APPEND(&all);
        *drag = (orr_command){ORR_DO_SET, {body.id}, orr_default_body(), ORR_SET_VELOCITY};
        for (int axis = 0; axis < 3; axis++) drag->def.velocity[axis] = 0.95F * body.velocity[axis];
    }
    size_t drags = all.count;
    for (size_t i = 0; i < count; i++) *ORR_APPEND(&all) = commands[i];
    orr_outcome *results = orr_alloc(all.count * sizeof *results);
    __real_orr_world_step(world, all.items, all.count, results);
    if (outcomes) orr_copy(outcomes, results + drags, count * sizeof *outcomes);
    orr_free(results);
    ORR_RELEASE_ARRAY(&all);
}
