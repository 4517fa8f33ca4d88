// Keeping a folder up to date with every recording of a cluster, for `replay --nats`.
#pragma once

#include "server/cluster/options.h"

typedef struct mirror mirror;

// Waits until the folder has all that the cluster has now, and then follows it on a thread of its own.
mirror *mirror_open(const nats_options *given, const char *folder, orr_error *error);
// NULL is allowed.
void mirror_close(mirror *self);
