// What clients and their browsers are told of the nodes' addresses. Those of nodes that have lately gone are
// kept: one often comes back, and its page is the one that most needs another node.
#include "server/cluster/state.h"

#include "server/output.h"

// A node that has restarted is known twice.
static bool speaks_for_address(const directory *known, const peer *node) {
    for (const peer *other = known->peers.items; other < known->peers.items + known->peers.count; other++)
        if (other->id > node->id && strcmp(other->address.text, node->address.text) == 0) return false;
    return label_text(&node->address) != NULL;
}

void addresses_update(cluster *self) {
    const directory *known = &self->directory;
    self->origins.size = self->viewer_sources.size = 0;
    append_text(&self->origins, "%s", self->own_origins ? self->own_origins : "");
    append_text(&self->viewer_sources, "%s", "");
    for (peer *node = known->peers.items; node < known->peers.items + known->peers.count; node++) {
        const char *address = node->address.text;
        node->has_address = speaks_for_address(known, node);
        if (!node->has_address) continue;
        append_text(&self->origins, ",http://%s,https://%s", address, address);
        append_text(&self->viewer_sources, " ws://%s wss://%s", address, address);
    }
    self->setup.port_options->allow_origin = (const char *)self->origins.data;
    self->setup.port_options->viewer_sources = (const char *)self->viewer_sources.data;
    self->directory.addresses_changed = false;
}

static void write_addresses(const directory *known, bool alive, orr_writer *writer) {
    for (const peer *node = known->peers.items; node < known->peers.items + known->peers.count; node++)
        if (node->has_address && node->alive == alive) orr_write_string(writer, node->address.text);
}

void cluster_write_welcome(const client *to, orr_writer *writer) {
    const cluster *self = to->hub->cluster;
    const node_options *given = self->setup.node;
    orr_write_string(orr_key(writer, "node"), self->name.text);
    if (to->hops && given->advertise) orr_write_string(orr_key(writer, "address"), given->advertise);
    orr_write_number(orr_key(writer, "failover"), given->failover_s);
    orr_open_list(orr_key(writer, "nodes"));
    write_addresses(&self->directory, true, writer);
    write_addresses(&self->directory, false, writer);
    orr_close(writer);
}
