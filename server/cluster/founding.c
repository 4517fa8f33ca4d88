// Creating a match on this node: its name is taken in the bucket, its stream is made, and then it has a room.
#include "server/cluster/state.h"

#include "base/error.h"

enum { BETWEEN_TRIES_MS = 200, MOST_INVENTIONS = 100 };
// Longer than an election.
static const uint64_t TRY_FOR_NS = 15000000000;

typedef struct founding {
    errand errand; // first, so that it can be cast
    berth *berth;
    parcel *request;     // or NULL, for the command line's match
    uint32_t inventions; // of a name, so far; or 0 if it was given
    uint64_t give_up_ns;
    entry wanted, listed;
    orr_error error;
} founding;

// At start, NATS may also be short of servers for a moment.
static bool tries_again(founding *self) {
    bool passing =
        self->error.status == ORR_SYSTEM_ERROR || (!self->request && self->error.status == ORR_LIMIT);
    if (!passing || self->berth->owner->stopping || uv_hrtime() > self->give_up_ns) return false;
    uv_sleep(BETWEEN_TRIES_MS);
    return true;
}

// Only a key that NATS has nothing of can be taken atomically, so what is left of a deleted one is purged.
// A write that was not answered may still have been made.
static bool take_name(founding *self) {
    const cluster *owner = self->berth->owner;
    bool own = false;
    if (!read_own_entry(owner, self->berth->stream.text, &self->listed, &own, &self->error)) return false;
    if (own) return true;
    if (self->listed.value.size > 0) return orr_fail(&self->error, ORR_CONFLICT, "it is taken");
    self->wanted.revision = 0;
    return (self->listed.revision == 0 || bucket_purge(&owner->bucket, &self->listed, &self->error)) &&
           bucket_replace(&owner->bucket, &self->wanted, &self->error);
}

// If this node was frozen meanwhile, another may have found no stream to fence it from.
static bool make_stream(founding *self) {
    const berth *place = self->berth;
    bool own = false;
    return stream_create(&place->owner->bucket, place->stream.text, place->listed->name, &self->error) &&
           read_own_entry(place->owner, place->stream.text, &self->listed, &own, &self->error) &&
           (own || orr_fail(&self->error, ORR_LIMIT, "this node lost its lease"));
}

static void found(errand *which) {
    founding *self = (founding *)which;
    berth *place = self->berth;
    bool named = false, made = false;
    do named = take_name(self);
    while (!named && tries_again(self));
    if (!named) return;
    do made = make_stream(self);
    while (!made && tries_again(self));
    if (made) {
        place->journal = journal_open(place->owner->shipper, place->stream.text, &(slice){0});
        return;
    }
    remove_own_entry(place->owner, place->stream.text, &self->listed);
    stream_delete(&place->owner->bus, place->stream.text, NULL);
}

static founding *prepare(cluster *self, const char *name, const char *scene) {
    nats_name stream = stream_invent_name(&self->bus, name);
    founding *job = orr_alloc(sizeof *job);
    *job = (founding){{found},
                      berth_create(self, directory_add(&self->directory, name), stream.text),
                      .give_up_ns = uv_hrtime() + TRY_FOR_NS,
                      .wanted = {match_key(name)},
                      .listed = {match_key(name)}};
    uv_timeval64_t now = {0};
    uv_gettimeofday(&now);
    entry_set(&job->wanted, &placement_table,
              &(placement){self->id, stream.text, scene, (double)now.tv_sec + now.tv_usec / 1e6});
    return job;
}

// Says whether the match can have its room. If not, the error says why and the berth is gone.
static bool conclude(founding *self, orr_error *error) {
    berth *place = self->berth;
    cluster_announce(place->owner, &self->listed);
    bool good = place->journal && !place->owner->stopping;
    if (!good && self->error.status == ORR_CONFLICT)
        orr_fail(error, ORR_CONFLICT, "there is a match \"%s\" already", place->listed->name);
    else if (!good)
        orr_fail(error, ORR_SYSTEM_ERROR, "the match cannot be created: %s",
                 place->owner->stopping ? "the daemon is stopping" : self->error.message);
    if (!good) berth_release(place);
    orr_buffer_free(&self->wanted.value);
    orr_buffer_free(&self->listed.value);
    orr_free(self);
    return good;
}

bool cluster_open_first_match(cluster *self, const char *name, const match_settings *settings,
                              match_origin origin, orr_error *error) {
    const listing *listed = directory_find(&self->directory, name);
    if (listed && listed->key.present) return true;
    if (!room_check_name(self->hub, name, error)) return false;
    founding *job = prepare(self, name, settings->scene);
    berth *place = job->berth;
    found(&job->errand);
    if (!conclude(job, error)) return error->status == ORR_CONFLICT;
    origin.vault = journal_vault(place->journal);
    berth_occupy(place, room_open(self->hub, name, settings, origin));
    return true;
}

static void refuse_request(parcel *request, const orr_error *error) {
    if (!request->client->closed) session_fail(&request->client->session, request->verdict.seq, error);
    client_release_parcel(request);
}

static void begin(cluster *self, parcel *request, uint32_t inventions);

static void finish(errand *which) {
    founding job = *(founding *)which;
    cluster *owner = job.berth->owner;
    orr_error error;
    if (conclude((founding *)which, &error))
        berth_occupy(job.berth, room_open_asked(owner->hub, job.berth->listed->name, job.request,
                                                journal_vault(job.berth->journal)));
    else if (error.status == ORR_CONFLICT && job.inventions > 0 && job.inventions < MOST_INVENTIONS)
        begin(owner, job.request, job.inventions);
    else
        refuse_request(job.request, &error);
    routing_retry(owner);
}

static label invent_name(cluster *self, const char *scene) {
    label name;
    do name = room_suggest_name(scene, ++self->names_invented);
    while (directory_find(&self->directory, name.text));
    return name;
}

static bool check_vacancy(const cluster *self, const char *name, orr_error *error) {
    const listing *listed = directory_find(&self->directory, name);
    if (listed && listed->berth)
        return orr_fail(error, ORR_CONFLICT, "there is a match \"%s\" already", name);
    if (self->draining) return orr_fail(error, ORR_ENDED, "the daemon is stopping");
    return self->berths < self->hub->max_matches ||
           orr_fail(error, ORR_LIMIT, "the cluster is full; the limit is %u matches a node",
                    self->hub->max_matches);
}

static void begin(cluster *self, parcel *request, uint32_t inventions) {
    orr_arena arena = {0};
    orr_message message = parcel_decode(request, &arena);
    const char *asked = message.match ? message.match : label_text(&request->grant->match);
    label name = asked ? label_of(asked) : invent_name(self, message.scene);
    orr_error error;
    if (room_check_name(self->hub, name.text, &error) && check_vacancy(self, name.text, &error)) {
        founding *job = prepare(self, name.text, message.scene);
        job->errand.finish = finish;
        job->request = request;
        job->inventions = asked ? 0 : inventions + 1;
        errand_start(&self->foundings, &job->errand);
    } else {
        refuse_request(request, &error);
    }
    orr_arena_free(&arena);
}

void found_match(cluster *self, parcel *request) {
    begin(self, request, 0);
}
