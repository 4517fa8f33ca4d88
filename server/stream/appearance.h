// What viewers are told of a body's definition.
#pragma once

#include "base/arena.h"
#include "orrery/body.h"

// All that it takes to draw the body and to predict it. The rest has its defaults.
orr_body_def appearance_of(const orr_body_def *def, orr_arena *arena);
// From its origin to its farthest point; infinite for a plane or mesh.
float shape_reach(const orr_shape *shape);
