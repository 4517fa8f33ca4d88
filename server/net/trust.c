// Who asked, as far as a request's headers tell.
#include "server/net/trust.h"

#include "base/error.h"
#include "base/memory.h"
#include "schema/text.h"
#include "server/net/endpoint.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <strings.h>

enum { MAX_ORIGIN_BYTES = 300 };

bool is_forwarding_header(const char *name) {
    static const char *const starts[] = {"forwarded", "x-forwarded",    "x-original-",     "via",
                                         "x-real-ip", "x-client-ip",    "true-client-ip",  "cdn-loop",
                                         "x-envoy-",  "cf-connecting-", "fastly-client-ip"};
    for (size_t i = 0; i < ORR_COUNT_OF(starts); i++)
        if (strncasecmp(name, starts[i], strlen(starts[i])) == 0) return true;
    return false;
}

bool host_is_loopback(const char *host) {
    bool bracketed = host[0] == '[';
    size_t length = strcspn(host + bracketed, bracketed ? "]" : ":");
    const char *port = host + bracketed + length;
    if (bracketed && *port++ != ']') return false;
    if (*port && (*port != ':' || port[1 + strspn(port + 1, "0123456789")])) return false;
    char name[INET6_ADDRSTRLEN];
    if (length >= sizeof name) return false;
    snprintf(name, sizeof name, "%.*s", (int)length, host + bracketed);
    endpoint literal = {.any.sa_family = bracketed ? AF_INET6 : AF_INET};
    void *number = bracketed ? (void *)&literal.v6.sin6_addr : (void *)&literal.v4.sin_addr;
    if (inet_pton(literal.any.sa_family, name, number) == 1) return endpoint_is_loopback(&literal);
    return strcasecmp(name, "localhost") == 0;
}

// The HOST[:PORT] of a web page's origin, or NULL.
static const char *host_of(const char *origin) {
    if (strncasecmp(origin, "http://", strlen("http://")) == 0) return origin + strlen("http://");
    return strncasecmp(origin, "https://", strlen("https://")) == 0 ? origin + strlen("https://") : NULL;
}

bool origin_is_loopback(const char *origin) {
    return host_of(origin) && host_is_loopback(host_of(origin));
}

static void trim_end(char *text, const char *end) {
    size_t length = strlen(text);
    if (length > strlen(end) && strcmp(text + length - strlen(end), end) == 0)
        text[length - strlen(end)] = '\0';
}

// Takes the next entry of a list, as a browser would write it: with no final slash and no default port.
static bool next_origin(const char **list, char origin[MAX_ORIGIN_BYTES]) {
    *list += strspn(*list, ", ");
    size_t length = strcspn(*list, ", ");
    snprintf(origin, MAX_ORIGIN_BYTES, "%.*s", (int)length, *list);
    *list += length;
    trim_end(origin, "/");
    trim_end(origin, strncasecmp(origin, "https:", strlen("https:")) == 0 ? ":443" : ":80");
    return length > 0;
}

bool origin_is_allowed(const char *origin, const char *host, const char *list) {
    if (host_of(origin) && strcasecmp(host_of(origin), host) == 0) return true;
    for (char listed[MAX_ORIGIN_BYTES]; list && next_origin(&list, listed);)
        if (strcmp(listed, "*") == 0 || strcasecmp(listed, origin) == 0) return true;
    return false;
}

bool check_origin_list(const char *list, orr_error *error) {
    for (char listed[MAX_ORIGIN_BYTES]; list && next_origin(&list, listed);) {
        const char *scheme_end = strstr(listed, "://");
        if (strcmp(listed, "*") == 0 || (scheme_end && scheme_end[3] && !strpbrk(scheme_end + 3, "/*?#")))
            continue;
        return orr_fail(error, ORR_INVALID,
                        "\"--allow-origin\" has %s; expected origins such as https://game.example, or *",
                        orr_quote(listed).text);
    }
    return true;
}
