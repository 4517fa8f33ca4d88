// The solver's part of a saved state: the contacts, as bytes that only this simulation version reads.
#pragma once

#include "physics/layout.h"

// In the fixed order, so that equal worlds give equal bytes.
void orr_save_contacts(const orr_physics *physics, orr_buffer *out);

// Into a world whose bodies are all still awake. `resting` lists those that then go back to sleep.
// `slot_of` is called with the physics' `user`, and gives the slot of an id, or 0.
bool orr_restore_contacts(orr_physics *physics, orr_bytes saved, const orr_indices *resting,
                          uint32_t (*slot_of)(const void *user, orr_id id), orr_error *error);
