// Answers that only read the match: a step's snapshot, queries, the look, assets, overlays and timings.
#include "server/daemon/match/state.h"

#include "base/error.h"
#include "formats/snapshot.h"
#include "match/answers.h"
#include "match/inspect.h"
#include "proto/codec.h"
#include "schema/packed.h"
#include "schema/schema.h"
#include "schema/text.h"

const orr_audience *sight_of(const parcel *request, orr_audience *storage) {
    const grant *granted = request->grant;
    *storage = (orr_audience){label_text(&granted->player), label_text(&granted->team)};
    return granted->full_view ? NULL : storage;
}

static bool find_visible(const orr_world *world, orr_body_ref body, const orr_audience *audience,
                         orr_body_state *state) {
    orr_id id = body.name ? orr_world_find(world, body.name) : body.id;
    return orr_world_shows(world, id, audience) && orr_world_body(world, id, state);
}

static void write_bodies(const orr_world *world, const orr_message *message, const orr_audience *audience,
                         orr_writer *writer) {
    const orr_choice *choice = &message->bodies;
    orr_body_state body;
    orr_open_list(orr_key(writer, "bodies"));
    if (message->has_bodies && !choice->kind) {
        for (uint32_t i = 0; i < choice->count; i++)
            if (find_visible(world, choice->listed[i], audience, &body)) orr_write_body(world, &body, writer);
    } else {
        for (size_t at = 0; orr_world_next(world, &at, &body);) {
            if (choice->kind && (!body.kind || strcmp(body.kind, choice->kind) != 0)) continue;
            if (!audience || orr_world_shows(world, body.id, audience)) orr_write_body(world, &body, writer);
        }
    }
    orr_close(writer);
}

static void write_own(const orr_world *world, const char *player, orr_arena *arena, orr_writer *writer) {
    size_t count = 0;
    const orr_id *ids = find_owned(world, player, arena, &count);
    orr_body_state body;
    orr_open_list(orr_key(writer, "own"));
    for (size_t i = 0; i < count; i++)
        if (orr_world_body(world, ids[i], &body)) orr_write_body(world, &body, writer);
    orr_close(writer);
}

void view_snapshot(match *self, step *done) {
    const orr_world *world = world_of(self);
    parcel *request = done->request;
    orr_audience storage;
    const orr_audience *audience = orr_world_hidden_count(world) ? sight_of(request, &storage) : NULL;
    request->snapshot = blob_create();
    orr_writer writer = {.encoding = &orr_msgpack, .out = &request->snapshot->bytes};
    orr_open_map(&writer);
    orr_write_string(orr_key(&writer, "type"), "snapshot");
    orr_write_string(orr_key(&writer, "match"), self->name);
    orr_write_number(orr_key(&writer, "seq"), (double)request->verdict.seq);
    orr_write_number(orr_key(&writer, "tick"), (double)orr_world_tick(world));
    if (!audience) orr_write_hash(orr_key(&writer, "hash"), orr_world_hash(world));
    write_bodies(world, &done->message, audience, &writer);
    if (request->seat != ORR_NONE) write_own(world, request->author, &done->arena, &writer);
    if (orr_world_props(world).size) orr_write_packed(orr_key(&writer, "props"), orr_world_props(world));
    orr_write_ending_entries(world, &writer);
    if (done->events_lost) orr_write_number(orr_key(&writer, "events_lost"), (double)done->events_lost);
    orr_open_list(orr_key(&writer, "events"));
    orr_write_encoded(&writer, orr_buffer_bytes(&done->events), done->event_count);
    orr_close(&writer);
    orr_close(&writer);
}

void view_write_results(match *self, const parcel *request, orr_queries queries, orr_writer *writer) {
    orr_audience storage;
    const orr_audience *audience = sight_of(request, &storage);
    tick_use_host(self, self->turn->host);
    orr_open_list(orr_key(writer, "results"));
    for (uint32_t i = 0; i < queries.count; i++)
        orr_answer_query(world_of(self), &queries.queries[i], audience, writer);
    orr_close(writer);
}

static bool write_asset(const match *self, const orr_message *message, orr_writer *writer, orr_error *error) {
    const orr_asset *asset = orr_scene_asset(&self->simulation.scene, message->name);
    if (!asset)
        return orr_fail(error, ORR_NOT_FOUND, "the scene has no asset %s", orr_quote(message->name).text);
    orr_write_asset_entries(orr_buffer_bytes(&asset->bytes), message->offset, writer);
    return true;
}

static bool write_inspection(match *self, orr_body_ref which, const orr_audience *audience,
                             orr_writer *writer, orr_error *error) {
    const orr_world *world = world_of(self);
    orr_body_state body;
    orr_body_def def;
    if (!find_visible(world, which, audience, &body) ||
        !orr_world_describe(world, body.id, &self->scratch, &def))
        return orr_fail(error, ORR_NOT_FOUND, "there is no such body");
    if (def.shape.type == ORR_RIG) def.shape.type = ORR_COMPOUND;
    // Where an agent is going may give away a hidden body, or another player's plans.
    if (audience && orr_world_hidden_count(world)) {
        def.visible_to = (orr_names){0};
        def.agent.steer = (orr_steering){0};
        def.agent.states = (orr_task_states){0};
    }
    orr_write_body(world, &body, orr_key(writer, "body"));
    orr_write_struct(&orr_body_table, &def, orr_key(writer, "def"));
    return true;
}

static bool write_overlays(const match *self, orr_names show, const orr_audience *audience,
                           orr_writer *writer, orr_error *error) {
    bool wanted[ORR_OVERLAY_COUNT] = {0};
    for (uint32_t i = 0; i < show.count; i++) {
        int overlay = orr_word_index(orr_overlay_names, show.names[i]);
        if (overlay < 0)
            return orr_fail(error, ORR_INVALID,
                            "there is no overlay %s; expected contacts, sleepers, agents or grid",
                            orr_quote(show.names[i]).text);
        wanted[overlay] = true;
    }
    for (orr_overlay each = 0; each < ORR_OVERLAY_COUNT; each++)
        if (wanted[each])
            orr_write_overlay(world_of(self), each, audience, orr_key(writer, orr_overlay_names[each]));
    return true;
}

static void write_stats(const match *self, const orr_audience *audience, orr_writer *writer) {
    timing_write_entries(&self->times, writer);
    if (audience && orr_world_hidden_count(world_of(self))) return;
    orr_counts counts = orr_world_counts(world_of(self));
    orr_write_number(orr_key(writer, "bodies"), counts.bodies);
    orr_write_number(orr_key(writer, "awake"), counts.awake_bodies);
    orr_write_number(orr_key(writer, "contacts"), counts.contacts);
}

static bool write_view(match *self, parcel *request, orr_writer *writer, orr_error *error) {
    orr_message message = parcel_decode(request, &self->scratch);
    orr_audience storage;
    const orr_audience *audience = sight_of(request, &storage);
    switch (message.type) {
    case ORR_ASK_ASSET: return write_asset(self, &message, writer, error);
    case ORR_ASK_INSPECT: return write_inspection(self, message.body, audience, writer, error);
    case ORR_ASK_OVERLAY: return write_overlays(self, message.show, audience, writer, error);
    case ORR_ASK_QUERY: view_write_results(self, request, message.queries, writer); return true;
    case ORR_ASK_STATS: write_stats(self, audience, writer); return true;
    default:
        orr_open_map(orr_key(writer, "look"));
        orr_write_look_entries(&self->simulation.scene.look, writer);
        orr_close(writer);
        return true;
    }
}

void view_answer(match *self, parcel *request) {
    orr_writer writer;
    orr_error error;
    if (write_view(self, request, open_details(request, &writer), &error))
        orr_close(&writer);
    else
        parcel_refuse(request, &error);
    post(self, request);
}
