// Measures packed snapshots of a scene at 20 a second: every byte on the wire, the worst errors after
// decoding, and the time that each stage takes. It prints one JSON object.
//
// usage: snapshots SCENE TICKS
#include "orrery/scene.h"
#include "proto/codec.h"
#include "proto/messages.h"
#include "proto/packed/decoder.h"
#include "server/stream/camera.h"
#include "server/stream/studio.h"
#include "server/stream/track.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { RATE = 20 };

static orr_error error;

static void require(bool good) {
    if (good) return;
    fprintf(stderr, "%s\n", error.message);
    exit(1);
}

// The time that this thread has run since the last call, so that other work on the machine does not count.
static double lap_ns(void) {
    static double before;
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    double now = (double)time.tv_sec * 1e9 + (double)time.tv_nsec, lap = now - before;
    before = now;
    return lap;
}

typedef struct totals {
    double moving, join_bytes, bytes, contact_bytes, track_bytes;
    double capture_ns, encode_ns, decode_ns;
    double worst_metres, worst_radians;
} totals;

typedef struct bench {
    orr_world *world;
    camera *camera;
    studio studio;
    reader usual, with_contacts;
    track_writer *track;
    orr_decoder decoder;
    orr_row_list rows;
    orr_buffer message;
    totals sum;
} bench;

static size_t write_snapshot(bench *self, reader *for_whom) {
    orr_writer writer;
    letter snapshot = {0};
    pieces parts = {0};
    studio_write(&self->studio, for_whom, &writer, &snapshot);
    letter_pieces(&snapshot, &parts);
    self->message.size = 0;
    for (uint32_t i = 0; i < parts.count; i++)
        orr_buffer_append(&self->message, parts.items[i].bytes.data, parts.items[i].bytes.size);
    letter_free(&snapshot);
    ORR_RELEASE_ARRAY(&parts);
    return ORR_FRAME_HEADER_BYTES + self->message.size;
}

static void decode_snapshot(bench *self) {
    orr_arena arena = {0};
    orr_bytes in = orr_buffer_bytes(&self->message);
    const orr_value *snapshot = orr_msgpack_read(&in, &(orr_reading){.arena = &arena, .error = &error});
    require(snapshot);
    orr_decoder_begin(&self->decoder, orr_value_get(snapshot, "whole"));
    for (const orr_value *update = orr_value_get(snapshot, "blocks")->first; update; update = update->next)
        require(orr_decoder_apply(&self->decoder, (orr_bytes){update->data, update->count}, &error));
    orr_arena_free(&arena);
}

static void compare_with_world(bench *self) {
    orr_decoder_list(&self->decoder, &self->rows);
    for (uint32_t i = 0; i < self->rows.count; i++) {
        const orr_packed_row *row = self->rows.items[i].row;
        orr_body_state body;
        if (row->part || !orr_world_body(self->world, row->id, &body)) continue;
        double position[3], squared = 0, apart = 0, opposed = 0;
        float rotation[4];
        orr_row_pose(row, position, rotation);
        for (int axis = 0; axis < 3; axis++) squared += pow(position[axis] - body.position[axis], 2);
        for (int k = 0; k < 4; k++) {
            apart += pow(rotation[k] - body.rotation[k], 2);
            opposed += pow(rotation[k] + body.rotation[k], 2);
        }
        self->sum.worst_metres = fmax(self->sum.worst_metres, sqrt(squared));
        self->sum.worst_radians = fmax(self->sum.worst_radians, 4 * asin(sqrt(fmin(apart, opposed)) / 2));
    }
}

// The first snapshot is what joining costs, and is counted apart.
static void measure_snapshot(bench *self, bool joins) {
    totals *sum = &self->sum, unused = {0}, *steady = joins ? &unused : sum;
    steady->moving += orr_world_counts(self->world).awake_bodies;
    lap_ns();
    frame *taken = camera_capture(self->camera, self->world);
    steady->capture_ns += lap_ns();
    news_add(&self->studio.log, &taken->events);
    studio_show(&self->studio, taken);
    lap_ns();
    *(joins ? &sum->join_bytes : &sum->bytes) += (double)write_snapshot(self, &self->usual);
    steady->encode_ns += lap_ns();
    decode_snapshot(self);
    steady->decode_ns += lap_ns();
    compare_with_world(self);
    steady->contact_bytes += (double)write_snapshot(self, &self->with_contacts);
    news_trim(&self->studio.log, self->studio.log.end);
    self->message.size = 0;
    track_write(self->track, taken, false, &self->message);
    steady->track_bytes += (double)self->message.size;
}

int main(int count, char **arguments) {
    if (count != 3) return fputs("usage: snapshots SCENE TICKS\n", stderr), 2;
    static bench self = {.usual = {.rate = RATE, .events.packed = true}};
    self.world = orr_scene_open(arguments[1], &error);
    require(self.world);
    self.camera = camera_create();
    self.track = track_writer_create();
    self.with_contacts = self.usual;
    self.usual.events.types = interest_events(&self.usual.wanted, true);
    self.with_contacts.events.types = UINT32_MAX;

    long ticks = strtol(arguments[2], NULL, 10),
         period = lround(orr_world_settings(self.world).tick_rate / RATE);
    measure_snapshot(&self, true);
    for (long tick = 1; tick <= ticks; tick++) {
        orr_world_step(self.world, NULL, 0, NULL);
        camera_note_events(self.camera, self.world, UINT32_MAX);
        if (tick % ORR_MAX(period, 1) == 0) measure_snapshot(&self, false);
    }
    const totals *sum = &self.sum;
    uint32_t bodies = orr_world_counts(self.world).bodies;
    printf("{\"bodies\":%u,\"bytes\":%g,\"with_contacts\":%g,\"track\":%g,\"join\":%g,\"worst_mm\":%g,"
           "\"worst_degrees\":%g,\"capture_ns\":%g,\"encode_ns\":%g,\"decode_ns\":%g}\n",
           bodies, sum->bytes / sum->moving, sum->contact_bytes / sum->moving, sum->track_bytes / sum->moving,
           sum->join_bytes / bodies, sum->worst_metres * 1000, sum->worst_radians * 180 / M_PI,
           sum->capture_ns / sum->moving, sum->encode_ns / sum->moving, sum->decode_ns / sum->moving);
    return 0;
}
