// How many CPUs this process can keep busy. A quota is rounded down: threads that outrun it are all stopped
// for the rest of the kernel's period, which is several ticks long.
#define _GNU_SOURCE
#include "server/cpus.h"

#include "base/memory.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// The file's first or second word as a number. That is 0 if there is none, or it is "max".
static double number_in(const char *folder, const char *name, bool second) {
    char path[2 * PATH_MAX], text[64] = "";
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file) return 0;
    if (!fgets(text, sizeof text, file)) *text = '\0';
    fclose(file);
    return strtod(text + (second ? strcspn(text, " ") : 0), NULL);
}

static uint32_t quota_of(const char *folder, bool version_2) {
    double quota_us = number_in(folder, version_2 ? "cpu.max" : "cpu.cfs_quota_us", false),
           period_us = number_in(folder, version_2 ? "cpu.max" : "cpu.cfs_period_us", version_2);
    if (!(quota_us > 0 && period_us > 0 && quota_us / period_us < UINT32_MAX)) return UINT32_MAX;
    return ORR_MAX((uint32_t)(quota_us / period_us), 1U);
}

// A container may see its own cgroup mounted as the top one, so folders that are missing are passed over.
static uint32_t tightest_quota(const char *root, const char *group, bool version_2) {
    char folder[PATH_MAX];
    int top = snprintf(folder, sizeof folder, "%s/sys/fs/cgroup%s", root, version_2 ? "" : "/cpu");
    if (top >= (int)sizeof folder) return UINT32_MAX;
    snprintf(folder + top, sizeof folder - (size_t)top, "%s", group);
    uint32_t least = quota_of(folder, version_2);
    for (char *last; (last = strrchr(folder + top, '/'));) {
        *last = '\0';
        uint32_t quota = quota_of(folder, version_2);
        least = ORR_MIN(least, quota);
    }
    return least;
}

uint32_t cgroup_cpus(const char *root) {
    char path[PATH_MAX], line[PATH_MAX];
    snprintf(path, sizeof path, "%s/proc/self/cgroup", root);
    FILE *file = fopen(path, "re");
    uint32_t least = UINT32_MAX;
    // A line is ID:CONTROLLER,...:GROUP, and version 2 names no controller.
    while (file && fgets(line, sizeof line, file)) {
        char *rest = line, controllers[256];
        strsep(&rest, ":");
        const char *listed = strsep(&rest, ":"), *group = strsep(&rest, "\n");
        if (!group) continue;
        snprintf(controllers, sizeof controllers, ",%s,", listed);
        uint32_t quota =
            !*listed || strstr(controllers, ",cpu,") ? tightest_quota(root, group, !*listed) : least;
        least = ORR_MIN(least, quota);
    }
    if (file) fclose(file);
    return least;
}

uint32_t usable_cpus(void) {
    cpu_set_t set;
    long allowed =
        sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : sysconf(_SC_NPROCESSORS_ONLN);
    uint32_t quota = cgroup_cpus("");
    return ORR_MIN((uint32_t)ORR_MAX(allowed, 1), quota);
}
