// Filling in an orr_error.
#pragma once

#include "orrery/common.h"

// Always returns false, so that a refusal is one line: `return orr_fail(...)`. `error` may be NULL.
bool orr_fail(orr_error *error, orr_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
