// The stage for the tests of feeds.
#define _GNU_SOURCE
#include "tests/stream/theatre.h"

#include "orrery/poses.h"
#include "orrery/scene.h"
#include "proto/codec.h"
#include "proto/messages.h"
#include "schema/schema.h"

#include <arpa/inet.h>
#include <math.h>
#include <poll.h>
#include <unistd.h>

orr_world *world_of(const char *scene) {
    orr_error error;
    orr_world *world = orr_scene_open(scratch_file("scene.json", scene), &error);
    cr_assert(world, "%s", error.message);
    return world;
}

void step_world(orr_world *world, const char *commands) {
    const orr_value *list = commands ? from_json(commands) : &(orr_value){.type = ORR_LIST};
    orr_command *read = orr_alloc(list->count * sizeof *read), *next = read;
    orr_outcome *outcomes = orr_alloc(list->count * sizeof *outcomes);
    orr_error error;
    for (const orr_value *each = list->count ? list->first : NULL; each; each = each->next)
        if (!orr_read_command(each, next++, NULL, &(orr_reading){.arena = test_arena(), .error = &error}))
            cr_assert_fail("%s", error.message);
    orr_world_step(world, read, list->count, outcomes);
    for (uint32_t i = 0; i < list->count; i++)
        if (outcomes[i].error.status != ORR_OK) cr_assert_fail("%s", outcomes[i].error.message);
    orr_free(read);
    orr_free(outcomes);
}

void check_pose(orr_id id, const double position[3], const float rotation[4], const double true_position[3],
                const float true_rotation[4]) {
    double squared = 0, dot = 0, lengths[2] = {0};
    for (int axis = 0; axis < 3; axis++) squared += pow(position[axis] - true_position[axis], 2);
    for (int i = 0; i < 4; i++) {
        dot += (double)rotation[i] * true_rotation[i];
        lengths[0] += (double)rotation[i] * rotation[i];
        lengths[1] += (double)true_rotation[i] * true_rotation[i];
    }
    double degrees = 2 * acos(fmin(1, fabs(dot) / sqrt(lengths[0] * lengths[1]))) * 180 / M_PI;
    // Criterion reports every assertion to its runner, which is too slow to do for each body.
    if (!(sqrt(squared) <= 0.002 && degrees <= 0.25))
        cr_assert_fail("body %llu is out by %g m and %g degrees", (unsigned long long)id, sqrt(squared),
                       degrees);
}

uint32_t check_rows(const orr_row_list *rows, const orr_world *world) {
    uint32_t bodies = 0;
    for (uint32_t i = 0; i < rows->count; i++) {
        const orr_packed_row *row = rows->items[i].row;
        double position[3];
        float rotation[4];
        orr_row_pose(row, position, rotation);
        orr_body_state body;
        if (!orr_world_body(world, row->id, &body))
            cr_assert_fail("there is no body %llu", (unsigned long long)row->id);
        if (row->part) {
            orr_part_pose bones[ORR_MAX_PARTS];
            if (orr_world_bones(world, row->id, bones, ORR_MAX_PARTS) < row->part)
                cr_assert_fail("no such bone");
            const float *at = bones[row->part - 1].position;
            check_pose(row->id, position, rotation, (double[]){at[0], at[1], at[2]},
                       bones[row->part - 1].rotation);
            continue;
        }
        check_pose(row->id, position, rotation, body.position, body.rotation);
        if (row->asleep != body.asleep || row->teleported_at != body.teleported_at)
            cr_assert_fail("body %llu has the wrong marks", (unsigned long long)row->id);
        bodies++;
    }
    return bodies;
}

static void *opened(void *user, net_link *link) {
    const theatre *in = user;
    spectator *newest = in->spectators.items[in->spectators.count - 1];
    newest->link = link;
    return newest;
}

static void greeted(void *client, orr_bytes payload) {
    (void)payload;
    link_admit(((spectator *)client)->link);
}

static void drained(void *client) {
    const spectator *self = client;
    if (self->viewer) viewer_drained(self->viewer);
}

static void closed(void *client) {
    spectator *self = client;
    viewer_remove(self->viewer);
    self->viewer = NULL;
}

theatre *theatre_open(const char *scene) {
    static const link_handlers handlers = {opened, greeted, drained, closed};
    theatre *self = orr_alloc(sizeof *self);
    self->world = world_of(scene);
    cr_assert_eq(uv_loop_init(&self->loop), 0);
    self->feed = feed_create(&self->loop);
    self->options = (listener_options){.listen = "127.0.0.1:0",
                                       .max_clients = 100,
                                       .max_per_address = 100,
                                       .max_message_kib = 64,
                                       .max_backlog_mib = 16,
                                       .hello_timeout_s = 60};
    self->setup = (listener_setup){.options = &self->options, .handlers = &handlers, .user = self};
    orr_error error;
    self->listener = listener_open(&self->loop, &self->setup, &error);
    cr_assert(self->listener, "%s", error.message);
    return self;
}

void theatre_close(theatre *self) {
    for (uint32_t i = 0; i < self->spectators.count; i++) {
        closed(self->spectators.items[i]);
        close(self->spectators.items[i]->socket);
    }
    feed_destroy(self->feed);
    listener_close(self->listener);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    cr_expect_eq(uv_loop_close(&self->loop), 0);
    for (uint32_t i = 0; i < self->spectators.count; i++) {
        spectator *each = self->spectators.items[i];
        orr_buffer_free(&each->inbox);
        orr_decoder_free(&each->decoder);
        orr_arena_free(&each->arena);
        orr_free(each->rows.items);
        orr_free(each);
    }
    orr_world_destroy(self->world);
    orr_free(self->spectators.items);
    orr_free(self);
}

static void turn_loop(theatre *self, int wait_ms) {
    poll(&(struct pollfd){uv_backend_fd(&self->loop), POLLIN, 0}, 1, wait_ms);
    uv_run(&self->loop, UV_RUN_NOWAIT);
}

void theatre_settle(theatre *self) {
    while (feed_is_busy(self->feed)) turn_loop(self, 10);
    turn_loop(self, 0);
}

void theatre_run(theatre *self, int ticks, const char *commands) {
    for (int tick = 0; tick < ticks; tick++) {
        step_world(self->world, tick ? NULL : commands);
        feed_show(self->feed, feed_capture(self->feed, self->world, FEED_TICKED));
        theatre_settle(self);
    }
}

void theatre_show_now(theatre *self) {
    feed_show(self->feed, feed_capture(self->feed, self->world, FEED_NOW));
    theatre_settle(self);
}

interest interest_of(const char *json) {
    interest wanted;
    orr_error error;
    cr_assert(interest_read(json ? from_json(json) : NULL, &wanted, &(orr_reading){test_arena(), &error, 0}),
              "%s", error.message);
    return wanted;
}

spectator *spectator_join(theatre *in, viewer_options options, const char *wanted) {
    spectator *self = *ORR_APPEND(&in->spectators) = orr_alloc(sizeof *self);
    uint16_t port = (uint16_t)strtol(strrchr(listener_address(in->listener), ':') + 1, NULL, 10);
    struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
    self->socket = socket(AF_INET, SOCK_STREAM, 0);
    // Left to itself the buffer grows, and a client that has been made slow would catch up unasked.
    cr_assert_eq(setsockopt(self->socket, SOL_SOCKET, SO_RCVBUF, &(int){1 << 17}, sizeof(int)), 0);
    cr_assert_eq(connect(self->socket, (struct sockaddr *)&address, sizeof address), 0);
    cr_assert_eq(write(self->socket, "\0\0\0\1\x80", 5), 5);
    while (!self->link) turn_loop(in, 10);
    options.link = self->link;
    options.interest = interest_of(wanted);
    options.rate = options.rate > 0 ? options.rate : 1000;
    self->packed = options.packed;
    self->viewer = viewer_add(in->feed, &options);
    return self;
}

static void receive(theatre *in, spectator *self, size_t wanted) {
    enum { CHUNK = 1 << 16 };
    while (self->inbox.size < wanted) {
        ssize_t got = recv(self->socket, orr_buffer_extend(&self->inbox, CHUNK), CHUNK, MSG_DONTWAIT);
        self->inbox.size -= CHUNK - (size_t)ORR_MAX(got, 0);
        if (got == 0) cr_assert_fail("the link was closed");
        if (got < 0) turn_loop(in, 1);
    }
}

const orr_value *next_snapshot(theatre *in, spectator *self) {
    self->inbox.size -= self->taken;
    if (self->taken) memmove(self->inbox.data, self->inbox.data + self->taken, self->inbox.size);
    receive(in, self, ORR_FRAME_HEADER_BYTES);
    self->taken = ORR_FRAME_HEADER_BYTES + orr_frame_size(self->inbox.data);
    receive(in, self, self->taken);
    orr_bytes rest = self->message =
        (orr_bytes){self->inbox.data + ORR_FRAME_HEADER_BYTES, self->taken - ORR_FRAME_HEADER_BYTES};
    orr_error error = {.message = "bytes are left over"};
    orr_arena_reset(&self->arena);
    const orr_value *snapshot = orr_msgpack_read(&rest, &(orr_reading){&self->arena, &error, 0});
    if (!snapshot || rest.size) cr_assert_fail("%s", error.message);
    if (!self->packed) return snapshot;
    orr_decoder_begin(&self->decoder, orr_value_get(snapshot, "whole"));
    for (const orr_value *update = value_at(snapshot, "blocks")->first; update; update = update->next)
        if (!orr_decoder_apply(&self->decoder, (orr_bytes){update->data, update->count}, &error))
            cr_assert_fail("%s", error.message);
    orr_decoder_list(&self->decoder, &self->rows);
    return snapshot;
}

const orr_value *latest_snapshot(theatre *in, spectator *self) {
    const orr_value *snapshot;
    do snapshot = next_snapshot(in, self);
    while (orr_value_get(snapshot, "tick")->number != (double)orr_world_tick(in->world));
    return snapshot;
}

const char *ids_seen(const spectator *self, const orr_value *snapshot) {
    const char *ids = "";
    for (uint32_t i = 0; i < self->rows.count; i++)
        if (!self->rows.items[i].row->part)
            ids = text_of("%s %llu", ids, (unsigned long long)self->rows.items[i].row->id);
    for (const orr_value *body = self->packed ? NULL : value_at(snapshot, "bodies")->first; body;
         body = body->next)
        ids = text_of("%s %g", ids, number_at(body, "id"));
    return ids + (*ids != '\0');
}

const char *events_seen(const orr_value *snapshot) {
    const orr_value *events = value_at(snapshot, "events");
    const char *text = "";
    for (const orr_value *each = events ? events->first : NULL; each; each = each->next) {
        bool is_list = each->type == ORR_LIST;
        const orr_value *a = value_at(each, is_list ? "1" : "a"), *b = value_at(each, is_list ? "2" : "b");
        const char *name = each->count == 3 ? "contact_end" : "contact_begin";
        text = text_of("%s %s:%s%s", text, is_list ? name : value_at(each, "event")->text,
                       a ? as_json(a) : value_at(each, "name")->text, b ? text_of(",%g", b->number) : "");
    }
    return text + (*text != '\0');
}

bool was_told(const spectator *self, const char *word) {
    return memmem(self->message.data, self->message.size, word, strlen(word));
}
