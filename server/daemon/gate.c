// Who may come in, and as what.
#include "server/daemon/gate.h"

#include "base/error.h"
#include "base/hash.h"
#include "formats/json.h"
#include "schema/text.h"
#include "server/daemon/token.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

const flag gate_flags[] = {
    {{ORR_FIELD("--token-key", orr_label, gate_options, token_key)},
     "FILE",
     "admit only clients with a token that is signed with the key in this file"},
    {{ORR_FIELD("--revoked", orr_label, gate_options, revoked)},
     "FILE",
     "keep the revoked tokens here, so that they outlast the process"},
    {{ORR_FIELD("--remote", orr_word, gate_options, remote),
      .words = ORR_WORDS([NO_REMOTE] = "", [REMOTE_VIEWER] = "viewer", [REMOTE_PLAYER] = "player",
                         [REMOTE_ADMIN] = "admin")},
     "ROLE",
     "let anyone be a viewer, a player or an admin, with no token"},
    {{ORR_FIELD("--max-requests", orr_doubles, gate_options, max_requests), ORR_RANGE(1, 1e9)},
     "N",
     "requests a second from each client but an admin",
     "240"},
    {{ORR_FIELD("--max-inflow", orr_doubles, gate_options, max_kib), ORR_RANGE(1, 1e9)},
     "KIB",
     "KiB a second from each client but an admin",
     "256"},
    {0}};

static const orr_field revocation_fields[] = {
    {ORR_FIELD("id", orr_label, revocation, id), .required = ORR_ALWAYS},
    {ORR_FIELD("until", orr_doubles, revocation, until_s), ORR_RANGE(1, ORR_MAX_ID), .zero_is_none = true},
};

const orr_table revocation_table = {"a revoked token", ORR_ROWS(revocation, revocation_fields)};

label label_of(const char *text) {
    label made;
    snprintf(made.text, sizeof made.text, "%s", text ? text : "");
    return made;
}

static uint32_t hash_id(const char *id) {
    return (uint32_t)orr_hash_bytes(id, strlen(id), 0);
}

static revocation *find_revocation(const gate *self, const char *id) {
    for (uint32_t probes = 0, hash = hash_id(id), slot;
         (slot = orr_index_next(&self->revoked_by_id, hash, &probes));)
        if (strcmp(self->revoked.items[slot - 1].id, id) == 0) return &self->revoked.items[slot - 1];
    return NULL;
}

void gate_remember(gate *self, revocation added) {
    revocation *known = find_revocation(self, added.id);
    if (known) {
        known->until_s = added.until_s;
        return;
    }
    *ORR_APPEND(&self->revoked) = (revocation){orr_arena_string(&self->arena, added.id), added.until_s};
    orr_index_add(&self->revoked_by_id, hash_id(added.id), self->revoked.count);
}

static bool read_revocation_lines(gate *self, const orr_source *file, orr_reading *reading) {
    const char *text = orr_source_text(file);
    for (size_t at = 0, end = 0; (at += strspn(text + at, " \t\r\n")) < file->bytes.size; at = end) {
        end = at + strcspn(text + at, "\n");
        revocation line;
        const orr_value *map = orr_json_read(file, at, end, NULL, reading);
        if (!map || !orr_read_struct(&revocation_table, map, &line, reading))
            return orr_blame(file, reading->offset, reading->error);
        gate_remember(self, line);
    }
    return true;
}

static bool read_revocations(gate *self, orr_error *error) {
    orr_source file = {.name = self->options.revoked};
    if (!file.name || (access(file.name, F_OK) != 0 && errno == ENOENT)) return true;
    orr_arena arena = {0};
    bool good = orr_read_file(file.name, &file.bytes, error) && orr_json_prepare(&file, error) &&
                read_revocation_lines(self, &file, &(orr_reading){.arena = &arena, .error = error});
    orr_arena_free(&arena);
    orr_buffer_free(&file.bytes);
    return good;
}

bool gate_reload(gate *self, orr_error *error) {
    return (!self->options.token_key || token_read_key(self->options.token_key, &self->key, error)) &&
           read_revocations(self, error);
}

bool gate_open(gate *self, const gate_options *given, orr_error *error) {
    *self = (gate){.options = *given};
    return gate_reload(self, error);
}

void gate_close(gate *self) {
    orr_buffer_free(&self->key);
    ORR_RELEASE_ARRAY(&self->revoked);
    orr_index_free(&self->revoked_by_id);
    orr_arena_free(&self->arena);
}

const char *gate_loopback_only(const gate *self) {
    if (self->options.token_key || self->options.remote != NO_REMOTE) return NULL;
    return "there is no token key; expected --token-key FILE, or --remote ROLE to say what anyone may be";
}

bool gate_revoke(gate *self, revocation added, orr_error *error) {
    gate_remember(self, added);
    if (!self->options.revoked) return true;
    orr_buffer line = {0};
    orr_write_struct(&revocation_table, &added, &(orr_writer){.encoding = &orr_json, .out = &line});
    FILE *file = fopen(self->options.revoked, "ae");
    // The line break before it ends a last line that an editor left open.
    bool written = file && fprintf(file, "\n%.*s\n", (int)line.size, (const char *)line.data) > 0;
    if (file && fclose(file) != 0) written = false;
    orr_buffer_free(&line);
    return written || orr_fail(error, ORR_SYSTEM_ERROR, "it is revoked only until the daemon stops: %s: %s",
                               self->options.revoked, strerror(errno));
}

bool gate_is_revoked(const gate *self, const char *token_id) {
    const revocation *found = find_revocation(self, token_id);
    return found && (found->until_s == 0 || token_now_s() < found->until_s);
}

bool grant_covers(const grant *granted, const char *match) {
    return !label_text(&granted->match) || strcmp(granted->match.text, match) == 0;
}

static bool check_agrees(const char *key, const char *asked, const char *claimed, orr_error *error) {
    return !asked || (claimed && strcmp(asked, claimed) == 0) ||
           orr_fail(error, ORR_FORBIDDEN, "the token is not for the %s %s", key, orr_quote(asked).text);
}

static bool claim_by_token(const gate *self, const orr_message *hello, token_claims *claims,
                           orr_reading *reading) {
    orr_error *error = reading->error;
    if (!self->options.token_key)
        return orr_fail(error, ORR_UNAUTHORIZED, "this daemon has no key to check a token with; send none");
    if (!token_verify(hello->token, orr_buffer_bytes(&self->key), token_now_s(), claims, reading))
        return false;
    if (gate_is_revoked(self, claims->id)) return orr_fail(error, ORR_UNAUTHORIZED, "the token is revoked");
    if (hello->role > claims->role)
        return orr_fail(error, ORR_FORBIDDEN, "the token is for a %s, not for \"%s\"",
                        orr_role_names[claims->role], orr_role_names[hello->role]);
    if (claims->role == ORR_ADMIN && !claims->player) claims->player = hello->player;
    if (claims->role == ORR_ADMIN && !claims->team) claims->team = hello->team;
    return (!claims->match || check_agrees("match", hello->match, claims->match, error)) &&
           check_agrees("player", hello->player, claims->player, error) &&
           check_agrees("team", hello->team, claims->team, error);
}

static bool claim_by_trust(const gate *self, const orr_message *hello, bool local, token_claims *claims,
                           orr_error *error) {
    remote_access trust = local && !self->options.token_key ? REMOTE_ADMIN : self->options.remote;
    if (trust == NO_REMOTE && self->options.token_key)
        return orr_fail(error, ORR_UNAUTHORIZED, "this daemon needs a \"token\"; `orrery token` makes one");
    if (trust == NO_REMOTE)
        return orr_fail(error, ORR_UNAUTHORIZED,
                        "this daemon trusts only its own machine, and no proxy or page from another site; "
                        "start it with --token-key or --remote");
    *claims = (token_claims){.role = (orr_role)(trust - REMOTE_VIEWER)};
    if (hello->role > claims->role)
        return orr_fail(error, ORR_FORBIDDEN, "with no token, this client may only be a \"%s\"",
                        orr_role_names[claims->role]);
    if (claims->role == ORR_VIEWER) return true;
    claims->player = hello->player;
    claims->team = hello->team;
    return true;
}

bool gate_admit(const gate *self, const orr_message *hello, bool local, grant *granted,
                orr_reading *reading) {
    token_claims claims = {0};
    bool by_token = hello->token && hello->token[0];
    if (by_token ? !claim_by_token(self, hello, &claims, reading)
                 : !claim_by_trust(self, hello, local, &claims, reading->error))
        return false;
    orr_role role = by_token && !hello->has_role ? claims.role : hello->role;
    if (hello->full_view && claims.role != ORR_ADMIN && !claims.full_view)
        return orr_fail(reading->error, ORR_FORBIDDEN, "the full view needs a token that grants it");
    *granted = (grant){.role = role,
                       .full_view = role == ORR_ADMIN || hello->full_view || claims.full_view,
                       .player = label_of(claims.player),
                       .team = label_of(claims.team),
                       .match = label_of(claims.match),
                       .token_id = label_of(claims.id)};
    return true;
}
