// How many CPUs this process can keep busy.
#pragma once

#include <stdint.h>

// Those that it may run on, but no more than its cgroup's quota. It is at least 1.
uint32_t usable_cpus(void);

// The tightest quota from the process's cgroup up, in whole CPUs and at least 1; UINT32_MAX if there is none.
// It reads proc/self/cgroup and sys/fs/cgroup under `root`, which is "" for the real ones.
uint32_t cgroup_cpus(const char *root);
