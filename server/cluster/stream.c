// A match's stream.
#include "server/cluster/stream.h"

#include "base/error.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>
#include <uv.h>

#define SLICE_HEADER "Orrery-Slice"

enum { MOST_IN_FLIGHT = 32, REPLICA_WITHIN_MS = 500, LIST_WITHIN_MS = 30000, MOST_CLAIMS = 50 };
// A write that is repeated later than this looks like another node's, and the match is then only restored.
static const int64_t REPEATS_KNOWN_FOR_NS = 30000000000;

nats_name stream_invent_name(const bus *through, const char *match) {
    char stamp[32];
    time_t now = time(NULL);
    strftime(stamp, sizeof stamp, "%Y%m%dT%H%M%SZ", gmtime_r(&now, &(struct tm){0}));
    uint32_t salt = 0;
    uv_random(NULL, NULL, &salt, sizeof salt, 0, NULL);
    return nats_name_of("%s-%s-%s-%08x", through->cluster, match, stamp, salt);
}

const char *stream_short_name(const bus *through, const char *stream) {
    return stream + strlen(through->cluster) + 1;
}

static nats_name subject_of(const bus *through, const char *stream) {
    return nats_name_of("%s.tape.%s", through->cluster, stream);
}

bool stream_create(const bucket *like, const char *stream, const char *match, orr_error *error) {
    nats_name subject = subject_of(like->bus, stream);
    jsStreamConfig config;
    jsStreamConfig_Init(&config);
    config.Name = stream;
    config.Description = match;
    config.Subjects = (const char *[]){subject.text};
    config.SubjectsLen = 1;
    config.Replicas = like->replicas;
    config.Duplicates = REPEATS_KNOWN_FOR_NS;
    config.DenyPurge = true;
    return bus_add_stream(like->bus, &config, error);
}

bool stream_delete(const bus *through, const char *stream, orr_error *error) {
    jsErrCode code = 0;
    natsStatus status = js_DeleteStream(through->jet, stream, NULL, &code);
    return bus_check(status, code, error);
}

static bool is_ours(const bus *through, const jsStreamConfig *config) {
    size_t prefix = strlen(through->cluster);
    return config->Description && config->SubjectsLen == 1 &&
           strncmp(config->Name, through->cluster, prefix) == 0 && config->Name[prefix] == '-' &&
           strcmp(config->Subjects[0], subject_of(through, config->Name).text) == 0;
}

bool stream_list(const bus *through, void (*take)(void *user, const jsStreamInfo *found), void *user,
                 orr_error *error) {
    nats_name subjects = subject_of(through, "*");
    jsOptions options = {.Wait = LIST_WITHIN_MS, .Stream.Info.SubjectsFilter = subjects.text};
    jsStreamInfoList *list = NULL;
    jsErrCode code = 0;
    natsStatus status = js_Streams(&list, through->jet, &options, &code);
    for (int i = 0; list && i < list->Count; i++)
        if (is_ours(through, list->List[i]->Config)) take(user, list->List[i]);
    jsStreamInfoList_Destroy(list);
    return status == NATS_NOT_FOUND || bus_check(status, code, error);
}

natsMsg *slice_message(const bus *through, const char *stream, const slice *about, orr_bytes bytes,
                       const char *reply) {
    natsMsg *message = message_create(subject_of(through, stream).text, reply, bytes);
    const bookmark *resume = &about->resume;
    natsMsgHeader_Set(message, SLICE_HEADER,
                      nats_name_of("%" PRIu64 " %016" PRIx64 " %" PRIu64 " %" PRIu64 " %d %" PRIu64
                                   " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64,
                                   about->seq, about->writer, about->episode, about->offset,
                                   about->ends_append, resume->episode, resume->size, resume->head,
                                   resume->segment, resume->state)
                          .text);
    // By hand, since the library's option leaves out a 0.
    message_set_number(message, "Nats-Expected-Last-Sequence", about->seq - 1);
    // A claim has none: it may be for a place that a slice of this node's was sent for.
    if (about->episode)
        natsMsgHeader_Set(message, "Nats-Msg-Id",
                          nats_name_of("%" PRIx64 "-%" PRIu64, about->writer, about->seq).text);
    return message;
}

// A later release may add more numbers.
static bool read_slice(natsMsg *message, slice *about) {
    uint64_t ends = 0;
    bookmark *resume = &about->resume;
    uint64_t *const numbers[] = {
        &about->seq,      &about->writer, &about->episode, &about->offset,   &ends,
        &resume->episode, &resume->size,  &resume->head,   &resume->segment, &resume->state};
    const char *text = message_header(message, SLICE_HEADER);
    for (size_t i = 0; text && i < ORR_COUNT_OF(numbers); i++) {
        char *end = NULL;
        *numbers[i] = strtoull(text, &end, numbers[i] == &about->writer ? 16 : 10);
        text = end == text ? NULL : end;
    }
    about->ends_append = ends != 0;
    return text != NULL;
}

static bool check_slice(natsMsg *message, uint64_t seq, slice *about, orr_error *error) {
    return (read_slice(message, about) && about->seq == seq) ||
           orr_fail(error, ORR_INVALID,
                    "message %" PRIu64 " of the stream is not the slice that belongs there", seq);
}

bool stream_read_last(const bus *through, const char *stream, slice *last, orr_error *error) {
    natsMsg *message = NULL;
    jsErrCode code = 0;
    natsStatus status =
        js_GetLastMsg(&message, through->jet, stream, subject_of(through, stream).text, NULL, &code);
    *last = (slice){0};
    bool good =
        code == JSNoMessageFoundErr ||
        (bus_check(status, code, error) && check_slice(message, natsMsg_GetSequence(message), last, error));
    natsMsg_Destroy(message);
    return good;
}

bool stream_claim(const bus *through, const char *stream, node_id writer, slice *claim, orr_error *error) {
    // The last writer may be alive, and get a slice in between.
    for (int i = 0; i < MOST_CLAIMS; i++) {
        slice last;
        if (!stream_read_last(through, stream, &last, error)) return false;
        *claim = (slice){last.seq + 1, writer, .resume = last.resume};
        if (bus_store(through, slice_message(through, stream, claim, (orr_bytes){0}, NULL), error) ==
            claim->seq)
            return true;
        if (error->status != ORR_CONFLICT) return false;
    }
    return false;
}

// Messages that are asked for together, from whichever replicas answer.
typedef struct haul {
    const bus *bus;
    const char *stream;
    natsInbox *inbox;
    natsSubscription *answers;
    uint64_t first, count;
    natsMsg *messages[MOST_IN_FLIGHT];
} haul;

static void ask_replicas(haul *self) {
    nats_name subject = nats_name_of("$JS.API.DIRECT.GET.%s", self->stream);
    for (uint64_t i = 0; i < self->count; i++)
        natsConnection_PublishRequestString(self->bus->connection, subject.text, self->inbox,
                                            nats_name_of("{\"seq\":%" PRIu64 "}", self->first + i).text);
    natsMsg *answer = NULL;
    for (uint64_t i = 0;
         i < self->count && natsSubscription_NextMsg(&answer, self->answers, REPLICA_WITHIN_MS) == NATS_OK;
         i++) {
        slice about;
        uint64_t place = read_slice(answer, &about) ? about.seq - self->first : UINT64_MAX;
        if (place < self->count && !self->messages[place])
            self->messages[place] = answer;
        else
            natsMsg_Destroy(answer);
    }
}

// For one that a replica lacks.
static bool ask_leader(haul *self, uint64_t place, orr_error *error) {
    jsErrCode code = 0;
    natsStatus status =
        js_GetMsg(&self->messages[place], self->bus->jet, self->stream, self->first + place, NULL, &code);
    return bus_check(status, code, error);
}

bool stream_read(const bus *through, const char *stream, uint64_t from, uint64_t to, slice_taker take,
                 void *user, orr_error *error) {
    haul next = {through, stream, .first = from};
    bool wanted = true,
         good = bus_check(natsInbox_Create(&next.inbox), 0, error) &&
                bus_check(natsConnection_SubscribeSync(&next.answers, through->connection, next.inbox), 0,
                          error);
    for (; good && wanted && next.first <= to; next.first += next.count) {
        next.count = ORR_MIN(ORR_MIN(2 * next.count + 1, MOST_IN_FLIGHT), to + 1 - next.first);
        ask_replicas(&next);
        for (uint64_t i = 0; i < next.count; i++) {
            slice about;
            if (good && wanted)
                good = (next.messages[i] || ask_leader(&next, i, error)) &&
                       check_slice(next.messages[i], next.first + i, &about, error);
            if (good && wanted) wanted = take(user, &about, message_data(next.messages[i]));
            natsMsg_Destroy(next.messages[i]);
            next.messages[i] = NULL;
        }
    }
    natsSubscription_Destroy(next.answers);
    natsInbox_Destroy(next.inbox);
    return good;
}
