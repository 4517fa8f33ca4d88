// `orrery bench --fit`.
#pragma once

#include "server/simulation.h"

// Steps the scene for up to `lead_in_ticks` first.
exit_status print_fit(const char *scene, const simulation_options *given, uint64_t lead_in_ticks, bool json);
