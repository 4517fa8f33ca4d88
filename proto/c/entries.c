// Reading one entry of a message.
#include "proto/c/orrery/client.h"

#include <math.h>
#include <string.h>

static const orr_value *entry(const orr_value *map, const char *key, orr_value_type type) {
    const orr_value *value = orr_value_get(map, key);
    return value && value->type == type ? value : NULL;
}

double orr_number_at(const orr_value *map, const char *key, double fallback) {
    const orr_value *value = entry(map, key, ORR_NUMBER);
    return value && isfinite(value->number) ? value->number : fallback;
}

const char *orr_text_at(const orr_value *map, const char *key) {
    const orr_value *value = entry(map, key, ORR_STRING);
    return value ? value->text : NULL;
}

bool orr_is_true_at(const orr_value *map, const char *key) {
    const orr_value *value = entry(map, key, ORR_BOOL);
    return value && value->boolean;
}

bool orr_is_type(const orr_value *message, const char *type) {
    const char *text = orr_text_at(message, "type");
    return text && strcmp(text, type) == 0;
}
