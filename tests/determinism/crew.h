// Real threads for the driver, on pthreads alone: the program's pool needs libuv, which a cross build lacks.
#pragma once

#include "orrery/host.h"

// Once in a process. The threads last until it ends.
orr_host crew_host(orr_simd simd, uint32_t workers);
