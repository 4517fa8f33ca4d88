// Is included before all else in a build that stands for another release: see tests/recordings/other.mk.
#pragma once

#include "orrery/common.h"

#undef ORR_RELEASE
#undef ORR_SIMULATION_VERSION
#define ORR_RELEASE "99.0.0"
#define ORR_SIMULATION_VERSION 9900
