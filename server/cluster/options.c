// The settings of a cluster.
#include "server/cluster/options.h"

#include "base/error.h"
#include "schema/text.h"

#include <stdlib.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
enum { MAX_CLUSTER_NAME_BYTES = 32 };

// It comes before any other check, since those quote the value.
static bool read_urls(const orr_field *field, const orr_value *value, void *member, orr_reading *reading) {
    if (value->type == ORR_STRING && strchr(value->text, '@'))
        return orr_fail(reading->error, ORR_INVALID,
                        "\"%s\" has a secret in it; expected a bare URL, with --nats-user and "
                        "--nats-password-file, --nats-token-file or --nats-creds",
                        field->key);
    return orr_label.read(field, value, member, reading);
}

static const orr_field_type url_list = {.read = read_urls};

#define NATS(name, type, member) ORR_FIELD(name, type, nats_options, member)
#define NODE(name, type, member) ORR_FIELD(name, type, node_options, member)

const flag nats_flags[] = {
    {{NATS("--nats", url_list, urls)},
     "URL,...",
     "the NATS servers of a cluster, as nats://HOST:PORT or tls://HOST:PORT"},
    {{NATS("--cluster", orr_label, cluster)}, "NAME", "which cluster, of those that share NATS", "orrery"},
    {{NATS("--nats-creds", orr_label, creds)}, "FILE", "log in to NATS with this .creds file"},
    {{NATS("--nats-user", orr_label, user)}, "NAME", "or as this user"},
    {{NATS("--nats-password-file", orr_label, password_file)}, "FILE", "that user's password"},
    {{NATS("--nats-token-file", orr_label, token_file)}, "FILE", "or with the token in this file"},
    {{NATS("--nats-ca", orr_label, ca)}, "FILE", "reach NATS over TLS, trusting these PEM certificates too"},
    {{NATS("--nats-cert", orr_label, cert)}, "FILE", "show NATS this PEM certificate"},
    {{NATS("--nats-key", orr_label, key)}, "FILE", "its PEM key, if that is in a file of its own"},
    {0}};

const flag node_flags[] = {
    {{NODE("--node", orr_label, name)}, "NAME", "what lists and logs call this node (its host's name)"},
    {{NODE("--advertise", orr_label, advertise)},
     "HOST:PORT",
     "where clients can dial this very node, and so need no relay"},
    {{NODE("--replicas", orr_whole, replicas), ORR_RANGE(1, 5)},
     "N",
     "copies that NATS keeps of a new cluster's data (3, or 1 on a lone server)"},
    {{NODE("--failover", orr_doubles, failover_s), ORR_RANGE(0.5, 600)},
     "SECONDS",
     "take the matches of a node that has been silent for this long",
     "3"},
    {{NODE("--lease", orr_doubles, lease_s), ORR_RANGE(0.5, 3600)},
     "SECONDS",
     "pause the matches here when NATS has not answered for this long",
     "20"},
    {{NODE("--drain-timeout", orr_doubles, drain_s), ORR_RANGE(0, 3600)},
     "SECONDS",
     "on a signal to stop, the longest to spend handing matches over",
     "20"},
    {0}};

static bool is_address(const char *text, size_t size, bool needs_port) {
    size_t host =
        text[0] == '[' ? 2 + strspn(text + 1, "0123456789abcdefABCDEF:.") : strspn(text, LETTERS ".-_");
    if (host == 0 || host > size || (text[0] == '[' && text[host - 1] != ']')) return false;
    if (host == size) return !needs_port;
    return text[host] == ':' && host + 1 + strspn(text + host + 1, "0123456789") == size &&
           strtoul(text + host + 1, NULL, 10) - 1 < UINT16_MAX;
}

bool is_plain_address(const char *text) {
    return is_address(text, strlen(text), true);
}

static bool check_urls(const char *urls, orr_error *error) {
    for (const char *at = urls;; at++) {
        at += strspn(at, " ");
        at += strncmp(at, "nats://", 7) == 0 ? 7 : strncmp(at, "tls://", 6) == 0 ? 6 : 0;
        size_t size = strcspn(at, ",");
        if (!is_address(at, size, false))
            return orr_fail(
                error, ORR_INVALID,
                "\"--nats\" is %s; expected URLs with commas between, such as nats://127.0.0.1:4222",
                orr_quote(urls).text);
        if (!*(at += size)) return true;
    }
}

static bool needs(const char *given, const char *name, const char *needed, const char *other,
                  orr_error *error) {
    return !given || needed || orr_fail(error, ORR_INVALID, "\"%s\" needs %s", name, other);
}

bool nats_check_options(const nats_options *given, orr_error *error) {
    const char *const members[][2] = {{given->creds, "--nats-creds"},
                                      {given->user, "--nats-user"},
                                      {given->token_file, "--nats-token-file"},
                                      {given->ca, "--nats-ca"},
                                      {given->cert, "--nats-cert"}};
    for (size_t i = 0; i < ORR_COUNT_OF(members); i++)
        if (!needs(members[i][0], members[i][1], given->urls, "--nats URL", error)) return false;
    size_t letters = strspn(given->cluster, LETTERS "_");
    if (given->cluster[letters] || letters > MAX_CLUSTER_NAME_BYTES)
        return orr_fail(error, ORR_INVALID, "\"--cluster\" is %s; expected up to %d letters, digits and _",
                        orr_quote(given->cluster).text, MAX_CLUSTER_NAME_BYTES);
    if ((given->creds != NULL) + (given->user != NULL) + (given->token_file != NULL) > 1)
        return orr_fail(error, ORR_INVALID,
                        "expected only one of --nats-creds, --nats-user and --nats-token-file");
    return needs(given->user, "--nats-user", given->password_file, "--nats-password-file FILE", error) &&
           needs(given->password_file, "--nats-password-file", given->user, "--nats-user NAME", error) &&
           needs(given->key, "--nats-key", given->cert, "--nats-cert FILE", error) &&
           (!given->urls || check_urls(given->urls, error));
}

bool node_check_options(const node_options *given, const nats_options *nats, orr_error *error) {
    if (given->advertise && !is_plain_address(given->advertise))
        return orr_fail(error, ORR_INVALID,
                        "\"--advertise\" is %s; expected HOST:PORT, such as game-1.example:7700",
                        orr_quote(given->advertise).text);
    if (given->lease_s < given->failover_s)
        return orr_fail(error, ORR_INVALID,
                        "\"--lease\" is %g; expected no less than --failover, which is %g", given->lease_s,
                        given->failover_s);
    return needs(given->advertise, "--advertise", nats->urls, "--nats URL", error) &&
           nats_check_options(nats, error);
}
