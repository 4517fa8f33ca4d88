// The kinds of member that a table's rows can name.
#pragma once

#include "base/memory.h"
#include "schema/table.h"

// One, or a fixed list: the member's size tells which.
extern const orr_field_type orr_floats, orr_doubles, orr_bools;
extern const orr_field_type orr_whole;     // uint32_t or uint64_t
extern const orr_field_type orr_word;      // an enum
extern const orr_field_type orr_label;     // a short string, or NULL
extern const orr_field_type orr_hash;      // uint64_t, as 16 hex digits
extern const orr_field_type orr_blob;      // orr_bytes, raw, pointing into the source
extern const orr_field_type orr_labels;    // orr_names; `max` of them, or else 1,024
extern const orr_field_type orr_nested;    // a struct, with its `table`
extern const orr_field_type orr_list;      // a pointer to structs and then a uint32_t count, within the range
extern const orr_field_type orr_any;       // orr_bytes: the game's own value, packed
extern const orr_field_type orr_any_map;   // the same, but a map; no bytes stand for an empty one
extern const orr_field_type orr_unread;    // a const orr_value *, for the caller to read
extern const orr_field_type orr_body_link; // orr_body_ref

// Says that the key's value is wrong and what was expected, and gives false.
bool orr_refuse_value(const orr_field *field, const orr_value *value, const char *expected,
                      orr_reading *reading);
// The `is_empty` of an orr_bytes.
bool orr_has_no_bytes(const void *member);
