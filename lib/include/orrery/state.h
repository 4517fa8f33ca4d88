// Saving and restoring a world. A restored world gives the same hashes and events as the one saved.
#pragma once

#include "orrery/world.h"

// Makes `to` the same as `from`, keeping its own host and reusing its memory. This is the quick way to
// save and to roll back: keep a ring of spare worlds, and copy either way. The last tick's events are not
// copied, nor saved.
ORR_API void orr_world_copy(orr_world *to, const orr_world *from);

typedef enum orr_save_options {
    ORR_SAVE_ALL = 0,
    ORR_SAVE_WITHOUT_MESHES =
        1, // only names meshes, rigs and animations: the world that restores it must have them already
} orr_save_options;

// Appends the world to `out`, as bytes that any CPU and every later release can read.
ORR_API void orr_world_save(const orr_world *world, orr_save_options options, orr_buffer *out);

// Checks the bytes like any other input, then replaces all in `world` but its host. A state from another
// simulation version keeps its bodies and loses its contacts, so it goes on closely but not bit for bit.
ORR_API bool orr_world_restore(orr_world *world, orr_bytes saved, orr_error *error);
