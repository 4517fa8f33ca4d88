// Encoding one block of a packed snapshot. Which bodies make a block is for the caller to say.
#pragma once

#include "proto/packed/block.h"

// Some msgpack, with a hash that stands for it. No bytes have the hash 0.
typedef struct orr_blurb {
    orr_bytes bytes;
    uint64_t hash;
} orr_blurb;

// A row as it truly is.
typedef struct orr_sample {
    orr_id id;
    double position[3];
    float rotation[4];
    float velocity[3], angular_velocity[3]; // hints: they change the size of an update, never its precision
    uint64_t teleported_at;
    uint16_t part;
    bool asleep;
    bool grounded; // not encoded
} orr_sample;

typedef struct orr_member {
    const orr_sample *sample;
    const orr_blurb *def, *details; // unread for a part
} orr_member;

// A block's members at one tick, in order of id and then of part.
typedef struct orr_census {
    const orr_member *members;
    uint32_t count;
    uint64_t tick;
    double tick_rate;
    float gravity[3];
} orr_census;

// Each keeps within 2 mm and 0.25 degrees. So does a track that is decoded and then relayed.
#define ORR_LIVE_PRECISION ((orr_precision){36, 80})
#define ORR_TRACK_PRECISION ((orr_precision){30, 62})
#define ORR_RELAY_PRECISION ((orr_precision){6, 16})

typedef struct orr_encoder orr_encoder;

orr_encoder *orr_encoder_create(uint32_t number, orr_precision precision);
void orr_encoder_destroy(orr_encoder *self);

// Brings the block to this tick, and appends the delta that does so for a decoder. It appends nothing if
// the decoder need do nothing, or the first time, when only a key frame will do.
void orr_encoder_advance(orr_encoder *self, const orr_census *now, orr_buffer *out);
// Appends the update that gives a decoder the block as it is now.
void orr_encoder_key(const orr_encoder *self, orr_buffer *out);
void orr_encode_drop(uint32_t number, orr_buffer *out);
