// `orrery token`: signs a token, as a game's own backend would.
#include "server/daemon/token.h"
#include "base/error.h"
#include "server/output.h"

#include <math.h>
#include <stdio.h>
#include <uv.h>

typedef struct token_options {
    const char *key;
    token_claims claims;
    double lifetime_s;
    bool json;
} token_options;

static const flag token_flags[] = {
    {{ORR_FIELD("--token-key", orr_label, token_options, key), .required = ORR_ALWAYS},
     "FILE",
     "the daemon's key"},
    {{ORR_FIELD("--role", orr_word, token_options, claims.role), .words = orr_role_names},
     "ROLE",
     "viewer, player or admin",
     "player"},
    {{ORR_FIELD("--player", orr_label, token_options, claims.player)}, "NAME", "the seat that it takes"},
    {{ORR_FIELD("--team", orr_label, token_options, claims.team)}, "NAME", "the player's team"},
    {{ORR_FIELD("--match", orr_label, token_options, claims.match)}, "NAME", "the only match that it opens"},
    {{ORR_FIELD("--full-view", orr_bools, token_options, claims.full_view)}, NULL, "show it hidden bodies"},
    {{ORR_FIELD("--expires", orr_doubles, token_options, lifetime_s), ORR_RANGE(1, 1e10)},
     "SECONDS",
     "for how long it can be used to join",
     "3600"},
    {{ORR_FIELD("--id", orr_label, token_options, claims.id)}, "ID", "by which it is revoked (a random one)"},
    {0}};

static void print_token(const char *token, const token_claims *claims, bool json) {
    if (!json) {
        puts(token);
        return;
    }
    json_result result;
    orr_writer *writer = result_open(&result);
    orr_write_string(orr_key(writer, "token"), token);
    orr_write_string(orr_key(writer, "id"), claims->id);
    orr_write_number(orr_key(writer, "expires"), claims->expires_s);
    result_print(&result);
}

static bool draw_id(char *id, size_t capacity, orr_error *error) {
    unsigned long long bits[2];
    int status = uv_random(NULL, NULL, bits, sizeof bits, 0, NULL);
    if (status != 0)
        return orr_fail(error, ORR_SYSTEM_ERROR, "orrery token: cannot draw an id: %s", uv_strerror(status));
    snprintf(id, capacity, "%016llx%016llx", bits[0], bits[1]);
    return true;
}

static exit_status token_main(const void *options, const char *const *operands) {
    (void)operands;
    const token_options *given = options;
    token_claims claims = given->claims;
    orr_error error;
    orr_buffer key = {0}, token = {0};
    char id[33];
    if (claims.role == ORR_PLAYER && !claims.player) {
        orr_fail(&error, ORR_INVALID,
                 "orrery token: a player's token needs --player NAME; or choose a --role");
        return refuse(&error);
    }
    if (!draw_id(id, sizeof id, &error) || !token_read_key(given->key, &key, &error)) return refuse(&error);
    if (!claims.id) claims.id = id;
    claims.expires_s = ceil(token_now_s() + given->lifetime_s);
    token_sign(&claims, orr_buffer_bytes(&key), &token);
    print_token((const char *)token.data, &claims, given->json);
    orr_buffer_free(&token);
    orr_buffer_free(&key);
    return EXIT_DONE;
}

const subcommand token_subcommand = {
    .name = "token",
    .operands = "",
    .summary = "Sign a token that lets a client join a daemon",
    .groups = FLAG_GROUPS({token_flags}, {json_flags, offsetof(token_options, json)}),
    .options_size = sizeof(token_options),
    .run = token_main,
};
