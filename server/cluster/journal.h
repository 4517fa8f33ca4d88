// Writing matches to their streams. A journal is one match's vault: it holds what has been recorded until
// NATS has committed it, with one slice in flight, which it sends until it is answered.
#pragma once

#include "server/cluster/stream.h"
#include "server/record/vault.h"

typedef struct shipper shipper;
typedef struct journal journal;

// `settled` is called, on any thread, when some vault has more that is safe, or is lost.
shipper *shipper_open(const bus *through, node_id writer, size_t buffer_bytes, void (*settled)(void *user),
                      void *user, orr_error *error);
// Once every journal is released, and its tapes are closed. Close the bus between the two. NULL is allowed.
void shipper_close(shipper *self);
void shipper_free(shipper *self);
// Until then, matches may run ahead of their streams.
void shipper_extend_lease(shipper *self, uint64_t until_ns);
bool shipper_has_lease(const shipper *self);

// `last` is this node's claim, or all zero for a new stream. Only this one may block.
journal *journal_open(shipper *owner, const char *stream, const slice *last);
// What it holds is still sent, unless its vault is lost. NULL is allowed.
void journal_release(journal *self);

vault *journal_vault(journal *self);
// To go on with the episode that was claimed.
orr_tape *journal_last_tape(journal *self);
// Whether some of it has waited for longer than a healthy stream takes.
bool journal_is_behind(const journal *self);
