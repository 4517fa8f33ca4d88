// Reads tests/pins.txt, whose lines are a name, a count of ticks and a hash.
#include "tests/support/pins.h"

#include "tests/support/program.h"

#include <stdlib.h>

pin read_pin(const char *name) {
    const char *start = text_of("\n%s ", name);
    char *line = strstr((const char *)file_bytes("tests/pins.txt").data, start);
    cr_assert(line, "tests/pins.txt has no line for %s", name);
    int ticks = (int)strtol(line + strlen(start), &line, 10);
    return (pin){ticks, strtoull(line, NULL, 16)};
}
