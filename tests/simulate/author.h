// Writing random JSON from the patterns of grammar.c. A pattern is text, with ' for ", and these:
//
//   $name         the rule of that name, or else one of the words that author.c knows
//   (a|b|c)       one of them
//   (a~b)         a, or in a wild scene now and then b
//   (25% a)       a, that often, or else nothing
//   (2..5 a)      a, that many times
//   <1 9>         a number between the two
//   <0.01^100>    either end, or a number of any order of magnitude between them
#pragma once

#include "tests/engine/support.h"

typedef struct rule {
    const char *name, *pattern;
} rule;

// Ends with {0}.
extern const rule grammar[];

// Start from {0}, and free `text`.
typedef struct author {
    dice rng;
    orr_buffer text;
    uint32_t wildness;      // the percentage of (a~b) that take b
    double corner, side;    // of the square on which things happen
    const char *cast;       // the pattern that $body stands for
    uint32_t scene_bodies;  // that can be named before there is a world
    const orr_world *world; // or NULL while the scene is being written
    uint32_t names;         // handed out so far
} author;

// Appends to `text`.
void compose(author *self, const char *pattern);

enum { ROUND_OF_SEEDS = 24 };

// Seeds the author, and writes "scene.json", and every file that it names. Gives the number of ticks to run
// it for.
uint32_t write_scene(author *self, uint64_t seed, const char *folder);
