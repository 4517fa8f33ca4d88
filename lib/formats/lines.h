// Reading a decoded source line by line, for the formats that have one thing on each.
#pragma once

#include "base/arena.h"
#include "schema/text.h"

#define ORR_BLANKS " \t\r\f"

// Start from {.next = the text}.
typedef struct orr_lines {
    const char *next;
    const char *begin, *end; // of what is left of this line, with no blanks at either end
} orr_lines;

// Skips blank lines. False at the end of the text.
bool orr_next_line(orr_lines *line);
// For a caller that has moved `begin` or `end`.
void orr_trim_line(orr_lines *line);
// Where the line's first word ends.
const char *orr_word_end(const orr_lines *line);
// Takes that word.
void orr_skip_word(orr_lines *line);
// Takes it only if it is this one, in either case.
bool orr_take_word(orr_lines *line, const char *word);

orr_quoted orr_quote_span(const char *begin, const char *end);
// A name in an OBJ or MTL file, as UTF-8 with no control characters. One that is not UTF-8 is Windows-1252.
const char *orr_label_of_span(const char *begin, const char *end, orr_arena *arena);
