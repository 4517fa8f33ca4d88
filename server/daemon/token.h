// Tokens: JWTs signed with HMAC. proto/README.md lists their claims.
#pragma once

#include "proto/messages.h"

// RFC 7518 asks for a key as long as the hash.
enum { TOKEN_MIN_KEY_BYTES = 32 };

typedef struct token_claims {
    const char *id, *match, *player, *team; // all but the id may be NULL
    orr_role role;
    double expires_s, starts_s; // since 1970
    bool full_view;
} token_claims;

// Replaces `key` with the file's content, less the white space around it. A failure leaves it as it was.
bool token_read_key(const char *path, orr_buffer *key, orr_error *error);

// Appends the token's text and a terminator.
void token_sign(const token_claims *claims, orr_bytes key, orr_buffer *out);
// The claims' strings are in the reading's arena. Every refusal is ORR_UNAUTHORIZED.
bool token_verify(const char *token, orr_bytes key, double now_s, token_claims *claims, orr_reading *reading);

// The time that claims are compared with.
double token_now_s(void);
