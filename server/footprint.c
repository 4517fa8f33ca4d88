// Reading the process's memory from Linux.
#include "server/footprint.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double status_mib(const char *key) {
    FILE *status = fopen("/proc/self/status", "re");
    double kib = 0;
    for (char line[256]; status && fgets(line, sizeof line, status);)
        if (strncmp(line, key, strlen(key)) == 0) kib = strtod(line + strlen(key), NULL);
    if (status) fclose(status);
    return kib / 1024;
}

double resident_mib(void) {
    return status_mib("VmRSS:");
}

double peak_resident_mib(void) {
    return status_mib("VmHWM:");
}
