// Who may come in, and as what: the token key, the revoked tokens and the trust in local clients.
#pragma once

#include "base/index.h"
#include "proto/messages.h"
#include "server/command_line.h"

typedef enum remote_access { NO_REMOTE, REMOTE_VIEWER, REMOTE_PLAYER, REMOTE_ADMIN } remote_access;

typedef struct gate_options {
    const char *token_key, *revoked;
    remote_access remote;
    double max_requests, max_kib; // a second, from each client but an admin
} gate_options;

// Fills a gate_options.
extern const flag gate_flags[];

// A name that is held by value. It is empty where there is none.
typedef struct label {
    char text[ORR_MAX_NAME_BYTES + 1];
} label;

// NULL gives the empty one.
label label_of(const char *text);

// NULL for the empty one.
static inline const char *label_text(const label *name) {
    return name->text[0] ? name->text : NULL;
}

// What a client has been allowed.
typedef struct grant {
    orr_role role;
    bool full_view;
    label player, team;
    label match; // the only one that it may know of
    label token_id;
} grant;

typedef struct revocation {
    const char *id;
    double until_s; // since 1970; 0 is for ever
} revocation;

extern const orr_table revocation_table;

typedef struct gate {
    gate_options options;
    orr_buffer key;
    ORR_ARRAY(revocation) revoked;
    orr_index revoked_by_id;
    orr_arena arena; // of the revoked ids
} gate;

// Close it whether or not this succeeds.
bool gate_open(gate *self, const gate_options *given, orr_error *error);
void gate_close(gate *self);
// Reads the key and the revoked tokens again. After a failure the old key stays in use.
bool gate_reload(gate *self, orr_error *error);

// For listener_setup's `loopback_only`.
const char *gate_loopback_only(const gate *self);

bool gate_admit(const gate *self, const orr_message *hello, bool local, grant *granted, orr_reading *reading);

// It holds from now on even if it could not be written to the file, which is the one way to fail.
bool gate_revoke(gate *self, revocation added, orr_error *error);
// The same, without the file. Of two for one id, the later holds.
void gate_remember(gate *self, revocation added);
bool gate_is_revoked(const gate *self, const char *token_id);

bool grant_covers(const grant *granted, const char *match);
