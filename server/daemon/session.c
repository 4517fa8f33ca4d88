// What every server of the wire does for a connection.
#include "server/daemon/session.h"

#include "base/error.h"
#include "server/net/metrics.h"

#include <uv.h>

static const char *refusal_code(unsigned series) {
    return orr_error_code((orr_status)(series + 1));
}

METRIC(refusals, COUNTER, "orrery_refusals_total", "Messages that were answered with an error.",
       .label = "code", .value_of = refusal_code);

static const double BURST_S = 2;
// Even a refusal costs us a reading, so a client that goes this many bursts beyond its rates is dropped.
static const double MOST_EXCESS_BURSTS = 32;

static const orr_role least_roles[ORR_MESSAGE_TYPE_COUNT] = {
    [ORR_COMMAND] = ORR_PLAYER,   [ORR_ASK_INPUT] = ORR_PLAYER, [ORR_STEP] = ORR_PLAYER,
    [ORR_ASK_QUERY] = ORR_PLAYER, [ORR_ASK_CREATE] = ORR_ADMIN, [ORR_ASK_PAUSE] = ORR_ADMIN,
    [ORR_ASK_RESUME] = ORR_ADMIN, [ORR_ASK_RESET] = ORR_ADMIN,  [ORR_ASK_END] = ORR_ADMIN,
    [ORR_ASK_KICK] = ORR_ADMIN,   [ORR_ASK_REVOKE] = ORR_ADMIN,
};

void count_refusal(orr_status status) {
    metric_add(&refusals, status - 1, 1);
}

void session_fail(session *self, uint64_t seq, const orr_error *error) {
    count_refusal(error->status);
    orr_buffer frame = {0};
    orr_frame_error(&frame, seq, error);
    link_send_frames(self->link, orr_buffer_bytes(&frame));
    orr_buffer_free(&frame);
    if (!self->welcomed) link_close(self->link);
}

// Allowances are in bursts, so each refills by one in BURST_S.
static void refill(allowance *which, uint64_t now_ns) {
    double regained = (double)(now_ns - which->at_ns) / (1e9 * BURST_S);
    *which = (allowance){ORR_MAX(which->spent - regained, 0), now_ns};
}

void session_charge(session *self, double requests) {
    self->requests.spent += requests / (self->gate->options.max_requests * BURST_S);
}

static double share_of_bytes(const session *self, size_t size) {
    return (double)size / (self->gate->options.max_kib * 1024 * BURST_S);
}

void session_refund(session *self, size_t size) {
    session_charge(self, -1);
    self->bytes.spent -= share_of_bytes(self, size);
}

static bool check_rates(session *self, size_t size, orr_error *error) {
    if (!self->welcomed || self->grant.role == ORR_ADMIN) return true;
    const gate_options *most = &self->gate->options;
    uint64_t now_ns = uv_hrtime();
    refill(&self->requests, now_ns);
    refill(&self->bytes, now_ns);
    refill(&self->excess, now_ns);
    double of_requests = 1 / (most->max_requests * BURST_S);
    double of_bytes = share_of_bytes(self, size);
    if (self->requests.spent < 1 && self->bytes.spent < 1) {
        self->requests.spent += of_requests;
        self->bytes.spent += of_bytes;
        return true;
    }
    self->excess.spent += ORR_MAX(of_requests, of_bytes);
    return orr_fail(error, ORR_LIMIT,
                    "this client sends too much; the limits are %g requests and %g KiB a second",
                    most->max_requests, most->max_kib);
}

const orr_value *session_receive(session *self, orr_bytes payload, orr_reading *reading) {
    const orr_value *map = orr_read_payload(payload, reading);
    if (check_rates(self, payload.size, reading->error) && map) return map;
    session_fail(self, orr_seq_of(map), reading->error);
    if (self->excess.spent > MOST_EXCESS_BURSTS) link_refuse(self->link, reading->error);
    return NULL;
}

static bool check_message(session *self, const orr_message *message, orr_reading *reading) {
    orr_error *error = reading->error;
    if (!self->welcomed && message->type != ORR_HELLO)
        return orr_fail(error, ORR_PROTOCOL_ERROR, "the first message must be a \"hello\"");
    if (!self->welcomed)
        return self->vouched ||
               gate_admit(self->gate, message, link_about(self->link).local, &self->grant, reading);
    if (message->type == ORR_HELLO)
        return orr_fail(error, ORR_PROTOCOL_ERROR, "this connection has said hello already");
    orr_role least = least_roles[message->type];
    return self->grant.role >= least ||
           orr_fail(error, ORR_FORBIDDEN, "a %s cannot send \"%s\"; it needs the role \"%s\"",
                    orr_role_names[self->grant.role], orr_message_names[message->type],
                    orr_role_names[least]);
}

bool session_read(session *self, const orr_value *map, orr_message *message, orr_reading *reading) {
    if (orr_read_request(map, message, reading) && check_message(self, message, reading)) return true;
    session_fail(self, message->seq, reading->error);
    return false;
}

orr_writer *reply_open_ack(reply *self, uint64_t seq) {
    self->frame = (orr_buffer){0};
    orr_open_ack(&self->writer, &self->frame, seq);
    return &self->writer;
}

orr_writer *reply_open_welcome(reply *self, session *to) {
    to->welcomed = true;
    link_admit(to->link);
    self->frame = (orr_buffer){0};
    orr_open_welcome(&self->writer, &self->frame, to->grant.role);
    return &self->writer;
}

void reply_send(reply *self, const session *to) {
    orr_close_frame(&self->writer);
    link_send_frames(to->link, orr_buffer_bytes(&self->frame));
    orr_buffer_free(&self->frame);
}
