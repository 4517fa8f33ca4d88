// A live match, as the network thread may use it. It runs as an actor, and all else goes by parcel.
#pragma once

#include "server/daemon/parcel.h"
#include "server/daemon/scheduler.h"
#include "server/record/restore.h"
#include "server/record/vault.h"
#include "server/stream/feed.h"

#include <stdatomic.h>

// What the matches of one daemon share.
typedef struct stage {
    scheduler *scheduler;
    struct archive *archive; // or NULL
    orr_rules_limits limits;
    const char *folder;               // of the scenes that `create` may name, or NULL
    const char *own_name, *own_scene; // the command line's scene, which it may name too; or NULL
    uint32_t max_players;
    mailbox outbox;
    atomic_bool stopping; // each match goes at its next turn. Submit nothing once it is set
    atomic_uint clocks_started;
} stage;

// How a match was made. Its recording keeps this, so that it can be made again.
typedef struct match_settings {
    const char *scene;
    uint64_t seed;
    bool has_seed;
    orr_bytes params;
    bool lockstep;
    uint32_t players;
    double step_timeout_s;
    bool kept; // it stays when it has ended
} match_settings;

// Leaves `settings` as it was if the bytes hold none. Its strings go in the arena.
void match_unpack_settings(orr_bytes packed, orr_arena *arena, match_settings *settings);

// Where a match comes from, which is one of the first three; and where it records to.
typedef struct match_origin {
    simulation *loaded;       // which is moved out
    restored_match *restored; // whose simulation is moved out
    parcel *request;          // a `create`, to be answered once the settings' scene has loaded
    bool same_recording;      // a restored one goes on in its own file
    vault *vault; // in place of the archive's folder, or NULL. It must outlast the match's last turn
} match_origin;

typedef struct match match;

// All that it sends names the room. It does nothing until it is woken.
match *match_create(stage *shared, struct room *room, const char *name, const match_settings *settings,
                    feed *viewers, match_origin origin);
// Once its GONE_PARCEL has come.
void match_destroy(match *self);

// Only before it is first woken.
match_news match_get_news(const match *self);
struct recorder *match_recorder(const match *self);

// The parcels wait for its next turn. An `end` request must be the last.
void match_submit(match *self, parcel_queue *parcels);
actor *match_actor(match *self);

// As of a moment ago.
typedef struct match_glance {
    uint64_t tick;
    double clock; // in ticks
    uint32_t bodies, hidden;
} match_glance;

match_glance match_glance_at(match *self, double tick_rate);
