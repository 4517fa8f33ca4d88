// Network addresses, as HOST:PORT.
#include "server/daemon/address.h"

#include "base/error.h"
#include "schema/text.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_port(const char *text) {
    return *text && text[strspn(text, "0123456789")] == '\0' && strtoul(text, NULL, 10) <= UINT16_MAX;
}

bool address_resolve(const char *text, address *out, orr_error *error) {
    const char *colon = strrchr(text, ':');
    if (!colon || colon == text || !is_port(colon + 1))
        return orr_fail(error, ORR_INVALID,
                        "%s is not an address; expected HOST:PORT, such as 127.0.0.1:7700",
                        orr_quote(text).text);
    bool bracketed = text[0] == '[' && colon[-1] == ']';
    char host[NI_MAXHOST];
    snprintf(host, sizeof host, "%.*s", (int)(colon - text) - 2 * bracketed, text + bracketed);
    struct addrinfo *found = NULL;
    int status = getaddrinfo(
        host, colon + 1, &(struct addrinfo){.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV}, &found);
    if (status != 0)
        return orr_fail(error, ORR_NOT_FOUND, "cannot find the host %s: %s", orr_quote(host).text,
                        gai_strerror(status));
    const struct addrinfo *chosen = found;
    while (chosen->ai_family != AF_INET && chosen->ai_next) chosen = chosen->ai_next;
    memcpy(out, chosen->ai_addr, chosen->ai_addrlen);
    freeaddrinfo(found);
    return true;
}

bool address_is_loopback(const address *which) {
    if (which->any.sa_family == AF_INET) return ntohl(which->v4.sin_addr.s_addr) >> 24U == IN_LOOPBACKNET;
    const struct in6_addr *host = &which->v6.sin6_addr;
    return IN6_IS_ADDR_LOOPBACK(host) || (IN6_IS_ADDR_V4MAPPED(host) && host->s6_addr[12] == IN_LOOPBACKNET);
}

address_text address_show(const address *which) {
    address_text shown;
    char host[INET6_ADDRSTRLEN];
    if (which->any.sa_family == AF_INET)
        snprintf(shown.text, sizeof shown.text, "%s:%u",
                 inet_ntop(AF_INET, &which->v4.sin_addr, host, sizeof host), ntohs(which->v4.sin_port));
    else
        snprintf(shown.text, sizeof shown.text, "[%s]:%u",
                 inet_ntop(AF_INET6, &which->v6.sin6_addr, host, sizeof host), ntohs(which->v6.sin6_port));
    return shown;
}
