// Checking the images that materials name.
#pragma once

#include "orrery/common.h"

enum { ORR_MAX_IMAGE_SIDE = 8192 };

// Whether these are a PNG or JPEG file of a size that viewers can take. `thorough` decodes the pixels too.
bool orr_check_image(orr_bytes file, bool thorough, orr_error *error);
