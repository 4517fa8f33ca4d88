// The clients of a replay server.
#include "server/replay/spectators.h"

#include "base/error.h"
#include "proto/codec.h"
#include "schema/text.h"
#include "server/net/metrics.h"
#include "server/replay/marks.h"
#include "server/replay/requests.h"

METRIC(play_heads, GAUGE, "orrery_replay_clients", "Clients that are watching a recording.");

typedef struct spectator spectator;

// Work that reads the disk, and so is left to a worker. The client's next message waits for it.
typedef struct errand {
    uv_work_t work;
    bool (*run)(spectator *self, orr_error *error);
    void (*finish)(spectator *self); // if that succeeded, and the client is still there
    uint64_t seq;
    bool good;
    orr_error error;
    replay_request request;
    orr_arena arena; // of the request's strings
    reply answer;
} errand;

struct spectator {
    theatre *house;
    session session;
    bool closed, on_errand;
    errand errand;
    showing *watched; // these are NULL in the lobby
    head *head;
    head_options joining;
    playback source;
};

static void free_if_idle(spectator *self) {
    if (!self->closed || self->on_errand || self->head) return;
    playback_close(&self->source);
    if (self->watched) showing_release(&self->house->showings, self->watched);
    orr_arena_free(&self->errand.arena);
    orr_free(self);
}

static void run_errand(uv_work_t *work) {
    spectator *self = work->data;
    self->errand.good = self->errand.run(self, &self->errand.error);
}

static void on_errand_done(uv_work_t *work, int status) {
    (void)status;
    spectator *self = work->data;
    errand *done = &self->errand;
    self->on_errand = false;
    if (!self->closed && done->good) done->finish(self);
    if (!self->closed && !done->good) session_fail(&self->session, done->seq, &done->error);
    if (!self->closed) link_pause(self->session.link, false);
    orr_buffer_free(&done->answer.frame);
    free_if_idle(self);
}

static void start_errand(spectator *self, uint64_t seq, bool (*run)(spectator *, orr_error *),
                         void (*finish)(spectator *)) {
    errand *next = &self->errand;
    next->work.data = self;
    next->run = run;
    next->finish = finish;
    next->seq = seq;
    self->on_errand = true;
    link_pause(self->session.link, true);
    uv_queue_work(&self->house->loop, &next->work, run_errand, on_errand_done);
}

static bool open_recording(spectator *self, orr_error *error) {
    playback *source = &self->source;
    const char *name = self->watched->name;
    bool opened = showing_open(self->watched, &source->outline, error);
    if (!may_watch(&self->session.grant, name, opened ? source->outline.segments.items[0].about.match : NULL))
        return orr_fail(error, ORR_FORBIDDEN, "the token is not for the match %s", orr_quote(name).text);
    if (!opened) return false;
    source->scene = self->watched->world;
    source->wants_exact = source->wants_exact && source->scene;
    trip look = {TRIP_LOOK, orr_nearest_tick(&source->outline, self->joining.tick)};
    trip_make(&look, source);
    self->joining.tick = look.from;
    self->joining.found = look.found;
    return true;
}

static void on_head_stopped(void *user) {
    spectator *self = user;
    self->head = NULL;
    metric_add(&play_heads, 0, -1);
    free_if_idle(self);
}

static void start_head(spectator *self) {
    self->head = head_start(&self->house->loop, &self->joining);
    metric_add(&play_heads, 0, 1);
}

static void welcome_to_lobby(spectator *self) {
    reply welcome;
    orr_writer *writer = reply_open_welcome(&welcome, &self->session);
    orr_write_bool(orr_key(writer, "replay"), true);
    orr_write_null(orr_key(writer, "match"));
    reply_send(&welcome, &self->session);
}

static bool greet(spectator *self, const orr_message *hello, orr_reading *reading) {
    const catalogue *offered = &self->house->offered;
    const grant *granted = &self->session.grant;
    const char *name = hello->match ? hello->match : label_text(&offered->only_name);
    if (hello->lobby || !name) {
        welcome_to_lobby(self);
        return true;
    }
    viewer_options eyes = {self->session.link,
                           hello->encoding == ORR_PACKED,
                           hello->rate,
                           {label_text(&granted->player), label_text(&granted->team)},
                           granted->full_view};
    const char *path = catalogue_find(offered, name, reading->arena, reading->error);
    if (!path || !interest_read(hello->interest, &eyes.interest, reading)) return false;
    self->watched = showing_hold(&self->house->showings, path, name);
    self->source.host.simd = self->house->simd;
    self->source.wants_exact = hello->has_exact ? hello->exact : !eyes.packed;
    self->joining = (head_options){
        &self->session,          self->watched->name,        &self->source, eyes, .tick = hello->tick,
        .paused = hello->paused, .stopped = on_head_stopped, .user = self};
    link_admit(self->session.link); // a large file may take longer to open than a hello may take to come
    start_errand(self, ORR_NO_SEQ, open_recording, start_head);
    return true;
}

static bool list_recordings(spectator *self, orr_error *error) {
    errand *own = &self->errand;
    return catalogue_list(&self->house->offered, &own->request.query, &self->session.grant,
                          reply_open_ack(&own->answer, own->seq), error);
}

// The head may be using its own outline.
static bool list_marks(spectator *self, orr_error *error) {
    errand *own = &self->errand;
    orr_outline outline;
    bool good = orr_outline_open_tape(&outline, self->watched->tape, error) &&
                marks_write(&outline, own->request.from, own->request.to, own->request.most_marks,
                            orr_key(reply_open_ack(&own->answer, own->seq), "marks"), error);
    orr_outline_close(&outline);
    return good;
}

static void send_answer(spectator *self) {
    reply_send(&self->errand.answer, &self->session);
}

static bool check_watching(const spectator *self, const char *match, orr_error *error) {
    if (!self->head)
        return orr_fail(error, ORR_NOT_FOUND,
                        "this client is in the lobby; expected a hello with a \"match\"");
    return !match || strcmp(match, self->watched->name) == 0 ||
           orr_fail(error, ORR_UNSUPPORTED, "a client watches one recording; connect again for another");
}

static bool serve_own_request(spectator *self, const orr_value *map, orr_reading *reading) {
    replay_request *request = &self->errand.request;
    orr_arena *arena = &self->errand.arena;
    if (!replay_request_read(map, request, reading)) return false;
    if (request->type != ASK_LIST && !check_watching(self, request->match, reading->error)) return false;
    if (request->type != ASK_LIST && request->type != ASK_MARKS)
        return head_obey(self->head, request->seq, &request->order, reading->error);
    orr_arena_reset(arena);
    const char **texts[] = {&request->query.player, &request->query.since, &request->query.until};
    for (size_t i = 0; i < ORR_COUNT_OF(texts); i++) *texts[i] = orr_arena_string(arena, *texts[i]);
    start_errand(self, request->seq, request->type == ASK_LIST ? list_recordings : list_marks, send_answer);
    return true;
}

static bool write_asset(const spectator *self, const orr_message *request, orr_writer *writer,
                        orr_error *error) {
    const orr_asset *asset = orr_scene_asset(&self->watched->scene, request->name);
    if (asset) orr_write_asset_entries(orr_buffer_bytes(&asset->bytes), request->offset, writer);
    return asset || orr_fail(error, ORR_NOT_FOUND, "there is no asset %s", orr_quote(request->name).text);
}

// Its `def` is what the track keeps: the keys that a viewer draws from.
static bool write_inspection(const spectator *self, orr_body_ref body, orr_writer *writer,
                             orr_reading *reading) {
    const frame *shown = head_frame(self->head);
    const viewer_options *eyes = &self->joining.viewer;
    const frame_row *row = !shown      ? NULL
                           : body.name ? frame_find_named(shown, body.name)
                                       : frame_find(shown, body.id);
    if (!row || !view_is_among(&(view){eyes->full_view ? NULL : &eyes->audience}, row->label->def->audience))
        return orr_fail(reading->error, ORR_NOT_FOUND, "there is no such body at this tick");
    orr_bytes packed = row->label->def->sent.bytes;
    const orr_value *def = orr_msgpack_read(&packed, reading);
    orr_write_number(orr_key(writer, "tick"), (double)shown->tick);
    frame_write_body(shown, row, orr_key(writer, "body"));
    if (def) orr_write_value(orr_key(writer, "def"), def);
    return def != NULL;
}

static bool write_answer(spectator *self, const orr_message *request, orr_writer *writer,
                         orr_reading *reading) {
    if (request->type == ORR_ASK_PING && !self->head) return true;
    if (!check_watching(self, request->match, reading->error)) return false;
    interest wanted;
    switch (request->type) {
    case ORR_ASK_PING: head_write_clock(self->head, writer); return true;
    case ORR_ASK_ASSET: return write_asset(self, request, writer, reading->error);
    case ORR_ASK_INSPECT: return write_inspection(self, request->body, writer, reading);
    case ORR_ASK_LOOK:
        orr_open_map(orr_key(writer, "look"));
        orr_write_look_entries(&self->watched->scene.look, writer);
        orr_close(writer);
        return true;
    case ORR_ASK_INTEREST:
        if (!interest_read(request->interest, &wanted, reading)) return false;
        head_set_interest(self->head, &wanted);
        return true;
    default:
        return orr_fail(reading->error, ORR_UNSUPPORTED, "this is a replay, which takes no \"%s\"",
                        orr_message_names[request->type]);
    }
}

static bool serve_request(spectator *self, const orr_message *request, orr_reading *reading) {
    reply ack;
    bool good = write_answer(self, request, reply_open_ack(&ack, request->seq), reading);
    if (good) reply_send(&ack, &self->session);
    orr_buffer_free(&ack.frame);
    return good;
}

static void on_message(void *client, orr_bytes payload) {
    spectator *self = client;
    orr_error error;
    orr_reading reading = {&self->house->arena, &error};
    orr_arena_reset(reading.arena);
    const orr_value *map = session_receive(&self->session, payload, &reading);
    if (!map) return;
    bool is_own = self->session.welcomed && is_replay_request(map);
    orr_message message;
    if (!is_own && !session_read(&self->session, map, &message, &reading)) return;
    bool good = is_own                      ? serve_own_request(self, map, &reading)
                : message.type == ORR_HELLO ? greet(self, &message, &reading)
                                            : serve_request(self, &message, &reading);
    if (!good) session_fail(&self->session, orr_seq_of(map), &error);
}

static void *on_opened(void *user, net_link *link) {
    spectator *self = orr_alloc(sizeof *self);
    self->house = user;
    self->session = (session){&self->house->door, link};
    return self;
}

static void on_drained(void *client) {
    spectator *self = client;
    if (self->head) head_drained(self->head);
}

static void on_closed(void *client) {
    spectator *self = client;
    self->closed = true;
    if (self->head) head_stop(self->head);
    free_if_idle(self);
}

const link_handlers spectator_handlers = {on_opened, on_message, on_drained, on_closed};
