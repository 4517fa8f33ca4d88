// The product's own field tables as a grammar. They have the keys that no seed has, and each key's range.
#pragma once

#include "schema/table.h"

// Until this is called, every table that the product reads with is noted.
void grammar_stop_learning(void);
// Calls it with each key and each word of those tables.
void grammar_list_words(void (*take)(const char *word));

// A row of a table that fits the map's keys as well as any, or NULL.
const orr_field *grammar_pick_field(const orr_value *map);
// Writes a value that it may take, often at the edge of its range. False if only a seed could give one.
bool grammar_write_value(const orr_field *field, orr_writer *writer);
