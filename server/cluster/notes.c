// What nodes send each other.
#include "server/cluster/notes.h"

#include <inttypes.h>

enum { MOST_DATA_BYTES = 64 << 10, ROOM_FOR_THE_REST = 2048 };

#define NOTE(member, type) ORR_FIELD(#member, type, note, member)
#define COUNT(member) NOTE(member, orr_whole), ORR_RANGE(0, ORR_MAX_ID)

static const orr_field note_fields[] = {
    {NOTE(type, orr_word), .required = ORR_ALWAYS,
     .words = ORR_WORDS([NOTE_ENTRY] = "entry", [NOTE_TAKEN] = "taken", [NOTE_TUNNEL] = "tunnel",
                        [NOTE_CENSUS] = "census", [NOTE_ROWS] = "rows")},
    {NOTE(from, orr_hash), .required = ORR_ALWAYS},
    {NOTE(name, orr_label)},
    {COUNT(number)},
    {NOTE(data, orr_blob)},
    {NOTE(last, orr_bools)},
    {COUNT(offset)},
    {COUNT(received)},
    {COUNT(allowed)},
    {NOTE(pass, orr_blob)},
};

static const orr_table note_table = {"a note", ORR_ROWS(note, note_fields), .skips_unknown_keys = true};

// A note on its way in or out.
typedef struct mail {
    errand errand; // first, so that it can be cast
    post_office *office;
    node_id to;
    orr_buffer packed;
} mail;

static void free_mail(mail *self) {
    orr_buffer_free(&self->packed);
    orr_free(self);
}

static nats_name subject_of(const post_office *self, node_id node) {
    return nats_name_of("%s.node.%016" PRIx64, self->bus->cluster, node);
}

static void deliver(errand *arrived) {
    mail *self = (mail *)arrived;
    orr_arena arena = {0};
    orr_bytes packed = orr_buffer_bytes(&self->packed);
    note heard;
    if (orr_unpack_struct(&note_table, &packed, &arena, &heard, NULL) && heard.from != self->office->own)
        self->office->hear(self->office->user, &heard);
    orr_arena_free(&arena);
    free_mail(self);
}

static void on_message(natsConnection *connection, natsSubscription *subscription, natsMsg *message,
                       void *user) {
    (void)connection, (void)subscription;
    mail *arrived = orr_alloc(sizeof *arrived);
    *arrived = (mail){{.finish = deliver}, user};
    orr_bytes data = message_data(message);
    orr_buffer_append(&arrived->packed, data.data, data.size);
    natsMsg_Destroy(message);
    errand_report(arrived->office->arrivals, &arrived->errand);
}

bool post_open(post_office *self, uv_loop_t *loop, orr_error *error) {
    natsConnection *connection = self->bus->connection;
    int64_t most_bytes = ORR_MAX(natsConnection_GetMaxPayload(connection), 2 * ROOM_FOR_THE_REST);
    self->most_data_bytes = ORR_MIN((size_t)most_bytes - ROOM_FOR_THE_REST, MOST_DATA_BYTES);
    bool good = errands_open(&self->departures, loop, 1, error);
    for (size_t i = 0; good && i < ORR_COUNT_OF(self->subscriptions); i++)
        good = bus_check(natsConnection_Subscribe(&self->subscriptions[i], connection,
                                                  subject_of(self, i ? self->own : EVERY_NODE).text,
                                                  on_message, self),
                         0, error);
    return good;
}

void post_close(post_office *self) {
    for (size_t i = 0; i < ORR_COUNT_OF(self->subscriptions); i++)
        natsSubscription_Destroy(self->subscriptions[i]);
    errands_close(&self->departures);
}

void post_free(post_office *self) {
    errands_free(&self->departures);
}

static void send_mail(errand *leaving) {
    mail *self = (mail *)leaving;
    natsConnection_Publish(self->office->bus->connection, subject_of(self->office, self->to).text,
                           self->packed.data, (int)self->packed.size);
    free_mail(self);
}

void post_note(post_office *self, node_id to, note sent) {
    mail *leaving = orr_alloc(sizeof *leaving);
    *leaving = (mail){{.run = send_mail}, self, to};
    sent.from = self->own;
    orr_pack_struct(&note_table, &sent, &leaving->packed);
    errand_start(&self->departures, &leaving->errand);
}
