// Who asked, as far as a request's headers tell.
#pragma once

#include "orrery/common.h"

// Whether a proxy adds a header of this name.
bool is_forwarding_header(const char *name);

// Whether HOST[:PORT] can only be this machine. A name that merely resolves to it may be anybody's.
bool host_is_loopback(const char *host);

// Whether an `Origin` is of a page that this machine served.
bool origin_is_loopback(const char *origin);
// Whether it is of a page from `host`, or is in the list, which may be NULL.
bool origin_is_allowed(const char *origin, const char *host, const char *list);
// A list has origins, or "*", with commas between.
bool check_origin_list(const char *list, orr_error *error);
