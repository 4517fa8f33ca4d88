// A server's files, for the tests of the Direct3D viewer.
#pragma once

#include "tests/client/mock.h"

// One triangle in the XY plane, from (0, 0) to (4, 0) and (0, 2), as a mesh asset. `groups` is JSON.
orr_bytes triangle_asset(const char *groups, uint32_t last_index);
// Of 3 by 2 texels, whose red is 40 times the texel's place in reading order.
orr_bytes small_png(void);
