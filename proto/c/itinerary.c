// The addresses that a client may dial.
#include "proto/c/itinerary.h"

#include "base/error.h"
#include "schema/text.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_KNOWN = 256 };

static bool is_port(const char *text) {
    size_t digits = strspn(text, "0123456789");
    return digits && digits <= 5 && !text[digits] && strtoul(text, NULL, 10) - 1 < UINT16_MAX;
}

static bool parse(orr_address *self, const char *text, size_t size) {
    if (size >= sizeof self->host) return false;
    snprintf(self->text, sizeof self->text, "%.*s", (int)size, text);
    bool bracketed = *self->text == '[';
    const char *host = self->text + bracketed,
               *end = bracketed ? strchr(host, ']') : host + strcspn(host, ":");
    const char *rest = end ? end + bracketed : "?";
    if (*rest && (*rest != ':' || !is_port(rest + 1))) return false;
    snprintf(self->port, sizeof self->port, "%.5s", *rest ? rest + 1 : ORR_DEFAULT_PORT);
    snprintf(self->host, sizeof self->host, "%.*s",
             end > host ? (int)(end - host) : (int)strlen(ORR_DEFAULT_HOST),
             end > host ? host : ORR_DEFAULT_HOST);
    return true;
}

bool orr_itinerary_open(orr_itinerary *self, const char *list, orr_error *error) {
    for (const char *at = list;; at++) {
        size_t size = strcspn(at, ",");
        if (!parse(ORR_APPEND(&self->known), at, size))
            return orr_fail(error, ORR_INVALID,
                            "the address is %s; expected HOST:PORT, such as 127.0.0.1:7700",
                            orr_quote(list).text);
        if (!*(at += size)) break;
    }
    self->given = self->known.count;
    self->current = self->known.items[0];
    return true;
}

void orr_itinerary_free(orr_itinerary *self) {
    ORR_RELEASE_ARRAY(&self->known);
}

// The count of those known, if it is not one of them.
static uint32_t place_of(const orr_itinerary *self, const orr_address *wanted) {
    uint32_t place = 0;
    while (place < self->known.count && strcmp(self->known.items[place].text, wanted->text) != 0) place++;
    return place;
}

static bool read_address(orr_address *self, const orr_value *value) {
    return value && value->type == ORR_STRING && parse(self, value->text, strlen(value->text));
}

bool orr_itinerary_learn(orr_itinerary *self, const orr_value *welcome) {
    const orr_value *nodes = orr_value_get(welcome, "nodes");
    orr_address read;
    self->known.count = self->given;
    self->next = 0;
    for (const orr_value *node = nodes && nodes->type == ORR_LIST ? nodes->first : NULL; node;
         node = node->next)
        if (self->known.count < MOST_KNOWN && read_address(&read, node) &&
            place_of(self, &read) == self->known.count)
            *ORR_APPEND(&self->known) = read;
    if (!read_address(&read, orr_value_get(welcome, "address")) ||
        strcmp(read.text, self->current.text) == 0 || strcmp(read.text, self->shunned.text) == 0)
        return false;
    self->current = read;
    return true;
}

void orr_itinerary_move_on(orr_itinerary *self) {
    if (self->next % self->known.count == place_of(self, &self->current)) self->next++;
    self->current = self->known.items[self->next++ % self->known.count];
}
