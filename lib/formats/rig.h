// Hitbox rigs, as they are exported from 3ds Max. docs/rigs.md describes the file.
#pragma once

#include "base/arena.h"
#include "formats/source.h"
#include "orrery/rig.h"

// Decodes the source in place. The bones and their names go in the arena.
bool orr_rig_read(orr_source *source, orr_arena *arena, orr_rig_def *rig, orr_error *error);
