// The cluster's key-value bucket. The library's own calls for one hide why a write failed, and cannot delete
// on a condition, so these use the bucket's stream, laid out as any NATS tool expects.
#include "server/cluster/bucket.h"

#include "base/error.h"
#include "formats/json.h"

#define LEASE(member, type) ORR_FIELD(#member, type, lease, member)

static const orr_field lease_fields[] = {
    {LEASE(name, orr_label), .required = ORR_ALWAYS},
    {LEASE(address, orr_label)},
    {LEASE(release, orr_label)},
    {LEASE(threads, orr_whole), ORR_RANGE(1, UINT32_MAX), .required = ORR_ALWAYS},
    {LEASE(max_matches, orr_whole), ORR_RANGE(0, UINT32_MAX)},
    {LEASE(matches, orr_whole), ORR_RANGE(0, UINT32_MAX)},
    {LEASE(clients, orr_whole), ORR_RANGE(0, UINT32_MAX)},
    {LEASE(bodies, orr_whole), ORR_RANGE(0, ORR_MAX_ID)},
    {LEASE(draining, orr_bools)},
};

static const orr_field placement_fields[] = {
    {ORR_FIELD("node", orr_hash, placement, node), .required = ORR_ALWAYS},
    {ORR_FIELD("stream", orr_label, placement, stream), .required = ORR_ALWAYS},
    {ORR_FIELD("scene", orr_label, placement, scene), .required = ORR_ALWAYS},
    {ORR_FIELD("created", orr_doubles, placement, created_s), ORR_RANGE(0, ORR_MAX_ID)},
};

const orr_table lease_table = {"a lease", ORR_ROWS(lease, lease_fields), .skips_unknown_keys = true};
const orr_table placement_table = {"a match's place", ORR_ROWS(placement, placement_fields),
                                   .skips_unknown_keys = true};

void entry_set(entry *self, const orr_table *table, const void *object) {
    self->value.size = 0;
    orr_write_struct(table, object, &(orr_writer){.encoding = &orr_json, .out = &self->value});
}

const orr_value *read_json(orr_bytes text, orr_arena *arena) {
    orr_source source = {.name = "NATS"};
    orr_error error;
    orr_buffer_append(&source.bytes, text.data, text.size);
    const orr_value *value =
        text.size > 0 && orr_json_prepare(&source, &error)
            ? orr_json_read(&source, 0, source.bytes.size, NULL, &(orr_reading){arena, &error})
            : NULL;
    orr_buffer_free(&source.bytes);
    return value;
}

bool entry_get(const entry *self, const orr_table *table, void *object, orr_arena *arena) {
    const orr_value *map = read_json(orr_buffer_bytes(&self->value), arena);
    return map && orr_read_struct(table, map, object, &(orr_reading){arena});
}

static nats_name subject_of(const bucket *self, const char *key) {
    return nats_name_of("$KV.%s.%s", self->bus->cluster, key);
}

static bool create(const bucket *self, uint32_t replicas, orr_error *error) {
    nats_name subjects = subject_of(self, ">");
    jsStreamConfig config;
    jsStreamConfig_Init(&config);
    config.Name = self->stream.text;
    config.Description = "Orrery's nodes, matches and revoked tokens";
    config.Subjects = (const char *[]){subjects.text};
    config.SubjectsLen = 1;
    config.MaxMsgsPerSubject = 1;
    config.AllowRollup = true;
    config.Replicas = replicas;
    return bus_add_stream(self->bus, &config, error);
}

static bool find(bucket *self, orr_error *error) {
    jsStreamInfo *found = NULL;
    jsErrCode code = 0;
    natsStatus status = js_GetStreamInfo(&found, self->bus->jet, self->stream.text, NULL, &code);
    if (found) self->replicas = (uint32_t)found->Config->Replicas;
    jsStreamInfo_Destroy(found);
    return bus_check(status, code, error);
}

bool bucket_open(bucket *self, const bus *through, uint32_t replicas, orr_error *error) {
    *self = (bucket){through, nats_name_of("KV_%s", through->cluster)};
    if (find(self, error)) return true;
    if (error->status != ORR_NOT_FOUND) return false;
    if (create(self, replicas ? replicas : 3, error)) return find(self, error);
    if (error->status != ORR_UNSUPPORTED) return false;
    if (replicas)
        return orr_fail(error, ORR_UNSUPPORTED, "\"--replicas\" is %u, but NATS is a lone server", replicas);
    return create(self, 1, error) && find(self, error);
}

// Takes the message.
static void fill(const bucket *self, entry *found, natsMsg *message) {
    orr_bytes value = message_data(message);
    found->key = nats_name_of("%s", natsMsg_GetSubject(message) + strlen(subject_of(self, "").text));
    found->revision = natsMsg_GetSequence(message);
    found->time_ns = natsMsg_GetTime(message);
    found->value.size = 0;
    orr_buffer_append(&found->value, value.data, value.size);
    natsMsg_Destroy(message);
}

bool bucket_read(const bucket *self, entry *found, orr_error *error) {
    natsMsg *message = NULL;
    jsErrCode code = 0;
    natsStatus status = js_GetLastMsg(&message, self->bus->jet, self->stream.text,
                                      subject_of(self, found->key.text).text, NULL, &code);
    found->revision = found->value.size = 0;
    if (status == NATS_OK) fill(self, found, message);
    return code == JSNoMessageFoundErr || bus_check(status, code, error);
}

bool bucket_read_after(const bucket *self, uint64_t revision, entry *found, orr_error *error) {
    natsMsg *message = NULL;
    nats_name any = subject_of(self, ">");
    jsDirectGetMsgOptions wanted = {.Sequence = revision + 1, .NextBySubject = any.text};
    natsStatus status = js_DirectGetMsg(&message, self->bus->jet, self->stream.text, NULL, &wanted);
    if (status == NATS_OK) fill(self, found, message);
    return bus_check(status, 0, error);
}

static bool store(const bucket *self, entry *written, bool on_condition, orr_error *error) {
    natsMsg *message =
        message_create(subject_of(self, written->key.text).text, NULL, orr_buffer_bytes(&written->value));
    if (written->value.size == 0) natsMsgHeader_Set(message, "KV-Operation", "DEL");
    if (on_condition) message_set_number(message, "Nats-Expected-Last-Subject-Sequence", written->revision);
    written->revision = bus_store(self->bus, message, error);
    return written->revision > 0;
}

bool bucket_write(const bucket *self, entry *written, orr_error *error) {
    return store(self, written, false, error);
}

bool bucket_replace(const bucket *self, entry *written, orr_error *error) {
    return store(self, written, true, error);
}

bool bucket_purge(const bucket *self, const entry *old, orr_error *error) {
    nats_name subject = subject_of(self, old->key.text);
    jsOptions options = {.Stream.Purge = {.Subject = subject.text, .Sequence = old->revision + 1}};
    jsErrCode code = 0;
    natsStatus status = js_PurgeStream(self->bus->jet, self->stream.text, &options, &code);
    return bus_check(status, code, error);
}
