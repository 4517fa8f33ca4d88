// Ids, byte strings, errors and limits: what every other header uses.
//
// Units are metres, kilograms, seconds and radians. Space is right-handed with Y up, and a quaternion is
// {x, y, z, w}. Strings are UTF-8. No function keeps a pointer that it was given, unless it says so.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define ORR_API extern "C" __attribute__((visibility("default")))
#else
#define ORR_API __attribute__((visibility("default")))
#endif

#define ORR_RELEASE "0.1.0"

// Names the arithmetic. Two builds with one simulation version give the same hash after every tick.
#define ORR_SIMULATION_VERSION 2

#define ORR_MAX_ID (UINT64_C(1) << 53)
#define ORR_MAX_BODIES 2000000
#define ORR_MAX_PARTS 256            // shapes in one compound
#define ORR_MAX_TRIANGLES 16000000   // in one mesh
#define ORR_MAX_BEHAVIOURS 16        // in one steering list
#define ORR_MAX_NAME_BYTES 255       // names, kinds and other labels
#define ORR_MAX_PROPS_BYTES 65536    // one body's props, or the world's, once packed
#define ORR_MAX_NESTING 32           // lists and maps inside each other
#define ORR_MAX_DISTANCE 100000.0    // each coordinate of a position, and every size
#define ORR_MIN_SIZE 0.0001          // a radius or a half extent
#define ORR_MAX_SPEED 1000.0         // m/s
#define ORR_MAX_SPIN 1000.0          // rad/s
#define ORR_MAX_ACCELERATION 10000.0 // gravity, m/s^2

// Ids count up from 1 and are never reused. 0 means no body.
typedef uint64_t orr_id;

// Bytes that belong to someone else.
typedef struct orr_bytes {
    const uint8_t *data;
    size_t size;
} orr_bytes;

// Bytes that grow. Start from {0}; set `size` to 0 to reuse the memory.
typedef struct orr_buffer {
    uint8_t *data;
    size_t size, capacity;
} orr_buffer;

ORR_API void orr_buffer_free(orr_buffer *buffer);

typedef enum orr_status {
    ORR_OK,
    ORR_INVALID,      // malformed, or a value out of its range
    ORR_NOT_FOUND,    // no such body, mesh or file
    ORR_CONFLICT,     // a name in use, or a command that this body cannot take
    ORR_LIMIT,        // past a stated limit
    ORR_ENDED,        // the match is over
    ORR_UNSUPPORTED,  // a SIMD level that this CPU lacks, or data from a later release
    ORR_SYSTEM_ERROR, // the operating system refused
    ORR_FORBIDDEN,    // not for this player, or a file outside the scene folder
} orr_status;

// A function that can refuse returns false, 0 or NULL, says why here, and changes nothing.
// Passing NULL for the error is allowed.
typedef struct orr_error {
    orr_status status;
    char message[508];
} orr_error;
