// Text from outside: checking it, showing it safely in a message, and guessing what a slip meant.
#pragma once

#include "orrery/common.h"

// The bytes of the UTF-8 character that starts `text`, or 0 if it is malformed.
size_t orr_utf8_step(const char *text, size_t size);
// How many bytes from the start are UTF-8 with no zero byte.
size_t orr_utf8_span(const char *text, size_t size);
// Whether a character would command a terminal rather than show on it.
bool orr_is_control(const char *character, size_t bytes);

// Copies `text` with control characters and broken UTF-8 as \xNN, ending in "..." if it does not fit.
void orr_escape(char *out, size_t capacity, const char *text);

typedef struct orr_quoted {
    char text[80];
} orr_quoted;

// Escaped, and in double quotes. Use it as an argument: `orr_fail(..., "%s", orr_quote(name).text)`.
orr_quoted orr_quote(const char *text);

// Finds the known word that is the fewest edits from a wrong one. Start from {.wrong = ...}.
typedef struct orr_guess {
    const char *wrong, *nearest;
    size_t edits;
} orr_guess;

void orr_guess_offer(orr_guess *guess, const char *known);

// The index of `word` in a list that ends with NULL, or -1. The list may be NULL.
int orr_word_index(const char *const *words, const char *word);
