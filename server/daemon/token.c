// Tokens: JWTs signed with HMAC, on OpenSSL.
#include "server/daemon/token.h"

#include "base/error.h"
#include "formats/json.h"
#include "schema/fields.h"
#include "schema/text.h"
#include "server/output.h"

#include <ctype.h>
#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <uv.h>

typedef struct algorithm {
    const char *name;
    const EVP_MD *(*hash)(void);
    size_t signature_letters;
} algorithm;

static const algorithm algorithms[] = {
    {"HS256", EVP_sha256, 43}, {"HS384", EVP_sha384, 64}, {"HS512", EVP_sha512, 86}};

#define CLAIM(key, member, type) ORR_FIELD(key, type, token_claims, member)

static const orr_field claim_fields[] = {
    {CLAIM("jti", id, orr_label), .required = ORR_ALWAYS},
    {CLAIM("exp", expires_s, orr_doubles), ORR_RANGE(0, ORR_MAX_ID), .required = ORR_ALWAYS},
    {CLAIM("nbf", starts_s, orr_doubles), ORR_RANGE(0, ORR_MAX_ID)},
    {CLAIM("role", role, orr_word), .words = orr_role_names, .required = ORR_ALWAYS},
    {CLAIM("match", match, orr_label)},
    {CLAIM("player", player, orr_label)},
    {CLAIM("team", team, orr_label)},
    {CLAIM("full_view", full_view, orr_bools)},
};

static const orr_table claims_table = {"a token", ORR_ROWS(token_claims, claim_fields),
                                       .skips_unknown_keys = true};

double token_now_s(void) {
    uv_timeval64_t now;
    uv_gettimeofday(&now);
    return (double)now.tv_sec + now.tv_usec / 1e6;
}

static bool has_byte_order_mark(orr_bytes bytes) {
    return bytes.size >= 3 &&
           (memcmp(bytes.data, "\xef\xbb\xbf", 3) == 0 || memcmp(bytes.data, "\xff\xfe", 2) == 0 ||
            memcmp(bytes.data, "\xfe\xff", 2) == 0);
}

static orr_bytes trimmed(orr_bytes bytes) {
    while (bytes.size && isspace(bytes.data[bytes.size - 1])) bytes.size--;
    while (bytes.size && isspace(bytes.data[0])) bytes = (orr_bytes){bytes.data + 1, bytes.size - 1};
    return bytes;
}

// Every byte of a key counts, so what an editor adds without showing it makes another key.
static void mention_oddities(const char *path, orr_bytes key) {
    size_t zeros = 0;
    for (size_t i = 0; i < key.size; i++) zeros += key.data[i] == 0;
    if (3 * zeros > key.size)
        say("%s: note: this looks like UTF-16 with no byte order mark, and its zero bytes are part of the "
            "key",
            path);
    else if (orr_utf8_span((const char *)key.data, key.size) == key.size && memchr(key.data, '\n', key.size))
        say("%s: note: all of its lines are part of the key, with their line ends and any comment", path);
}

bool token_read_key(const char *path, orr_buffer *key, orr_error *error) {
    orr_source file = {.name = path};
    // A key may be raw bytes, so only one that an editor has marked as text is decoded.
    bool good = orr_read_file(path, &file.bytes, error) &&
                (!has_byte_order_mark(orr_buffer_bytes(&file.bytes)) || orr_source_decode(&file, error));
    orr_bytes content = trimmed(orr_buffer_bytes(&file.bytes));
    if (good && content.size < TOKEN_MIN_KEY_BYTES) {
        orr_fail(error, ORR_INVALID,
                 "the key has %zu bytes; expected at least %d, as from `openssl rand -hex 32`", content.size,
                 TOKEN_MIN_KEY_BYTES);
        good = orr_blame_file(path, error);
    }
    if (good) {
        mention_oddities(path, content);
        key->size = 0;
        orr_buffer_append(key, content.data, content.size);
    }
    orr_buffer_free(&file.bytes);
    return good;
}

static void swap_letters(char *text, size_t size, const char from[2], const char to[2]) {
    for (size_t i = 0; i < size; i++)
        if (text[i] == from[0] || text[i] == from[1]) text[i] = to[text[i] == from[1]];
}

static void append_base64url(orr_buffer *out, orr_bytes bytes) {
    size_t start = out->size, letters = (bytes.size * 4 + 2) / 3;
    EVP_EncodeBlock(orr_buffer_extend(out, letters + 4), bytes.data, (int)bytes.size);
    swap_letters((char *)out->data + start, letters, "+/", "-_");
    out->size = start + letters;
}

static void append_signature(orr_buffer *out, const algorithm *how, orr_bytes key, orr_bytes text) {
    uint8_t digest[EVP_MAX_MD_SIZE];
    unsigned size = 0;
    HMAC(how->hash(), key.data, (int)key.size, text.data, text.size, digest, &size);
    append_base64url(out, (orr_bytes){digest, size});
}

void token_sign(const token_claims *claims, orr_bytes key, orr_buffer *out) {
    static const char header[] = "{\"alg\":\"HS256\",\"typ\":\"JWT\"}";
    size_t start = out->size;
    orr_buffer json = {0};
    orr_write_struct(&claims_table, claims, &(orr_writer){.encoding = &orr_json, .out = &json});
    append_base64url(out, (orr_bytes){(const uint8_t *)header, sizeof header - 1});
    orr_buffer_append(out, ".", 1);
    append_base64url(out, orr_buffer_bytes(&json));
    orr_buffer_append(out, ".", 1);
    append_signature(out, &algorithms[0], key, (orr_bytes){out->data + start, out->size - start - 1});
    orr_buffer_append(out, "", 1);
    orr_buffer_free(&json);
}

// The JSON in one part of a token, or NULL.
static const orr_value *read_part(const char *text, size_t letters, orr_reading *reading) {
    size_t padded = (letters + 3) / 4 * 4;
    uint8_t *base64 = memset(orr_arena_alloc(reading->arena, padded + 1), '=', padded);
    memcpy(base64, text, letters);
    swap_letters((char *)base64, letters, "-_", "+/");
    orr_source json = {.name = "the token"};
    bool good = EVP_DecodeBlock(orr_buffer_extend(&json.bytes, padded + 1), base64, (int)padded) >= 0 ||
                orr_fail(reading->error, ORR_INVALID, "it is not base64url");
    json.bytes.size = letters * 3 / 4;
    const orr_value *value = good && orr_json_prepare(&json, reading->error)
                                 ? orr_json_read(&json, 0, json.bytes.size, NULL, reading)
                                 : NULL;
    orr_buffer_free(&json.bytes);
    return value;
}

// The signature's length picks the algorithm, so that nothing is parsed before it is known to be ours.
static const algorithm *check_signature(const char *token, const char *last_dot, orr_bytes key) {
    const algorithm *how = algorithms;
    while (how->signature_letters != strlen(last_dot + 1))
        if (++how == algorithms + ORR_COUNT_OF(algorithms)) return NULL;
    orr_buffer expected = {0};
    append_signature(&expected, how, key, (orr_bytes){(const uint8_t *)token, (size_t)(last_dot - token)});
    bool same = expected.size == how->signature_letters &&
                CRYPTO_memcmp(expected.data, last_dot + 1, expected.size) == 0;
    orr_buffer_free(&expected);
    return same ? how : NULL;
}

static bool read_claims(const char *token, orr_bytes key, token_claims *claims, orr_reading *reading) {
    orr_error *error = reading->error;
    const char *first_dot = strchr(token, '.'), *last_dot = strrchr(token, '.');
    if (first_dot == last_dot) return orr_fail(error, ORR_INVALID, "it is not a JWT of three parts");
    const algorithm *how = check_signature(token, last_dot, key);
    if (!how) return orr_fail(error, ORR_INVALID, "it was not signed with this daemon's key, by HMAC");
    const orr_value *header = read_part(token, (size_t)(first_dot - token), reading);
    const orr_value *named = orr_value_get(header, "alg");
    if (!named || named->type != ORR_STRING || strcmp(named->text, how->name) != 0 ||
        orr_value_get(header, "crit"))
        return orr_fail(error, ORR_INVALID, "its header must have \"alg\": \"%s\", and no \"crit\"",
                        how->name);
    const orr_value *map = read_part(first_dot + 1, (size_t)(last_dot - first_dot - 1), reading);
    if (!map || !orr_read_struct(&claims_table, map, claims, reading)) return false;
    if (claims->player || claims->role != ORR_PLAYER) return true;
    const orr_value *subject = orr_value_get(map, "sub");
    const orr_field as_player = {CLAIM("sub", player, orr_label)};
    if (!subject) return orr_fail(error, ORR_INVALID, "\"player\" is missing; a player's token needs it");
    return orr_label.read(&as_player, subject, &claims->player, reading) &&
           orr_label.check(&as_player, &claims->player, error);
}

bool token_verify(const char *token, orr_bytes key, double now_s, token_claims *claims,
                  orr_reading *reading) {
    orr_error why;
    if (!read_claims(token, key, claims, &(orr_reading){.arena = reading->arena, .error = &why}))
        return orr_fail(reading->error, ORR_UNAUTHORIZED, "the token is refused: %s", why.message);
    if (now_s >= claims->expires_s)
        return orr_fail(reading->error, ORR_UNAUTHORIZED, "the token expired %.0f seconds ago",
                        now_s - claims->expires_s);
    return now_s >= claims->starts_s ||
           orr_fail(reading->error, ORR_UNAUTHORIZED, "the token is not valid for another %.0f seconds",
                    claims->starts_s - now_s);
}
