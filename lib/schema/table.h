// Field tables. One row for each key of a struct drives reading, checking, writing and `set`.
#pragma once

#include "schema/writer.h"

typedef struct orr_field orr_field;
typedef struct orr_table orr_table;

// What a kind of member does. `member` is its address.
typedef struct orr_field_type {
    bool (*read)(const orr_field *field, const orr_value *value, void *member, orr_reading *reading);
    bool (*check)(const orr_field *field, const void *member, orr_error *error); // or NULL
    void (*write)(const orr_field *field, const void *member, orr_writer *writer);
    // Whether it holds nothing. If this is NULL, it is compared with its default instead.
    bool (*is_empty)(const void *member);
    // For a type that is not in fields.h: its JSON Schema, with ' for " and @ for that of the row's table.
    const char *schema;
} orr_field_type;

#define ORR_VARIANT(index) (1U << (unsigned)(index))
#define ORR_ALWAYS UINT32_MAX

struct orr_field {
    const char *key;
    const orr_field_type *type;
    size_t at, size;   // of the member
    uint32_t only;     // the variants that have this key; 0 is all
    uint32_t required; // the variants that must give it
    size_t given_at;   // a bool that says whether it was given; 0 if there is none
    uint64_t set_bit;  // the ORR_SET_ bit, if `set` can change it
    bool may_be_empty; // though it is required
    bool selects;      // giving this key is what makes the struct its one variant, as with a shape

    bool zero_is_none;             // numbers: 0 stands for null, and input must say null
    bool one_for_all;              // numbers, booleans: one value may stand for the whole list
    double min, max;               // numbers: each one
    double min_length, max_length; // numbers: as a vector; 0 is no bound
    const char *const *words;      // an enum's names in order, ending with NULL
    const orr_table *table;        // a nested struct, or a list's items
};

// The start of a row: `{ORR_FIELD("mass", orr_floats, orr_body_def, mass), .min = ...}`.
#define ORR_FIELD(name, field_type, owner, member)                                                           \
    .key = (name), .type = &(field_type), .at = offsetof(owner, member), .size = sizeof(((owner *)0)->member)
#define ORR_RANGE(least, most) .min = (least), .max = (most)
#define ORR_WITHIN(most) ORR_RANGE(-(most), most)
#define ORR_MAGNITUDE(most) ORR_WITHIN(most), .max_length = (most)
#define ORR_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

struct orr_table {
    const char *noun;        // for messages: "a body"
    const orr_field *fields; // 64 at most
    size_t field_count;
    size_t size;          // of the struct
    const void *defaults; // a struct; NULL is all zero
    // A struct with variants has an enum that says which it is. Either the first row reads that enum
    // (`tagged`), or rows that select do.
    bool tagged;
    size_t variant_at;
    bool skips_unknown_keys; // as a record must, which a later release may have written
    // Fills in what follows from the keys that were given. May be NULL.
    void (*complete)(void *object, const orr_value *map);
    // Rules between fields. Returns the key at fault, or NULL. May be NULL.
    const char *(*conflict)(const void *object, orr_error *error);
};

#define ORR_ROWS(owner, rows) .fields = (rows), .field_count = ORR_COUNT_OF(rows), .size = sizeof(owner)

// A struct to fill. One map can fill several, such as a message and the command in it.
typedef struct orr_binding {
    const orr_table *table;
    void *object;
    bool changes;      // takes only what `set` can change, and requires nothing
    uint64_t set_bits; // out: of the keys that were given
    uint64_t rows;     // out: a bit for each row that was given
} orr_binding;

// Each starts from the defaults, and checks all that it reads.
bool orr_read_bindings(const orr_value *map, orr_binding *bindings, size_t count, orr_reading *reading);
bool orr_read_struct(const orr_table *table, const orr_value *map, void *object, orr_reading *reading);

bool orr_check_struct(const orr_table *table, const void *object, orr_error *error);
bool orr_check_changes(const orr_table *table, const void *object, uint64_t set_bits, orr_error *error);

// Copies the keys that a checked struct's variant has, and gives the rest their defaults.
void orr_copy_variant(const orr_table *table, void *to, const void *from);

// These two write entries into a map that is open. The first leaves out what has its default.
void orr_write_entries(const orr_table *table, const void *object, orr_writer *writer);
void orr_write_changes(const orr_table *table, const void *object, uint64_t set_bits, orr_writer *writer);
void orr_write_struct(const orr_table *table, const void *object, orr_writer *writer);

// A struct as one packed record. Reading advances `in`.
void orr_pack_struct(const orr_table *table, const void *object, orr_buffer *out);
bool orr_unpack_struct(const orr_table *table, orr_bytes *in, orr_arena *arena, void *object,
                       orr_error *error);
