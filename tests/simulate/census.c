// Counting what the trials reach. The keys and words that they must use come from the schema's own tables.
#include "census.h"

#include "base/hash.h"
#include "base/memory.h"
#include "schema/rig.h"
#include "schema/schema.h"

#include <ctype.h>
#include <inttypes.h>

#define FEATURE_NAME(name) #name,
static const char *const feature_names[] = {FEATURES(FEATURE_NAME)};

// Where the word is, or the empty place where it would go.
static size_t place_of(const census *self, const char *word) {
    size_t place = orr_hash_bytes(word, strlen(word), 0) % ORR_COUNT_OF(self->words);
    while (*self->words[place] && strcmp(self->words[place], word) != 0)
        place = (place + 1) % ORR_COUNT_OF(self->words);
    return place;
}

// Names with serial numbers are left out: there is no end to them.
static void add_word(census *self, const char *word) {
    if (!strpbrk(word, "0123456789"))
        snprintf(self->words[place_of(self, word)], sizeof *self->words, "%s", word);
}

void census_add_words(census *self, const orr_value *input) {
    if (input->key) add_word(self, input->key);
    if (input->type == ORR_STRING) add_word(self, input->text);
    if (input->type != ORR_LIST && input->type != ORR_MAP) return;
    for (const orr_value *item = input->first; item; item = item->next) census_add_words(self, item);
}

static int gap(bool reached, const char *name, FILE *out) {
    if (!reached) fprintf(out, "never reached: %s\n", name);
    return !reached;
}

static int table_gaps(const census *self, const orr_table *table, FILE *out) {
    int gaps = 0;
    for (const orr_field *field = table->fields; field < table->fields + table->field_count; field++) {
        gaps += gap(*self->words[place_of(self, field->key)], field->key, out);
        for (const char *const *word = field->words; word && *word; word++)
            gaps += gap(!**word || *self->words[place_of(self, *word)], *word, out);
        if (field->table) gaps += table_gaps(self, field->table, out);
    }
    return gaps;
}

int census_gaps(const census *self, FILE *out) {
    const orr_table *tables[] = {&orr_settings_table, &orr_body_table, &orr_animation_table};
    int gaps = 0;
    for (size_t i = 0; i < ORR_COUNT_OF(tables); i++) gaps += table_gaps(self, tables[i], out);
    for (int i = 0; i < FEATURE_COUNT; i++) gaps += gap(self->features[i], feature_names[i], out);
    for (int i = 0; i < ORR_EVENT_TYPE_COUNT; i++) gaps += gap(self->events[i], orr_event_name(i), out);
    for (int i = 0; i < ORR_COMMAND_TYPE_COUNT; i++) gaps += gap(self->commands[i], "a type of command", out);
    return gaps;
}

void census_print(const census *self, FILE *out) {
    for (int i = 0; i < FEATURE_COUNT; i++) {
        fprintf(out, "%12" PRIu64 " ", self->features[i]);
        for (const char *at = feature_names[i]; *at; at++) fputc(*at == '_' ? ' ' : tolower(*at), out);
        fputc('\n', out);
    }
    for (int i = 0; i < ORR_EVENT_TYPE_COUNT; i++)
        fprintf(out, "%12" PRIu64 " %s events\n", self->events[i], orr_event_name(i));
}
