// What waits for slow clients: measuring it, and bounding it for each of them and for all together.
#include "server/net/port.h"

enum {
    WRITE_EARLY_BYTES = 256 << 10, // one turn's messages wait to go together, up to this many
    BEFORE_HELLO_BYTES = 256 << 10,
    WORTH_ASKING_BYTES = 512, // less fits in one packet with what follows, and so delays nothing
    DEFAULT_TOTAL_MIB = 1024,
    LEAST_CLIENTS_IN_DEFAULT_TOTAL = 4,
};

size_t link_backlog(net_link *self) {
    if (link_is_closing(self)) return 0;
    size_t unsent = 0;
    if (self->unchecked_bytes >= WORTH_ASKING_BYTES) {
        unsent = channel_unsent(&self->channel);
        if (!unsent) self->unchecked_bytes = 0;
    }
    size_t backlog = unsent + (self->blocked ? self->outbox.size : 0);
    if (backlog > 0 && !self->awaits_drain) {
        self->awaits_drain = true;
        listener_unsettle(self);
    }
    return backlog;
}

static void drop(net_link *slow) {
    count_drop(DROP_BACKLOG, slow->peer.text);
    connection_kill(slow);
}

void backlog_bound(net_link *self) {
    if (self->outbox.size < WRITE_EARLY_BYTES) return;
    connection_write(self);
    size_t limit = (size_t)self->port->setup.options->max_backlog_mib << 20U;
    if (self->outbox.size > self->largest_message + (self->admitted ? limit : BEFORE_HELLO_BYTES)) drop(self);
}

static size_t total_limit(const listener_options *given) {
    size_t usual_mib = ORR_MAX(DEFAULT_TOTAL_MIB, LEAST_CLIENTS_IN_DEFAULT_TOTAL * given->max_backlog_mib);
    return (given->max_total_backlog_mib ? given->max_total_backlog_mib : usual_mib) << 20U;
}

typedef struct debtor {
    net_link *link;
    size_t bytes;
} debtor;

static int compare_debtors(const void *left, const void *right) {
    return ORR_COMPARE(((const debtor *)left)->bytes, ((const debtor *)right)->bytes);
}

// It frees an eighth more than it must, so that the search is seldom needed.
void backlog_bound_total(listener *port) {
    size_t limit = total_limit(port->setup.options);
    if (port->backlog_bytes <= limit) return;
    ORR_ARRAY(debtor) slow = {0};
    for (uint32_t i = 0; i < port->all.count; i++) {
        net_link *each = port->all.items[i];
        if (each->blocked && each->outbox.size > 0)
            *ORR_APPEND(&slow) = (debtor){each, outbox_share(&each->outbox)};
    }
    ORR_SORT(&slow, compare_debtors);
    while (slow.count > 0 && port->backlog_bytes > limit - limit / 8) drop(slow.items[--slow.count].link);
    ORR_RELEASE_ARRAY(&slow);
}
