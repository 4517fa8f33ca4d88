// Changing an input as a tree of values, so that it still parses and reaches the code behind the parser.
#pragma once

#include "tests/fuzz/fuzz.h"

// Keeps the values of a seed, to graft into other inputs.
void mutator_learn(fuzz_form form, orr_bytes seed);
// Keeps a word, to put in place of keys and strings. The text must last.
void mutator_add_word(const char *word);
// Writes all the words that it knows as a dictionary for libFuzzer.
void mutator_write_words(FILE *dictionary);

// Appends the input with one value changed. False if it does not start with a value.
bool mutate_values(fuzz_form form, orr_bytes input, uint64_t seed, orr_buffer *out);

// libFuzzer's own.
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
