// The JSON Schema of scenes. It has the keys, types and ranges of the field tables. The rules between keys,
// and whether a file or a target exists, are left to `orrery check`.
#include "formats/scene.h"
#include "schema/fields.h"
#include "server/manual/manual.h"

#include <stdio.h>

// As in orr_field_type's `schema`.
static const struct {
    const orr_field_type *type;
    const char *schema;
} common_types[] = {
    {&orr_label, "{'type':['string','null']}"},
    {&orr_labels, "{'type':['string','array','null'],'items':{'type':'string'}}"},
    {&orr_any_map, "{'type':['object','null']}"},
    {&orr_body_link, "{'type':['string','integer']}"},
    {&orr_nested, "@"},
};

static void print_object(const orr_table *const *tables);

static void print_text(const char *schema, const orr_table *table) {
    for (; *schema; schema++) {
        if (*schema == '@')
            print_object((const orr_table *[]){table, NULL});
        else
            putchar(*schema == '\'' ? '"' : *schema);
    }
}

static void print_scalar(const orr_field *field) {
    if (field->type == &orr_bools)
        printf("{\"type\":\"boolean\"}");
    else
        printf("{\"type\":[\"%s\"%s],\"minimum\":%.16g,\"maximum\":%.16g}",
               field->type == &orr_whole ? "integer" : "number", field->zero_is_none ? ",\"null\"" : "",
               field->min, field->max);
}

static void print_scalars(const orr_field *field, size_t count) {
    bool either = count > 1 && field->one_for_all;
    if (either) printf("{\"anyOf\":[");
    if (either || count == 1) print_scalar(field);
    if (count == 1) return;
    printf("%s{\"type\":\"array\",\"minItems\":%zu,\"maxItems\":%zu,\"items\":", either ? "," : "", count,
           count);
    print_scalar(field);
    printf(either ? "}]}" : "}");
}

static void print_words(const orr_field *field) {
    const char *before = "{\"enum\":[";
    for (const char *const *word = field->words; *word; word++) {
        if (!**word) continue;
        printf("%s\"%s\"", before, *word);
        before = ",";
    }
    printf("]}");
}

static const char *text_for(const orr_field *field) {
    for (size_t i = 0; i < ORR_COUNT_OF(common_types); i++)
        if (field->type == common_types[i].type) return common_types[i].schema;
    if (field->type->schema) return field->type->schema;
    return field->table ? "{'type':'array','items':@}" : "{}";
}

static void print_field(const orr_field *field) {
    if (field->type == &orr_floats)
        print_scalars(field, field->size / sizeof(float));
    else if (field->type == &orr_doubles)
        print_scalars(field, field->size / sizeof(double));
    else if (field->type == &orr_bools || field->type == &orr_whole)
        print_scalars(field, field->type == &orr_bools ? field->size : 1);
    else if (field->type == &orr_word)
        print_words(field);
    else
        print_text(text_for(field), field->table);
}

// The rule for the variant that the first row's word names: the keys that it must have, and those that it
// may.
static void print_variant(const orr_table *table, unsigned variant) {
    const orr_field *tag = table->fields, *end = tag + table->field_count;
    printf("\n{\"if\":{\"required\":[\"%s\"],\"properties\":{\"%s\":{\"const\":\"%s\"}}},", tag->key,
           tag->key, tag->words[variant]);
    printf("\"then\":{\"required\":[\"%s\"", tag->key);
    for (const orr_field *field = tag + 1; field < end; field++)
        if (field->required & ORR_VARIANT(variant)) printf(",\"%s\"", field->key);
    printf("],\"propertyNames\":{\"enum\":[\"%s\"", tag->key);
    for (const orr_field *field = tag + 1; field < end; field++)
        if (!field->only || (field->only & ORR_VARIANT(variant))) printf(",\"%s\"", field->key);
    printf("]}}},");
}

// Each rule ends with a comma.
static void print_rules(const orr_table *table) {
    const orr_field *first = table->fields, *end = first + table->field_count;
    for (unsigned i = 0; table->tagged && first->words[i]; i++) print_variant(table, i);
    bool selected = false;
    for (const orr_field *field = first; field < end; field++) {
        selected = selected || field->selects;
        if (field->required == ORR_ALWAYS) printf("{\"required\":[\"%s\"]},", field->key);
    }
    if (!selected) return;
    printf("{\"oneOf\":[");
    for (const orr_field *field = first; field < end; field++)
        if (field->selects) printf("{\"required\":[\"%s\"]},", field->key);
    printf("false]},");
}

static void print_entries(const orr_table *const *tables) {
    printf("\"type\":\"object\",\"additionalProperties\":false,\"properties\":{");
    const char *before = "\n";
    for (const orr_table *const *table = tables; *table; table++) {
        for (size_t i = 0; i < (*table)->field_count; i++, before = ",\n") {
            printf("%s\"%s\":", before, (*table)->fields[i].key);
            print_field(&(*table)->fields[i]);
        }
    }
    printf("},\n\"allOf\":[");
    for (; *tables; tables++) print_rules(*tables);
    printf("true]");
}

static void print_object(const orr_table *const *tables) {
    putchar('{');
    print_entries(tables);
    putchar('}');
}

void print_scene_schema(void) {
    printf("{\"$schema\":\"http://json-schema.org/draft-07/schema#\",\"title\":\"An Orrery scene\",\n"
           "\"allowComments\":true,\"allowTrailingCommas\":true,\n");
    print_entries(orr_scene_tables);
    puts("}");
}
