// Giving a subcommand's flags their values, from text, ORRERY_* variables and a config file.
#include "server/settings.h"

#include "base/error.h"
#include "formats/decimal.h"
#include "formats/json.h"
#include "schema/text.h"
#include "server/output.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

extern char **environ;

static const char PREFIX[] = "ORRERY_";

static const flag config_flag = {{ORR_FIELD("--config", orr_label, invocation, config_path)},
                                 "FILE",
                                 "read more settings from this JSON file"};

void invocation_open(invocation *self, const subcommand *command) {
    *self = (invocation){command, orr_alloc(command->options_size)};
    for (const flag_group *group = command->groups; group->flags; group++)
        for (const flag *each = group->flags; each->field.key; each++)
            *ORR_APPEND(&self->settings) =
                (setting){each, (char *)self->options + group->at + each->field.at};
    if (command->configurable) *ORR_APPEND(&self->settings) = (setting){&config_flag, &self->config_path};
}

void invocation_close(invocation *self) {
    ORR_RELEASE_ARRAY(&self->settings);
    ORR_RELEASE_ARRAY(&self->operands);
    orr_arena_free(&self->texts);
    orr_free(self->options);
}

// A refusal calls the setting `name`, which is what its user called it.
static bool set_from_value(setting *target, const char *name, const orr_value *value, orr_reading *reading) {
    orr_field field = target->flag->field;
    field.key = name;
    target->seen = true;
    if (field.given_at) *(bool *)((char *)target->member - field.at + field.given_at) = true;
    return field.type->read(&field, value, target->member, reading);
}

static orr_value value_of(const orr_field *field, const char *text) {
    double number = 0;
    bool numeric = field->type == &orr_whole || field->type == &orr_floats || field->type == &orr_doubles;
    if (numeric && !*orr_read_decimal(text, &number))
        return (orr_value){.type = ORR_NUMBER, .number = number};
    static const char *const truths[] = {"false", "true", "0", "1", "no", "yes", "off", "on"};
    for (size_t i = 0; field->type == &orr_bools && i < ORR_COUNT_OF(truths); i++)
        if (strcasecmp(text, truths[i]) == 0) return (orr_value){.type = ORR_BOOL, .boolean = i % 2};
    return (orr_value){.type = ORR_STRING, .count = (uint32_t)strlen(text), .text = text};
}

bool set_from_text(setting *target, const char *text, orr_error *error) {
    const flag *which = target->flag;
    const char *key = which->field.key;
    if (!which->argument && text) return orr_fail(error, ORR_INVALID, "\"%s\" takes no value", key);
    if (which->argument && (!text || !*text))
        return orr_fail(error, ORR_INVALID, "\"%s\" has no value; expected %s %s", key, key, which->argument);
    orr_value value = value_of(&which->field, text ? text : "true");
    return set_from_value(target, key, &value, &(orr_reading){.error = error});
}

static setting_name respell(const char *prefix, const char *name, int (*to_case)(int)) {
    setting_name spelt;
    name += strspn(name, "-[");
    snprintf(spelt.text, sizeof spelt.text, "%s%.*s", prefix, (int)strcspn(name, "] "), name);
    for (char *at = spelt.text; *at; at++) *at = *at == '-' ? '_' : (char)to_case((unsigned char)*at);
    return spelt;
}

setting_name variable_for(const char *name) {
    return respell(PREFIX, name, toupper);
}

// Of "--max-clients", max_clients.
static setting_name key_for(const char *name) {
    return respell("", name, tolower);
}

// Finds the setting that `spell` calls `name`, or else the nearest name. The first operand counts as one
// more setting, after the last.
typedef struct search {
    uint32_t index;
    size_t edits;
    setting_name nearest;
} search;

static search search_for(const invocation *self, const char *name, setting_name (*spell)(const char *)) {
    search best = {.edits = SIZE_MAX};
    for (uint32_t i = 0; i < self->settings.count + (*self->command->operands != '\0'); i++) {
        setting_name known = spell(i < self->settings.count ? self->settings.items[i].flag->field.key
                                                            : self->command->operands);
        orr_guess guess = {.wrong = name};
        orr_guess_offer(&guess, known.text);
        size_t edits = strcmp(name, known.text) == 0 ? 0 : ORR_MAX(guess.edits, (size_t)1);
        if (edits < best.edits) best = (search){i, edits, known};
    }
    return best;
}

// An unknown variable is no error, since Kubernetes makes some such as ORRERY_PORT, and subcommands differ.
bool read_variables(invocation *self, orr_error *error) {
    enum { EDITS_OF_A_SLIP = 2 };
    for (char **entry = environ; *entry; entry++) {
        const char *text = strchr(*entry, '=');
        if (strncmp(*entry, PREFIX, strlen(PREFIX)) != 0 || !text || !*++text) continue;
        setting_name name;
        snprintf(name.text, sizeof name.text, "%.*s", (int)strcspn(*entry, "="), *entry);
        search found = search_for(self, name.text, variable_for);
        if (found.edits > 0) {
            if (found.edits <= EDITS_OF_A_SLIP)
                say("orrery %s: note: %s is not a setting; the nearest is %s", self->command->name, name.text,
                    found.nearest.text);
        } else if (found.index == self->settings.count) {
            if (self->operands.count == 0) *ORR_APPEND(&self->operands) = text;
        } else if (!self->settings.items[found.index].seen) {
            setting *target = &self->settings.items[found.index];
            orr_value value = value_of(&target->flag->field, text);
            if (!set_from_value(target, name.text, &value, &(orr_reading){.error = error})) return false;
        }
    }
    return true;
}

static const char *beside_config(invocation *self, const char *path) {
    const char *slash = strrchr(self->config_path, '/');
    if (!slash || *path == '/') return path;
    size_t size = strlen(self->config_path) + strlen(path) + 1;
    char *joined = orr_arena_alloc(&self->texts, size);
    snprintf(joined, size, "%.*s%s", (int)(slash + 1 - self->config_path), self->config_path, path);
    return joined;
}

// A list of strings becomes one string with commas. Anything else is left for its reader to refuse.
static orr_value joined_list(invocation *self, const orr_value *list) {
    orr_buffer text = {0};
    const orr_value *item = list->first;
    for (append_text(&text, "%s", ""); item && item->type == ORR_STRING; item = item->next)
        append_text(&text, item->next ? "%s," : "%s", item->text);
    orr_value joined = {ORR_STRING, (uint32_t)text.size, list->offset,
                        .text = orr_arena_string(&self->texts, (char *)text.data)};
    orr_buffer_free(&text);
    return item ? *item : joined;
}

static bool take_entry(invocation *self, setting *target, const orr_value *entry, orr_reading *reading) {
    const char *argument = target->flag->argument ? target->flag->argument : "";
    orr_value value = *entry;
    if (value.type == ORR_LIST && strstr(argument, ",...")) value = joined_list(self, entry);
    if (value.type == ORR_STRING && (strcmp(argument, "FILE") == 0 || strcmp(argument, "DIR") == 0))
        value.text = beside_config(self, value.text);
    return set_from_value(target, entry->key, &value, reading);
}

static bool take_operand(invocation *self, const orr_value *entry, orr_reading *reading) {
    if (entry->type != ORR_STRING)
        return orr_refuse_value(&(orr_field){.key = entry->key}, entry, "a string", reading);
    // It may also be the name of something built in.
    const char *path = beside_config(self, entry->text);
    *ORR_APPEND(&self->operands) = strpbrk(entry->text, "./") || access(path, F_OK) == 0 ? path : entry->text;
    return true;
}

static bool take_config(invocation *self, const orr_value *config, orr_reading *reading) {
    if (config->type != ORR_MAP)
        return orr_refuse(reading, config->offset, ORR_INVALID,
                          "this is %s; expected a map of settings, {...}", orr_describe(config).text);
    for (const orr_value *entry = config->first; entry; entry = entry->next) {
        setting_name key = key_for(entry->key);
        search found = search_for(self, key.text, key_for);
        if (found.edits > 0)
            return orr_refuse(reading, entry->key_offset, ORR_INVALID,
                              "unknown setting %s; the nearest known one is \"%s\"",
                              orr_quote(entry->key).text, found.nearest.text);
        for (const orr_value *earlier = config->first; earlier != entry; earlier = earlier->next)
            if (strcmp(key_for(earlier->key).text, key.text) == 0)
                return orr_refuse(reading, entry->key_offset, ORR_INVALID, "\"%s\" is given twice", key.text);
        reading->offset = entry->offset;
        setting *target = found.index < self->settings.count ? &self->settings.items[found.index] : NULL;
        if (target && target->flag == &config_flag)
            return orr_fail(reading->error, ORR_INVALID, "a config file cannot name another");
        if (entry->type == ORR_STRING && entry->count == 0)
            return orr_fail(reading->error, ORR_INVALID, "\"%s\" is empty; expected a value, or null",
                            key.text);
        if (entry->type == ORR_NULL || (target ? target->seen : self->operands.count > 0)) continue;
        if (!(target ? take_entry(self, target, entry, reading) : take_operand(self, entry, reading)))
            return false;
    }
    return true;
}

bool read_config(invocation *self, orr_error *error) {
    if (!self->config_path) return true;
    orr_source source = {.name = self->config_path};
    orr_reading reading = {&self->texts, error};
    bool good = orr_read_file(source.name, &source.bytes, error) && orr_json_prepare(&source, error);
    if (good) {
        const orr_value *config = orr_json_read(&source, 0, source.bytes.size, NULL, &reading);
        good = (config && take_config(self, config, &reading)) || orr_blame(&source, reading.offset, error);
    }
    orr_buffer_free(&source.bytes);
    return good;
}
