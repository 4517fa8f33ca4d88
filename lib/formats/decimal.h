// Numbers as decimal text, whatever locale the program has set.
#pragma once

#include "orrery/common.h"

// Reads the longest number that starts `text`, correctly rounded. Returns where it ends: `text` if none does.
const char *orr_read_decimal(const char *text, double *number);

enum { ORR_DECIMAL_BYTES = 32 };

// The shortest text that reads back as exactly this finite number. Returns its length.
size_t orr_write_decimal(char text[ORR_DECIMAL_BYTES], double number);
