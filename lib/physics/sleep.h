// The lists of what is awake.
#pragma once

#include "physics/layout.h"

// The speed below which a body counts as still.
#define ORR_STILL_SPEED 0.05F

void orr_unlist_body(orr_physics *physics, uint32_t slot);
void orr_list_contact(orr_physics *physics, uint32_t contact);
void orr_unlist_contact(orr_physics *physics, uint32_t contact);
