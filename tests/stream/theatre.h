// A world with a feed, and clients of it on real sockets, all driven by the test's own thread.
#pragma once

#include "proto/packed/decoder.h"
#include "server/net/listener.h"
#include "server/stream/feed.h"
#include "tests/support/program.h"

// From a scene's JSON, with ' for ".
orr_world *world_of(const char *scene);
// One tick, with a JSON list of commands that must all be applied, or NULL.
void step_world(orr_world *world, const char *commands);

// Asserts that the rows are within 2 mm and 0.25 degrees of the world's bodies, and gives how many are
// bodies.
uint32_t check_rows(const orr_row_list *rows, const orr_world *world);
void check_pose(orr_id id, const double position[3], const float rotation[4], const double true_position[3],
                const float true_rotation[4]);

typedef struct spectator {
    int socket;
    viewer *viewer;
    net_link *link;
    bool packed;
    orr_buffer inbox;
    size_t taken;      // of the inbox
    orr_bytes message; // the last, until the next
    orr_decoder decoder;
    orr_row_list rows; // as of the last
    orr_arena arena;
} spectator;

typedef struct theatre {
    orr_world *world;
    feed *feed;
    uv_loop_t loop;
    listener_options options;
    listener_setup setup;
    listener *listener;
    ORR_ARRAY(spectator *) spectators;
} theatre;

theatre *theatre_open(const char *scene);
void theatre_close(theatre *self);
// Steps and feeds: the commands go with the first tick.
void theatre_run(theatre *self, int ticks, const char *commands);
void theatre_show_now(theatre *self);
// Runs the loop until the workers are done and all that can be written has been.
void theatre_settle(theatre *self);

// `wanted` is the JSON of an interest, or NULL. A rate of 0 is a snapshot each tick.
spectator *spectator_join(theatre *in, viewer_options options, const char *wanted);
interest interest_of(const char *json);
// Waits for the next snapshot, and decodes it if it is packed. It lasts until the next.
const orr_value *next_snapshot(theatre *in, spectator *self);
// The same, until one of the world's present tick.
const orr_value *latest_snapshot(theatre *in, spectator *self);
// The ids that it holds after this snapshot, as "1 2 5", in either encoding.
const char *ids_seen(const spectator *self, const orr_value *snapshot);
// As "spawned:3 contact_begin:1,3 emit:goal".
const char *events_seen(const orr_value *snapshot);
// Whether its last message has these bytes anywhere.
bool was_told(const spectator *self, const char *word);
