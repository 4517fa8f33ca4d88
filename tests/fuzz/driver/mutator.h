// Changing an input as a tree of values, so that it still parses and reaches the code behind the parser.
#pragma once

#include "tests/fuzz/fuzz.h"

// Keeps the values of a seed, to graft into other inputs.
void mutator_learn(fuzz_form form, orr_bytes seed);
// Keeps a word, to put in place of keys and strings. The text must last.
void mutator_add_word(const char *word);
const char *mutator_pick_word(void);
// Writes all the words that it knows as a dictionary for libFuzzer.
void mutator_write_words(FILE *dictionary);

// Appends the input with one value changed. False if it does not start with a value.
bool mutate_values(fuzz_form form, orr_bytes input, uint64_t seed, orr_buffer *out);

// From 0 up to `count`, by the seed of the change that is being made.
uint32_t draw_below(size_t count);

// libFuzzer's own.
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
