// Who may see the events of a live world.
#pragma once

#include "orrery/player.h"
#include "schema/writer.h"

// Writes those of the last tick that the audience may see, and returns how many. NULL sees them all.
size_t write_visible_events(const orr_world *world, const orr_audience *audience, orr_writer *writer);
